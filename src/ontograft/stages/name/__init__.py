"""Stage 5: a name for each cluster."""

from collections.abc import Sequence
from typing import Protocol

from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.services import Services


class Namer(Protocol):
    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        """The pipeline numbers any name that is already taken."""
