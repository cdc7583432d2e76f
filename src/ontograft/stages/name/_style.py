"""How a tree writes its names, and the form that a trigger's word takes to match them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ontograft.lexicon.dictionary import Dictionary
from ontograft.model.ontology import Ontology, name_words
from ontograft.stages._heads import Head

Form = Literal["noun", "gerund", "verb"]

SAMPLE = 500
# A tree with this share of names in -ing welcomes more. A noun that is this share of a family's triggers is its name.
GERUND_SHARE = 0.15
OWN_NOUN_SHARE = 0.15


@dataclass(frozen=True)
class Style:
    form: Form
    separator: str
    case: Literal["lower", "upper", "first", "each"]

    def write(self, words: Sequence[str]) -> str:
        if self.case == "each":
            words = [word if word == "or" and self.separator else word[:1].upper() + word[1:] for word in words]
        name = self.separator.join(words)
        return {"upper": name.upper(), "lower": name}.get(self.case, name[:1].upper() + name[1:])


def style_of(ontology: Ontology, dictionary: Dictionary | None = None) -> Style:
    """Without a dictionary, the names are taken for nouns."""
    names = [type_.name for type_ in ontology.values() if type_.parent is not None][:SAMPLE]
    # Of a name that is a path, such as Conflict.Attack, the last part is the type's own.
    names = [last for name in names if name_words(last := re.split(r"[:.](?=\w)", name)[-1])]
    phrases = [name for name in names if len(name_words(name)) > 1]
    separators = Counter(next((mark for mark in " _-" if mark in name), "") for name in phrases)
    separator = separators.most_common(1)[0][0] if separators else " "
    return Style(_form(names, dictionary) if dictionary else "noun", separator, _case(names, phrases, separator))


def _case(names: list[str], phrases: list[str], separator: str) -> Literal["lower", "upper", "first", "each"]:
    if sum(name.isupper() for name in names) > len(names) / 2:
        return "upper"
    if not separator:
        return "each"
    if sum(name[0].islower() for name in names) > len(names) / 2:
        return "lower"
    return "each" if sum(name_words(name)[-1].istitle() for name in phrases) > len(phrases) / 2 else "first"


def _form(names: list[str], dictionary: Dictionary) -> Form:
    """Words such as "attack" are both noun and verb, and have no vote."""
    votes: Counter[Form] = Counter()
    for name in names:
        word = name_words(name)[0].lower()
        as_verb, as_noun = (dictionary.uses(word, as_verb) for as_verb in (True, False))
        if word.endswith("ing") and dictionary.lemma(word) != word:
            votes["gerund"] += 1
        elif not (as_verb and as_noun):
            votes["verb" if as_verb else "noun"] += 1
    if votes["verb"] > max(votes["gerund"], votes["noun"] / 2):
        return "verb"
    return "gerund" if votes["gerund"] > GERUND_SHARE * len(names) else "noun"


def wording(head: Head, form: Form, dictionary: Dictionary) -> list[str]:
    """The head as a verb, a noun or a gerund, as far as the dictionary knows one."""
    verb = head.family
    if form == "verb" or not dictionary.entry(verb):
        return verb.split() or [head.trigger]
    for lemma, count in head.lemmas.most_common():
        senses = [dictionary.senses[number] for number, _ in dictionary.entry(lemma)]
        only_a_noun = any(sense.is_event for sense in senses) and not any(sense.is_verb for sense in senses)
        if only_a_noun and count >= OWN_NOUN_SHARE * head.lemmas.total():
            return lemma.split()
    if not dictionary.uses(verb, as_verb=True):
        return verb.split()
    if form == "noun" and head.trigger in (verb, f"{verb}ing") and _is_a_usual_noun(head.trigger, dictionary):
        return head.trigger.split()
    if form == "noun" and (noun := _noun(head, dictionary)):
        return noun.split()
    first, *particles = verb.split()
    return [dictionary.irregular_participle(first) or re.sub(r"(?<=\w[^eoy])e$", "", first) + "ing", *particles]


def _is_a_usual_noun(word: str, dictionary: Dictionary) -> bool:
    """True of "attack", and not of "find", which reads as a verb."""
    return dictionary.uses(word, as_verb=False) > dictionary.uses(word, as_verb=True) / 6


def _is_an_agent(noun: str, head: Head) -> bool:
    """True of "catcher", which the dictionary also lists as an act. Not of "merger", where that is a trigger."""
    return noun.endswith(("er", "or")) and noun != head.family and noun not in head.lemmas


def _noun(head: Head, dictionary: Dictionary) -> str | None:
    """The commonest noun for an event that derives from the verb, in its sense here if that has one."""
    verb = head.family
    if head.sense and not head.sense.is_verb:
        return head.lemmas.most_common(1)[0][0]
    all_senses = [dictionary.senses[number] for number, _ in dictionary.entry(verb)]
    for senses in ([head.sense] if head.sense else [], all_senses):
        links = (link for sense in senses if sense.is_verb for link in sense.derived)
        nouns = [noun for word, number, noun in links if word == verb and dictionary.senses[number].is_event]
        if nouns := [noun for noun in nouns if _is_a_usual_noun(noun, dictionary) and not _is_an_agent(noun, head)]:
            return max(nouns, key=lambda noun: (noun in head.lemmas, dictionary.uses(noun, as_verb=False)))
    return None
