"""Ridge regression on sparse terms and dense vectors together, in time linear in the records."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ontograft.arrays import Floats, Ints

STEPS = 12


@dataclass(frozen=True)
class Features:
    """Weights have a row for each term, and then one for each column of `vectors`."""

    terms: sparse.csr_array
    vectors: Floats

    def take(self, rows: Ints) -> "Features":
        return Features(self.terms[rows], self.vectors[rows])

    def scores(self, weights: Floats) -> Floats:
        of_terms, of_vectors = np.split(weights.astype(np.float32, copy=False), [self.terms.shape[1]])
        scores: Floats = self.terms @ of_terms + self.vectors @ of_vectors
        return scores

    def fit(self, targets: Floats, penalty: float) -> Floats:
        """The weights for all columns of `targets` at once, by conjugate gradients on the dual problem."""
        duals, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
        for _ in range(STEPS):
            product, before = self.scores(self._weights(direction)) + penalty * direction, (residual**2).sum(axis=0)
            step = before / (direction * product).sum(axis=0).clip(1e-20)
            duals += step * direction
            residual -= step * product
            direction = residual + (residual**2).sum(axis=0) / before.clip(1e-20) * direction
        return self._weights(duals)

    def _weights(self, duals: Floats) -> Floats:
        return np.concatenate([self.terms.T @ duals, self.vectors.T @ duals])
