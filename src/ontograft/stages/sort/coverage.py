"""A record is known where labelled records are about as common among its neighbours as among theirs."""

from typing import ClassVar

import numpy as np
from msgspec import Struct

from ontograft.arrays import Floats, State, by_blocks, unit
from ontograft.model.recipe import Unit
from ontograft.stages.data import Batch, Known, Sorting
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

    def fit(self, known: Known, pile: Batch, services: Services) -> State:
        types = np.flatnonzero(known.counts if known.counts.any() else known.usable)
        points = np.concatenate([known.examples.vectors, pile.vectors])[
            :: 1 + (len(pile) + len(known.examples)) // 6000
        ]
        labelled = (np.arange(len(pile) + len(known.examples)) < len(known.examples))[
            :: 1 + (len(pile) + len(known.examples)) // 6000
        ]
        shares = _among_nearest(points, points, labelled.astype(np.float32))
        shares = (
            shares / shares[labelled].mean() if labelled.any() else 2 * (points @ known.centres[types].T).max(axis=1)
        )
        return {"types": types, "centres": known.centres[types], "points": points, "shares": shares}

    def apply(self, state: State, batch: Batch, services: Services) -> Sorting:
        scores = _among_nearest(batch.vectors, state["points"], state["shares"]).clip(0, 1)
        return Sorting(state["types"][(unit(batch.vectors) @ state["centres"].T).argmax(axis=1)], scores, scores >= 0.5)


def _among_nearest(vectors: Floats, points: Floats, values: Floats) -> Floats:
    count = min(15, len(points) - 1)
    return by_blocks(
        lambda block: values[np.argpartition(-block @ points.T, count)[:, : count + 1]].mean(axis=1), vectors
    )
