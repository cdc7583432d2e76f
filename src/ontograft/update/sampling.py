"""The bounded sample on which the stages are fitted."""

import numpy as np

from ontograft.arrays import Floats, Ints

MOST_FITTED = 30_000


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
    order = np.argsort(groups, kind="stable")
    size, quota = sizes[groups[order]], _quotas(eligible, low)[groups[order]]
    rank = np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups[order]]
    positions = np.sort(order[(rank + 1) * quota // size > rank * quota // size])
    weights = sizes / _quotas(eligible, low).clip(1)
    return positions, weights[groups[positions]].astype(np.float32)


def _quotas(sizes: Ints, scale: float) -> Ints:
    quotas: Ints = np.minimum(sizes, np.ceil(scale * np.sqrt(sizes)).astype(np.int64))
    return quotas
