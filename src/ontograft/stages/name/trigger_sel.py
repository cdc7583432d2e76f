"""The Trigger_Sel baseline: the first word of a trigger that is drawn at random."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        rng = np.random.default_rng(services.seed)
        drawn = [cluster.mentions[int(rng.integers(len(cluster)))] for cluster in clusters]
        return [Naming(mention.plain_trigger.partition(" ")[0]) for mention in drawn]
