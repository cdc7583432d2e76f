"""An optional stage: one classifier over the known types and the clusters, which then types every mention."""

from collections.abc import Sequence
from typing import Protocol

from ontograft.arrays import Floats, Ints, State
from ontograft.model.mention import Mention
from ontograft.stages.data import Batch, Known
from ontograft.stages.services import Services


class Classifier(Protocol):
    """A label is a known type's number, or else `len(known.types)` plus a cluster's number."""

    def fit(self, known: Known, pile: Batch, labels: Ints, clusters: int, services: Services) -> State:
        """`labels` are what the sorter and the clusterer make of the pile, with -1 for no type."""

    def apply(self, state: State, batch: Batch, services: Services) -> Floats:
        """A probability for each mention and label. What a row lacks of 1 is the probability of no type."""

    def explain(
        self, state: State, mentions: Sequence[Mention], labels: Ints, services: Services
    ) -> list[list[tuple[int, int]]]:
        """For each mention, the spans of its text that speak most for its label. It may be left out."""
