"""A mention is known if labelled mentions lie close to it."""

import numpy as np
from msgspec import Struct

from ontograft.arrays import State, unit
from ontograft.services import Services
from ontograft.stages.data import Batch, Known, Sorting


class Method(Struct, frozen=True):
    def fit(self, known: Known, pile: Batch, services: Services) -> State:
        usable = np.flatnonzero(known.usable)
        vectors = unit(np.concatenate([known.examples.vectors, known.described[usable]]))
        return {"vectors": vectors, "types": np.concatenate([known.labels, usable])}

    def apply(self, state: State, batch: Batch, services: Services) -> Sorting:
        similarities = unit(batch.vectors) @ state["vectors"].T
        best = similarities.max(axis=1).clip(0, 1)
        return Sorting(state["types"][similarities.argmax(axis=1)], best, best > 0.85)
