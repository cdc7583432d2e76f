"""The cluster's most frequent lemma."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ontograft.services import Services
from ontograft.stages.data import Batch, Known, Naming, Placement


class Method(Struct, frozen=True):
    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        counts = [Counter(services.dictionary.lemma(m.trigger) for m in cluster.mentions) for cluster in clusters]
        return [Naming(count.most_common(1)[0][0]) for count in counts]
