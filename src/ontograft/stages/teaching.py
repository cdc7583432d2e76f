"""Which records a person should code next."""

import numpy as np

from ontograft.arrays import Floats, Ints, unit

MOST_CANDIDATES, MOST_COMPARED = 500, 4000
# An answer settles a record at a cosine of 1, and e times less for each step of this width below.
KERNEL_WIDTH = 0.2


def most_informative(vectors: Floats, scores: Floats, count: int) -> tuple[Ints, Floats]:
    """Rows that are unsure and like other unsure rows, but not like each other, with the doubt that each removes.

    `scores` are the probabilities of the rows' present types.
    """
    step = 1 + len(scores) // MOST_COMPARED
    candidates = np.argsort(scores, kind="stable")[: min(MOST_CANDIDATES, max(count, len(scores) // 4))]
    compared = np.union1d(candidates, np.arange(0, len(scores), step))
    closeness = np.exp((unit(vectors[candidates]) @ unit(vectors[compared]).T - 1) / KERNEL_WIDTH).clip(0, 1)
    doubts, waiting = 1 - scores[compared], np.ones(len(candidates), bool)
    chosen, gains = [], []
    for _ in range(min(count, len(candidates))):
        removed = np.where(waiting, closeness @ doubts, -1)
        best = removed.argmax()
        chosen.append(candidates[best])
        gains.append(removed[best])
        doubts, waiting[best] = doubts * (1 - closeness[best]), False
    return np.array(chosen, np.intp), np.array(gains)
