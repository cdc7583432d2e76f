"""A project's groups with their types after all decisions, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontograft.arrays import Bools, Floats, Ints, group_sums, unit
from ontograft.model.groups import NAME


@dataclass(frozen=True)
class TypedGroups:
    """Each array has a row for each group, but `in_use`, which has one for each type's code. Code 0 is no type.

    `types` may hold a type that was rejected, and `origins` are the types before any decision. A group is `decided`
    if a decision placed it, `by_rule` if that was by its participants, and `free` if a refit may still move it.
    """

    means: Floats
    sizes: Ints
    kinds: Ints
    keys: list[str]
    types: Ints
    origins: Ints
    decided: Bools
    by_rule: Bools
    held: Bools
    free: Bools
    in_use: Bools

    @cached_property
    def directions(self) -> Floats:
        """Each group's unit vector."""
        return unit(self.means)

    @cached_property
    def sums(self) -> Floats:
        """For each code, the sum of its mentions' vectors. A type's name counts as one more mention."""
        return self.summed(np.ones(len(self.sizes), bool))

    @cached_property
    def centres(self) -> Floats:
        """For each code a unit vector, or zeros where nothing is known of the type."""
        return unit(self.sums)

    def summed(self, chosen: Bools) -> Floats:
        weights = np.where(self.kinds == NAME, 1, self.sizes).astype(np.float32) * chosen
        return group_sums(self.means * weights[:, None], self.types, len(self.in_use))

    def centroid(self, groups: Ints) -> Floats:
        """The unit vector of these groups' mentions together."""
        return unit(self.sizes[groups] @ self.means[groups])

    def fits(self, groups: Ints) -> Floats:
        """Each group's similarity to the rest of its type. A type's only group fits fully."""
        rest = self.sums[self.types[groups]] - self.means[groups] * self.sizes[groups, None].astype(np.float32)
        return np.where(np.linalg.norm(rest, axis=1) < 0.5, 1, (self.directions[groups] * unit(rest)).sum(axis=1))

    def nearest_types(self, vectors: Floats) -> Ints:
        """For each vector, the code of the nearest type in use that has mentions."""
        codes = np.flatnonzero((np.bincount(self.types, self.sizes, len(self.in_use)) > 0) & self.in_use)
        return codes[(vectors @ self.centres[codes].T).argmax(axis=1)] if len(codes) else np.zeros(len(vectors), int)
