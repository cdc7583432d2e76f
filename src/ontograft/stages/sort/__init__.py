"""Stage 2: which mentions are of a known type."""

from typing import Protocol

from ontograft.arrays import State
from ontograft.stages.data import Batch, Known, Sorting
from ontograft.stages.services import Services


class Sorter(Protocol):
    def fit(self, known: Known, pile: Batch, services: Services) -> State: ...

    def apply(self, state: State, batch: Batch, services: Services) -> Sorting: ...
