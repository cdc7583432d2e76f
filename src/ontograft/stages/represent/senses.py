"""The trigger's state in its sentence, joined with its lemma and its dictionary senses."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ontograft.arrays import Floats, State, unit
from ontograft.mention import Mention
from ontograft.ontology import Ontology
from ontograft.services import Services

WEIGHTS = np.array([1, 0.7, 1], np.float32)[:, None]


class Method(Struct, frozen=True):
    def fit(self, ontology: Ontology, mentions: Sequence[Mention], services: Services) -> tuple[State, Floats]:
        views = _views(mentions, services)
        centre = views.mean(axis=0) * (len(views) / (len(views) + 10))
        joined = _join(views, centre)
        axes = np.linalg.eigh(joined.T @ joined)[1][:, -64:].astype(np.float32)
        return {"centre": centre, "axes": axes}, unit(joined @ axes)

    def apply(self, state: State, mentions: Sequence[Mention], services: Services) -> Floats:
        return unit(_join(_views(mentions, services), state["centre"]) @ state["axes"])


def _join(views: Floats, centre: Floats) -> Floats:
    return (unit(views - centre) * WEIGHTS).reshape(len(views), centre.size)


def _views(mentions: Sequence[Mention], services: Services) -> Floats:
    states = services.encoder.triggers(mentions)
    rows: dict[str, list[int]] = {}
    for row, mention in enumerate(mentions):
        rows.setdefault(services.dictionary.lemma(mention.trigger), []).append(row)
    views = np.empty((len(mentions), 3, states.shape[1]), np.float32)
    views[:, 0] = states
    for (lemma, own), vector in zip(rows.items(), services.encoder.embed([f"to {w}" for w in rows]), strict=True):
        numbers, weights = services.dictionary.weigh(lemma, states[own])
        views[own, 1] = vector
        views[own, 2] = unit(weights @ services.dictionary.glosses(numbers)) if numbers else vector
    return views
