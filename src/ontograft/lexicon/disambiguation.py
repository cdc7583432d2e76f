"""Chooses the one sense in which many mentions use a word, by their sentences together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ontograft._util.cache import Entry, sentence_key
from ontograft.arrays import Floats, softmax, unit
from ontograft.encoders.onnx import Encoder
from ontograft.lexicon.dictionary import Dictionary, Sense
from ontograft.lexicon.glosses import common_gloss
from ontograft.model.mention import Mention

MOST_TRIGGERS, MOST_EXCERPTS, EXCERPT_CHARACTERS = 30, 6, 35
CONTEXT_WEIGHT, PHRASE_ODDS = 18.0, 0.4
# A sense is sure if it and the senses this near to it have this much of the belief.
NEAR_SENSE, LEAST_BELIEF = 0.62, 0.55
# It must also fit the sentences this well, unless the triggers leave little doubt.
LEAST_FIT, LITTLE_DOUBT = 0.06, 0.6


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
    contexts = _contexts(sample[:: 1 + len(sample) // (MOST_EXCERPTS + 1)], encoder)
    context = unit(contexts.mean(axis=0) - common_gloss(encoder, dictionary))

    weighed = [(lemma, *dictionary.weigh(lemma, triggers, states)) for lemma in lemmas]
    options = [(lemma, number) for lemma, numbers, _ in weighed for number in numbers]
    priors = np.concatenate([weights.mean(axis=0) for _, _, weights in weighed])
    if len(lemmas) > 1:
        priors[: len(weighed[0][1])] *= PHRASE_ODDS
    vectors = dictionary.vectors([number for _, number in options])
    fits = vectors @ context
    beliefs = softmax(np.log(priors + 1e-9) + CONTEXT_WEIGHT * fits)
    best = int(beliefs.argmax())
    is_agreed = beliefs[vectors @ vectors[best] >= NEAR_SENSE].sum() >= LEAST_BELIEF
    is_borne_out = fits[best] >= LEAST_FIT or priors[best] >= LITTLE_DOUBT
    lemma, number = options[best]
    return Reading(lemma, dictionary.senses[number], bool(is_agreed and is_borne_out))


def _contexts(mentions: Sequence[Mention], encoder: Encoder) -> Floats:
    """A vector for the words around each trigger. The trigger itself would draw it to its commonest sense."""
    keys = [sentence_key(m.text, f"around {m.start}:{m.end}") for m in mentions]

    def encode(missing: list[int]) -> Iterable[Entry]:
        excerpts = (mentions[row].excerpt(EXCERPT_CHARACTERS) for row in missing)
        vectors = encoder.embed([before + after for before, _, after in excerpts])
        return ((keys[row], vector.astype("<f2").tobytes()) for row, vector in zip(missing, vectors, strict=True))

    return np.array([np.frombuffer(packed, "<f2") for packed in encoder.cache.through(keys, encode)], np.float32)
