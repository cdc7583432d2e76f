"""Estimates how many types a pool of groups holds."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ontograft.arrays import Floats, Ints, unit
from ontograft.stages.grouping import Grouping, fewest_mentions
from ontograft.stages.metrics import bcubed

SAMPLE = 1500
# Groups are joined up to this mean cosine distance. Trees of the usual grain are best rebuilt at USUAL_GRAIN.
CUT, USUAL_GRAIN = 0.65, 0.7
GRAINS = np.linspace(0.4, 0.8, 9)
FEWEST_LABELS = 4

# To count as a type, a group needs this share of the typical group's size.
SHARE_OF_TYPICAL = 0.22


def cut_for(labelled: Grouping, types: Ints) -> float:
    """The distance at which to cut the pool: lower where the known types are finer than usual."""
    sizes = np.bincount(types, labelled.sizes)
    telling = sizes[types] >= FEWEST_LABELS
    count = (sizes >= FEWEST_LABELS).sum()
    if count < 2:
        return CUT
    sample, tree = _join(unit(labelled.means[telling]), labelled.sizes[telling])

    def rebuilt(grain: float) -> float:
        groups = fcluster(tree, grain, "distance")
        table = np.zeros((groups.max() + 1, len(sizes)))
        np.add.at(table, (groups, types[telling][sample]), 1)
        return bcubed(table)

    # Where several cuts rebuild the known types about as well, they say nothing against the usual one.
    scores = np.array([rebuilt(grain) for grain in GRAINS])
    fitting = GRAINS[scores >= scores.max() - 0.02]
    grain = fitting[np.abs(fitting - USUAL_GRAIN).argmin()]
    return float(CUT + (grain - USUAL_GRAIN) * count / (count + 5))


def count_types(means: Floats, sizes: Ints, cut: float, pile_size: int) -> int:
    """The number of groups, at this cut of an average-linkage tree, that are large enough to be types."""
    if sizes.sum() < 2:
        return 0
    sample, tree = _join(means, sizes)
    groups = np.bincount(fcluster(tree, cut, "distance"))[1:] * sizes.sum() / len(sample)
    typical = np.exp(np.average(np.log(groups), weights=groups))
    return int((groups >= max(SHARE_OF_TYPICAL * typical, fewest_mentions(pile_size))).sum())


def _join(means: Floats, sizes: Ints) -> tuple[Ints, Floats]:
    """An even sample of the mentions, as group numbers, and its average-linkage tree."""
    count = min(SAMPLE, int(sizes.sum()))
    sample = np.searchsorted(np.cumsum(sizes), (np.arange(count) + 0.5) * sizes.sum() / count)
    distances = (1 - means[sample] @ means[sample].T).clip(0)
    return sample, linkage(squareform(distances, checks=False), "average")
