"""The bounded sample on which the stages are fitted."""

import numpy as np
from numpy.typing import ArrayLike

from ontograft.arrays import Floats, Ints
from ontograft.curation.snapshot import Snapshot

MOST_FITTED, MOST_EXAMPLES = 30_000, 50_000


def sample(groups: Ints, most: int) -> tuple[Ints, Floats | None]:
    """Positions, and how many mentions each stands for. A group's share goes by the root of its size, to keep the rare.

    Where there are no more than `most`, all are taken and there are no weights.
    """
    if len(groups) <= most:
        return np.arange(len(groups)), None
    sizes = np.bincount(groups)
    eligible = sizes.copy()
    eligible[np.argsort(-sizes, kind="stable")[most // 2 :]] = 0
    low, high = 1e-6, float(most)
    for _ in range(40):
        scale = (low * high) ** 0.5
        low, high = (scale, high) if _quotas(eligible, scale).sum() <= most else (low, scale)
    quotas = _quotas(eligible, low)
    positions, weights = _spread(groups, sizes, quotas), sizes / quotas.clip(1)
    return positions, weights[groups[positions]].astype(np.float32)


def examples(snapshot: Snapshot, positions: Ints) -> Ints:
    """Of some stored mentions whose types are trusted, those to learn from. A decision on a single one is kept."""
    return positions[proportional(snapshot.index.group[positions], MOST_EXAMPLES)]


def proportional(strata: ArrayLike, most: int) -> Ints:
    """The positions of about `most`, spread evenly over each stratum. Every stratum keeps at least one."""
    _, numbers, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    return _spread(numbers, sizes, np.minimum(sizes, -(-sizes * most // max(len(numbers), 1))))


def _spread(groups: Ints, sizes: Ints, quotas: Ints) -> Ints:
    """The positions of each group's quota of its members."""
    order = np.argsort(groups, kind="stable")
    size, quota = sizes[groups[order]], quotas[groups[order]]
    rank = np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups[order]]
    return np.sort(order[(rank + 1) * quota // size > rank * quota // size])


def _quotas(sizes: Ints, scale: float) -> Ints:
    quotas: Ints = np.minimum(sizes, np.ceil(scale * np.sqrt(sizes)).astype(np.int64))
    return quotas
