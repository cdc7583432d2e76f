"""Stage 6: a definition for each cluster."""

from collections.abc import Sequence
from typing import Protocol

from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.services import Services


class Definer(Protocol):
    def apply(
        self,
        known: Known,
        clusters: Sequence[Batch],
        placements: Sequence[Placement],
        names: Sequence[str],
        services: Services,
    ) -> list[str]: ...
