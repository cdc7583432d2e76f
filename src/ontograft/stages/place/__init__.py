"""Stage 4: a parent for each cluster."""

from collections.abc import Sequence
from typing import Protocol

from ontograft.arrays import State
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.services import Services


class Placer(Protocol):
    def fit(self, known: Known, services: Services) -> State: ...

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]: ...
