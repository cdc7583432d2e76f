"""Vectors for types from what the tree says of them, in the space of the mentions."""

import re
from collections import Counter

import numpy as np

from ontograft.arrays import Floats, Ints, group_sums, unit
from ontograft.lexicon.glosses import gloss_of
from ontograft.model.mention import Mention
from ontograft.stages.data import Known
from ontograft.stages.services import Services

WORDS_SHARE = 0.3
# The ridge penalty for each type. The lower it is, the more a type's vector is what its neighbours lack.
RIDGE, LEAST_RIDGE = 0.06, 1.0


def description_vectors(known: Known, types: Ints, services: Services) -> Floats:
    """For each of these types, what sets it apart from the others: its entry as a whole, and the event words in it."""
    glosses = [gloss_of(known.ontology[known.types[number]]) for number in types]
    whole = unit(known.described[types]) if known.embed_glosses is None else known.embed_glosses(glosses)
    penalty = max(LEAST_RIDGE, RIDGE * len(types)) * np.eye(whole.shape[1], dtype=np.float32)
    distinctive = unit(np.linalg.solve(whole.T @ whole + penalty, whole.T).T)
    words = _event_words(glosses, known, services)
    return (1 - WORDS_SHARE) * distinctive + WORDS_SHARE * unit(words - words.sum(axis=0) / (len(words) + 2))


def _event_words(glosses: list[str], known: Known, services: Services) -> Floats:
    """The words of each name, and the events in its definition, read as triggers. A word of many types counts less."""
    dictionary, words, owners = services.dictionary, [], []
    for number, gloss in enumerate(glosses):
        for match in re.finditer(r"[^\W\d_]{3,}", gloss):
            family = dictionary.family(word := Mention("", gloss, *match.span()))
            if ":" not in gloss[: word.start] or (dictionary.entry(family) and dictionary.says_something(family)):
                words.append(word)
                owners.append(number)
    if not words:
        return np.zeros((len(glosses), known.described.shape[1]), np.float32)
    families = list(map(dictionary.family, words))
    types_with = Counter(family for family, _ in set(zip(families, owners, strict=True)))
    weights = np.array([[types_with[family] ** -0.5] for family in families], np.float32)
    return unit(group_sums(known.embed(words) * weights, np.array(owners), len(glosses)))
