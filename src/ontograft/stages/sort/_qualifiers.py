"""A type that is named for a physical thing is narrow. "Killed" is no Suicide bomb unless its sentences say so."""

import re
from itertools import takewhile

import numpy as np

from ontograft.arrays import Floats, Ints, unit
from ontograft.lexicon.word_classes import PREPOSITIONS, is_physical
from ontograft.model.mention import Mention
from ontograft.model.ontology import name_words
from ontograft.stages.data import Batch, Known
from ontograft.stages.grouping import Grouping
from ontograft.stages.services import Services

ENOUGH_SENTENCES = 0.3
_LIST = re.compile(r"[,/&]|[ _](and|or)[ _]", re.IGNORECASE)


def lack_of_qualifiers(known: Known, types: Ints, pile: Grouping, mentions: Batch, services: Services) -> Floats:
    """From 0 to 1, how far each group lacks some qualifier of each type, both in its word and in its sentences.

    A word that the dictionary does not list is a technical term, and narrow enough by itself.
    """
    lack = np.zeros((len(pile), len(types)), np.float32)
    is_listed = np.array([bool(services.dictionary.entry(key)) for key in pile.keys])
    by_type = [_qualifiers(known.ontology[known.types[number]].name) for number in types] if is_listed.any() else []
    if not (words := sorted({word for qualifiers in by_type for word in qualifiers})):
        return lack
    columns, pattern = {word: n for n, word in enumerate(words)}, re.compile(rf"\b({'|'.join(map(re.escape, words))})")
    shares = np.zeros((len(pile), len(words)))
    for mention, group, count in zip(mentions.mentions, pile.of.tolist(), mentions.counts.tolist(), strict=True):
        for word in set(pattern.findall(mention.text.lower())) if group >= 0 else ():
            shares[group, columns[word]] += count / pile.sizes[group]
    unrelated, related = services.similarities.unrelated, services.similarities.related
    likeness = unit(pile.means) @ unit(known.embed([Mention("", word, 0, len(word)) for word in words])).T
    presence = np.maximum(shares / ENOUGH_SENTENCES, (likeness - unrelated) / (related - unrelated)).clip(0, 1)
    for column, qualifiers in enumerate(by_type):
        lack[:, column] = is_listed * (1 - presence[:, [columns[word] for word in qualifiers]].min(axis=1, initial=1))
    return lack


def _qualifiers(name: str) -> list[str]:
    """A compound's words up to its last physical thing: "water" and "vehicle" in "Water vehicle incidents".

    A list has none, and things after a preposition are mostly general, as in "Struck by object".
    """
    words = [*takewhile(lambda word: word not in PREPOSITIONS, map(str.lower, name_words(name)))]
    if len(words) < 2 or _LIST.search(name):
        return []
    last = max((number for number, word in enumerate(words) if is_physical(word)), default=-1)
    return [word.removesuffix("s") for word in words[: last + 1] if len(word) > 2]
