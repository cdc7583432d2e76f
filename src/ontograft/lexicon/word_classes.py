"""What kind of thing an English word names, from WordNet's sense index. No encoder and no built index are needed."""

FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each every all both either neither no another other such several
    i me my we us our you your he him his she her hers it its they them their himself herself itself themselves
    who whom whose which what where when while why how there here then than so as if because although though whether
    and or but nor not also too very just only about approximately around nearly up down out off
    of to in on at by for from with without into onto over under between among through across against along near
    before after during until since upon within per via toward towards above below behind beside inside outside
    am is are was were be been being have has had having do does did will would can could may might shall should must
    one two three four five six seven eight nine ten s t""".split()
)


def is_function_word(word: str, language: str) -> bool:
    """In another language than English, a word of up to three Latin, Greek or Cyrillic letters is taken for one."""
    return word.lower() in FUNCTION_WORDS if language == "en" else len(word) <= 3 and word[0] < "\u0530"
