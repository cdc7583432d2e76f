"""Chooses the one sense in which many mentions use a word, by their sentences together."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ontograft.arrays import Floats, softmax, unit
from ontograft.encoders.onnx import Encoder
from ontograft.lexicon.dictionary import Dictionary, Sense
from ontograft.lexicon.word_classes import is_function_word
from ontograft.model.mention import Mention

MOST_TRIGGERS, CONTEXT_CHARACTERS = 30, 60
TRIGGER_WEIGHT, CONTEXT_WEIGHT, PHRASE_ODDS = 2.0, 20.0, 0.4
# A sense is sure if it and the senses this near to it have this much of the belief, and it fits the triggers this well.
NEAR_SENSE, LEAST_BELIEF, LEAST_FIT = 0.7, 0.7, 0.3


class Reading(NamedTuple):
    lemma: str
    sense: Sense | None = None
    is_sure: bool = False


def shared_sense(mentions: Sequence[Mention], encoder: Encoder, dictionary: Dictionary) -> Reading:
    """The mentions have one headword. If that is a phrase by chance, as in "slipped on ice", the bare word is read."""
    headword = dictionary.headword(mentions[0])
    lemmas = [
        lemma for lemma in dict.fromkeys([headword, dictionary.lemma(mentions[0].trigger)]) if dictionary.entry(lemma)
    ]
    if not lemmas:
        return Reading(headword)
    sample = mentions[:: 1 + len(mentions) // MOST_TRIGGERS]
    triggers, states = [mention.trigger for mention in sample], encoder.triggers(sample)
    weighed = [(lemma, *dictionary.weigh(lemma, triggers, states)) for lemma in lemmas]
    options = [(lemma, number) for lemma, numbers, _ in weighed for number in numbers]
    priors = np.concatenate([weights.mean(axis=0) for _, _, weights in weighed])
    if len(lemmas) > 1:
        priors[: len(weighed[0][1])] *= PHRASE_ODDS
    vectors = dictionary.vectors([number for _, number in options])
    context = _context(sample, lemmas, dictionary)
    beliefs = softmax(TRIGGER_WEIGHT * np.log(priors + 1e-4) + CONTEXT_WEIGHT * vectors @ context)
    best = int(beliefs.argmax())
    is_agreed = beliefs[vectors @ vectors[best] >= NEAR_SENSE].sum() >= LEAST_BELIEF
    lemma, number = options[best]
    return Reading(lemma, dictionary.senses[number], bool(is_agreed and (states @ vectors[best]).mean() >= LEAST_FIT))


def _context(mentions: Sequence[Mention], lemmas: Sequence[str], dictionary: Dictionary) -> Floats:
    """What the dictionary says of the words around the triggers, above all of the rare ones. Nothing is encoded."""
    counts: Counter[str] = Counter()
    for before, _, after in (mention.excerpt(CONTEXT_CHARACTERS) for mention in mentions):
        words = set(re.findall(r"[a-z]+", f"{before} {after}".lower()))
        counts.update(dictionary.lemma(word) for word in words if not is_function_word(word, "en"))
    total = dictionary.vectors([]).sum(axis=0)
    for lemma in sorted(counts.keys() - lemmas):
        uses = sum(tagged + 1 for _, tagged in dictionary.entry(lemma))
        total += counts[lemma] * dictionary.meaning(lemma) / np.log(5 + uses)
    return unit(total)
