"""A cluster is a likely sibling of the known types near it."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ontograft.arrays import State, unit
from ontograft.services import Services
from ontograft.stages.data import Batch, Known, Placement


class Method(Struct, frozen=True):
    def fit(self, known: Known, services: Services) -> State:
        return {}

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]:
        placements = []
        for cluster in clusters:
            similarities = np.where(known.usable, known.centres @ unit(cluster.vectors.mean(axis=0)), -2)
            parent = known.ontology[known.types[similarities.argmax()]].parent or known.ontology.root
            placements.append(Placement(parent, max(0, similarities.max())))
        return placements
