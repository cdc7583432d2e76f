"""An optional stage: types that are too small, or too recent, for the clusterer to have seen."""

from typing import Protocol

from ontograft.arrays import Ints
from ontograft.stages.services import Services
from ontograft.stages.typed_groups import TypedGroups


class RareTypeFinder(Protocol):
    def apply(self, groups: TypedGroups, earlier_sizes: Ints, services: Services) -> list[Ints]:
        """Clusters of free groups, the best first. `earlier_sizes` are the groups' sizes before this batch."""
