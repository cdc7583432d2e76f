"""What kind of thing an English word names, by WordNet's sense index. It needs no encoder and no built index."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Literal

from ontograft.lexicon import wordnet

WordClass = Literal["event", "state", "thing", "body", "circumstance", "verb", "modifier", "unlisted"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


DETERMINERS = _set("a an the his her its their")
PREPOSITIONS = _set("of to in on at by for from with into onto over under between through against off")
PASSIVE_MARKERS = _set("was were is are been being got became")
_OTHER_FUNCTION_WORDS = _set(
    """this that these those some any each every all both either neither no another other such several
    i me my we us our you your he him she hers it they them himself herself itself themselves
    who whom whose which what where when while why how there here then than so as if because although though whether
    and or but nor not also too very just only about approximately around nearly up down out
    without among across along near before after during until since upon within per via toward towards
    above below behind beside inside outside am be have has had having do does did will would can could may might
    shall should must one two three four five six seven eight nine ten"""
)
_FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | PASSIVE_MARKERS | _OTHER_FUNCTION_WORDS

# By the numbers of WordNet's lexicographers' files. Other nouns are things.
_CLASS_OF_FIELD: dict[int, WordClass] = {
    **dict.fromkeys((0, 1, 2, 44), "modifier"),
    # Acts, events, phenomena and processes.
    **dict.fromkeys((4, 11, 19, 22), "event"),
    # Places, people, quantities, relations and times.
    **dict.fromkeys((15, 18, 23, 24, 28), "circumstance"),
    8: "body",
    26: "state",
    **dict.fromkeys(range(29, 44), "verb"),
}
# An event's noun is often listed with commoner senses of other classes.
_EVENT_WEIGHT = 2
# Animals, artefacts, foods, natural objects, plants and substances.
_PHYSICAL_FIELDS = (5, 6, 13, 17, 20, 27)


def is_function_word(word: str, language: str) -> bool:
    """Outside English, a word of up to three Latin, Greek or Cyrillic letters is taken for one."""
    if language == "en":
        return len(word) <= 2 or word.lower() in _FUNCTION_WORDS
    return len(word) <= 3 and word[0] < "\u0530"


@lru_cache(20_000)
def word_class(word: str) -> WordClass:
    """The class of most of a word's uses. A word that may be a noun is a verb only in a form that shows it."""
    if verb_of(word):
        return "verb"
    singulars = (word, re.sub("s$", "", word), re.sub("es$", "", word), re.sub("ies$", "y", word))
    uses = sum(map(_uses, dict.fromkeys(singulars)), Counter[WordClass]())
    uses["event"] *= _EVENT_WEIGHT * (uses["event"] > uses["state"])
    uses["verb"] = min(uses["verb"], 1)
    return max(uses, key=lambda name: (uses[name], name != "verb")) if uses.total() else "unlisted"


def is_physical(word: str) -> bool:
    """Whether most of a noun's uses name something that can be touched, such as a bomb or dust."""
    senses = [sense for form in {word, word.removesuffix("s")} for sense in wordnet.fields_of(form)]
    physical = sum(tagged + 1 for field, tagged in senses if field in _PHYSICAL_FIELDS)
    return 2 * physical > sum(tagged + 1 for _, tagged in senses)


def verb_of(word: str) -> str | None:
    """The verb of which a word is the past or a participle, unless the word is commoner as a noun."""
    stem = re.sub("(ed|ing)$", "", word)
    bases = [*_irregular_verbs().get(word, ()), *((f"{stem}e", stem) if stem != word else ())]
    verb = max(bases, key=lambda base: _uses(base)["verb"], default=word)
    as_noun = _uses(word).total() - _uses(word)["verb"] - _uses(word)["modifier"]
    return verb if verb != word and _uses(verb)["verb"] > 4 * as_noun else None


def gerund(verb: str) -> str:
    irregular = (f"{verb}{verb[-1]}ing", f"{verb}king", f"{verb[:-2]}ying")
    regular = re.sub(r"(?<=\w[^eoy])e$", "", verb) + "ing"
    return next((form for form in irregular if verb in _irregular_verbs().get(form, ())), regular)


@lru_cache(20_000)
def _uses(lemma: str) -> Counter[WordClass]:
    uses: Counter[WordClass] = Counter()
    for field, tagged in wordnet.fields_of(lemma):
        uses[_CLASS_OF_FIELD.get(field, "thing")] += tagged + 1
    return uses


@cache
def _irregular_verbs() -> dict[str, list[str]]:
    return wordnet.irregular_forms("verb")
