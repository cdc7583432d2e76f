"""The trigger's state in its sentence, joined with the dictionary senses that fit it there."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from ontograft.arrays import Floats, State, by_blocks, principal_axes, unit
from ontograft.lexicon.dictionary import SenseWeights
from ontograft.lexicon.glosses import gloss_vectors
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.stages.grouping import damped
from ontograft.stages.services import Services

# The axes are fitted on the input and on a sample of the dictionary, so that a small input still leaves room for
# meanings that it lacks. The sample counts for as much as this many rare words.
DICTIONARY_WEIGHT = 100
DICTIONARY_SAMPLE = 1000
MOST_FITTED = 6000
GLOSS_AS_STATE = 0.5


class Method(SenseWeights, frozen=True):
    sense_weight: Annotated[float, Meta(ge=0)] = 1.0
    dimensions: Annotated[int, Meta(ge=2)] = 160

    def fit(self, ontology: Ontology, mentions: Sequence[Mention], services: Services) -> tuple[State, Floats]:
        dictionary = services.dictionary
        views = _views(mentions, self, services)
        rows = np.arange(len(mentions))[:: 1 + len(mentions) // MOST_FITTED]
        weights = damped([dictionary.family(mentions[row]) for row in rows], 0.5)
        centre = np.tensordot(weights, views[rows], 1) / (weights.sum() + DICTIONARY_WEIGHT / 5)
        sample = dictionary.vectors(range(0, len(dictionary.senses), len(dictionary.senses) // DICTIONARY_SAMPLE or 1))
        background = self._join(np.stack([sample, sample], axis=1), np.zeros_like(centre))
        points = np.concatenate([self._join(views[rows], centre), background])
        weights = np.concatenate([weights, np.full(len(sample), DICTIONARY_WEIGHT / DICTIONARY_SAMPLE, np.float32)])
        state = {"centre": centre, "axes": principal_axes(points, weights, self.dimensions)}
        return state, self._project(views, state)

    def apply(self, state: State, mentions: Sequence[Mention], services: Services) -> Floats:
        return self._project(_views(mentions, self, services), state)

    def glosses(self, state: State, texts: Sequence[str], services: Services) -> Floats:
        """A definition is read as the dictionary reads its own, and so is compared mainly with a mention's senses."""
        vectors = gloss_vectors(texts, services.encoder, services.dictionary)
        return unit(np.concatenate([GLOSS_AS_STATE * vectors, vectors], axis=1) @ state["axes"])

    def _project(self, views: Floats, state: State) -> Floats:
        return by_blocks(lambda block: unit(self._join(block, state["centre"]) @ state["axes"]), views)

    def _join(self, views: Floats, centre: Floats) -> Floats:
        weights = np.array([[1], [self.sense_weight]], np.float32)
        return (unit(views - centre) * weights).reshape(len(views), centre.size)


def _views(mentions: Sequence[Mention], weights: SenseWeights, services: Services) -> Floats:
    """For each mention its trigger's state, and the blend of its senses. An unlisted word has its state for both.

    In a language without a dictionary, the lemma's own vector stands in for the senses.
    """
    dictionary = services.dictionary
    rows_by_lemma: dict[str, list[int]] = {}
    for row, mention in enumerate(mentions):
        rows_by_lemma.setdefault(dictionary.headword(mention), []).append(row)
    states = services.encoder.triggers(mentions)
    views = np.stack([states, states], axis=1)
    if not dictionary.senses:
        for rows, vector in zip(rows_by_lemma.values(), services.encoder.words(list(rows_by_lemma)), strict=True):
            views[rows, 1] = vector
    for lemma, rows in rows_by_lemma.items():
        if dictionary.entry(lemma):
            views[rows, 1] = unit(
                dictionary.blend(lemma, [mentions[row].trigger for row in rows], states[rows], weights)
            )
    return views
