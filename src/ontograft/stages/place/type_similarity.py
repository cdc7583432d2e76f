"""The Type_Similarity baseline: under the type whose name is most like the cluster."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ontograft.arrays import State, unit
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.place._descent import placement
from ontograft.stages.place._name_vectors import name_vectors
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    def fit(self, known: Known, services: Services) -> State:
        return {"names": unit(name_vectors(known, services, opening=False))}

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]:
        placements = []
        for cluster in clusters:
            cosines = np.where(known.usable, state["names"] @ unit(cluster.vectors.mean(axis=0)), -2)
            parent = known.types[cosines.argmax()] if known.usable.any() else known.ontology.root
            placements.append(placement(known, parent, cosines))
        return placements
