"""The Top1_Concept baseline: the cluster's most frequent concept."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.name._cleaning import hyphenated, is_name
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        # One call for all, so that an LLM gets each sentence once.
        services.concepts.of(Batch.join(clusters).mentions)
        namings = []
        for cluster in clusters:
            counts = Counter(concept.name for concept in services.concepts.of(cluster.mentions))
            names = (hyphenated(name) for name, _ in counts.most_common())
            namings.append(Naming(next(filter(is_name, names), cluster.trigger_counts()[0][0])))
        return namings
