"""What the fitted stages make of some mentions."""

from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Bools, Floats, Ints
from ontograft.stages.data import Batch, Membership, Sorting

NO_LABEL = -1


@dataclass(frozen=True)
class Prediction:
    """A stage that had nothing to fit gives None. `probabilities` are a classifier's, by label.

    A label is a known type's number, or else the number of known types plus a cluster's number.
    """

    batch: Batch
    all_new: bool
    sorting: Sorting | None = None
    membership: Membership | None = None
    probabilities: Floats | None = None

    @classmethod
    def of_classifier(cls, batch: Batch, all_new: bool, probabilities: Floats, known_types: int) -> "Prediction":
        if all_new:
            probabilities = probabilities.clip(1e-12) * (np.arange(probabilities.shape[1]) >= known_types)
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        known, new = np.split(probabilities, [known_types], axis=1)
        best_known, best_new, none = known.max(axis=1), new.max(axis=1, initial=0), 1 - probabilities.sum(axis=1)
        sorting = Sorting(known.argmax(axis=1), best_known, best_known >= np.maximum(best_new, none))
        return cls(batch, all_new, sorting, Membership(new, best_new >= none) if new.shape[1] else None, probabilities)

    @property
    def clusters(self) -> int:
        return 0 if self.membership is None else int(self.membership.scores.shape[1])

    def labels(self, known_types: int) -> Ints:
        return self.decide(known_types, np.ones(self.clusters, bool))[0]

    def decide(self, known_types: int, proposed: Bools) -> tuple[Ints, Floats]:
        """Each mention's label and score. A cluster that is not `proposed` stands for no type."""
        labels, scores = np.full(len(self.batch), NO_LABEL), np.zeros(len(self.batch))
        if self.membership is not None and proposed.any():
            by_cluster, fits = self.membership.scores, self.membership.fits
            best = np.flatnonzero(proposed)[by_cluster[:, proposed].argmax(axis=1)]
            belongs = (best == by_cluster.argmax(axis=1)) & (True if fits is None else fits)
            rows = np.flatnonzero(belongs | self.all_new)
            labels[rows], scores[rows] = known_types + best[rows], by_cluster[rows, best[rows]]
        if self.sorting is not None:
            rows = np.flatnonzero(self.sorting.is_known)
            labels[rows], scores[rows] = self.sorting.types[rows], self.sorting.scores[rows]
        return labels, scores.round(3)
