"""The given tree as arrays, so that all its types are weighed as parents at once."""

import numpy as np
from scipy.sparse import csr_array

from ontograft.arrays import Floats
from ontograft.stages.data import Known


class TreeArrays:
    """Rows and columns follow `known.types`. Deprecated types are nobody's children here."""

    def __init__(self, known: Known) -> None:
        numbers = {id: number for number, id in enumerate(known.types)}
        links = np.array([(numbers[id], numbers[above]) for id in numbers for above in known.ontology.path(id)], int)
        rows, columns = links.reshape(-1, 2).T
        self.root = numbers[known.ontology.root]
        self.on_path = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(numbers),) * 2)
        self.depths = np.bincount(rows, minlength=len(numbers))
        self.children = np.flatnonzero(known.usable)
        self.parents = np.array([numbers[known.ontology[known.types[c]].parent or ""] for c in self.children], int)
        self.is_leaf = np.bincount(self.parents, minlength=len(numbers)) == 0

    def below(self, values: Floats) -> Floats:
        """For each type, the sum of the rows of itself and all below it."""
        sums = np.asarray(self.on_path.T @ values)
        sums[self.root] = values.sum(axis=0)
        return sums

    def expected_overlap(self, beliefs: Floats) -> Floats:
        """For each type as the parent, the mean of its path's expected precision and recall. A column is a belief."""
        depths = self.depths.clip(1)[:, None]
        precision = self.on_path @ (self.on_path.T @ beliefs) / depths
        overlap: Floats = np.asarray(precision + self.on_path @ (self.on_path.T @ (beliefs / depths))) / 2
        overlap[self.root] = beliefs[self.root]
        return overlap
