"""Finds clusters that together form a branch which the tree lacks."""

from collections.abc import Sequence

import numpy as np

from ontograft.arrays import Floats

FEWEST_TYPES = 3
# Two clusters are kin by their similarity, less this share of their similarity to the nearest known type.
KNOWN_SHARE, LEAST_KINSHIP = 0.5, 0.08


def branches(gists: Floats, nearest_known: Floats, parents: Sequence[str]) -> list[int | None]:
    """For each cluster the number of its branch, or None. A branch's clusters have the same parent."""
    if len(gists) < FEWEST_TYPES:
        return [None] * len(gists)
    from scipy.cluster.hierarchy import fcluster, linkage

    kinship = gists @ gists.T - KNOWN_SHARE * (nearest_known[:, None] + nearest_known) / 2
    distances = np.where(np.array(parents)[:, None] == np.array(parents), 2 - kinship, 1e6)
    groups = fcluster(linkage(distances[np.triu_indices(len(gists), 1)], "average"), 2 - LEAST_KINSHIP, "distance")
    sizes = np.bincount(groups)
    return [group if sizes[group] >= FEWEST_TYPES else None for group in groups.tolist()]
