"""One sentence from the type's parent and the words that mark its records out."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.model.recipe import Unit
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

    def apply(
        self,
        known: Known,
        clusters: Sequence[Batch],
        placements: Sequence[Placement],
        names: Sequence[str],
        services: Services,
    ) -> list[str]:
        return [f"An event whose record speaks of “{name.lower()}”." for name in names]
