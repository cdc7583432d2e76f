"""Stage 3: the mentions of no known type, in groups."""

from typing import Protocol

from ontograft.arrays import State
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.services import Services


class Clusterer(Protocol):
    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        """Find `count` clusters, or estimate their number. The pool has at least one mention, and `count` of them."""

    def apply(self, state: State, batch: Batch, services: Services) -> Membership: ...
