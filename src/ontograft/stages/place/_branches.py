"""Finds clusters that together form a branch which the tree lacks."""

import numpy as np

from ontograft.arrays import Floats, Ints

# Two clusters' kinship is their similarity, less their mean similarity to the nearest known type, and less a little
# more if they were given different parents. A smaller branch must be closer knit to be more than chance.
OTHER_PARENT = 0.2
LEAST_KINSHIP, USUAL_SIZE = -0.2, 4
LEAST_KINSHIP_OF_SMALLEST, SMALLEST_SIZE = 0.1, 3


def groups(centroids: Floats) -> list[Ints]:
    """The clusters of each branch of a new tree. There are about as many branches as each has types."""
    if len(centroids) < USUAL_SIZE:
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    labels = fcluster(linkage(centroids, "ward"), round(1.4 * len(centroids) ** 0.5), "maxclust")
    return [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1)]


def branches(centroids: Floats, nearest_known: Floats, parents: Ints) -> list[Ints]:
    """The clusters of each missing branch."""
    if len(centroids) < SMALLEST_SIZE:
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    kinship = centroids @ centroids.T - (nearest_known[:, None] + nearest_known) / 2
    kinship -= OTHER_PARENT * (parents[:, None] != parents)
    tree = linkage(2 - kinship[np.triu_indices(len(centroids), 1)], "average")
    loose, close = (fcluster(tree, 2 - least, "distance") for least in (LEAST_KINSHIP, LEAST_KINSHIP_OF_SMALLEST))
    large = np.bincount(loose)[loose] >= USUAL_SIZE
    groups = np.where(large, loose, -close * (np.bincount(close)[close] >= SMALLEST_SIZE))
    return [np.flatnonzero(groups == group) for group in np.unique(groups[groups != 0])]
