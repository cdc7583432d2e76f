"""The phrase that best tells a cluster's records from the others, written in the tree's style."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.model.recipe import Unit
from ontograft.stages._terms import WORD
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        counts = [
            Counter(w for m in batch.mentions for w in dict.fromkeys(WORD.findall(m.text.lower())))
            for batch in (*clusters, known.examples)
        ]
        total = sum(counts, Counter[str]())
        return [
            Naming(max(words, key=lambda w: words[w] ** 2 / total[w], default="event").capitalize())
            for words in counts[:-1]
        ]
