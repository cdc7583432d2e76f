"""Stage 6: a definition for each cluster."""

from collections.abc import Sequence
from typing import Protocol

from ontograft.services import Services
from ontograft.stages.data import Batch, Known, Placement


class Definer(Protocol):
    def apply(
        self,
        known: Known,
        clusters: Sequence[Batch],
        placements: Sequence[Placement],
        names: Sequence[str],
        services: Services,
    ) -> list[str]: ...
