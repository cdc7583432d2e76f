"""Groups mentions that have one key and are alike. There are far fewer groups than mentions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Bools, Floats, Ints, group_sums, unit
from ontograft.stages.data import Batch

SMALLEST_HALF = 2
PER_ROOT_OF_PILE, FEWEST, ALWAYS_ENOUGH = 0.18, 4.5, 40


@dataclass(frozen=True)
class Grouping:
    """`of` has each mention's group. The rest have a row for each group; `means` are not scaled to length 1."""

    of: Ints
    means: Floats
    sizes: Ints
    keys: list[str]

    def __len__(self) -> int:
        return len(self.sizes)

    def largest(self, most: int) -> Ints:
        return np.sort(np.argsort(-self.sizes, kind="stable")[:most])

    def take(self, groups: Ints) -> "Grouping":
        """These groups alone. The other groups' mentions have -1 in `of`."""
        numbers = np.full(len(self), -1)
        numbers[groups] = np.arange(len(groups))
        return Grouping(numbers[self.of], self.means[groups], self.sizes[groups], [self.keys[g] for g in groups])

    def labels(self, of_mentions: Ints) -> Ints:
        """Each group's label, where all its mentions share one."""
        labels = np.zeros(len(self), of_mentions.dtype)
        labels[self.of] = of_mentions
        return labels


def group_mentions(batch: Batch, same_group: float, labels: Ints | None = None) -> Grouping:
    """The mentions of a key are split in two while the halves are less alike than `same_group`.

    Mentions with different `labels` never share a group.
    """
    vectors = unit(batch.vectors)
    rows_by_key: dict[tuple[str, int], list[int]] = {}
    for row, pair in enumerate(zip(batch.keys, [0] * len(batch) if labels is None else labels.tolist(), strict=True)):
        rows_by_key.setdefault(pair, []).append(row)
    of = np.zeros(len(batch), np.intp)
    keys: list[str] = []
    for (key, _), rows in sorted(rows_by_key.items()):
        waiting = [np.array(rows)]
        while waiting:
            part = waiting.pop()
            if len(part) < 2 * SMALLEST_HALF or (side := _halves(vectors[part], same_group)) is None:
                of[part] = len(keys)
                keys.append(key)
            else:
                waiting += [part[side], part[~side]]
    sizes = np.bincount(of, batch.counts, len(keys))
    means = group_sums(vectors * batch.counts[:, None], of, len(keys)) / sizes.astype(np.float32)[:, None]
    return Grouping(of, means, sizes.round().astype(np.intp), keys)


def damped(keys: Sequence[str], power: float) -> Floats:
    """Weights under which a key with n mentions counts as n ** power: more than a rare one, but not in proportion."""
    sizes = Counter(keys)
    return np.array([sizes[key] ** (power - 1) for key in keys], np.float32)


def fewest_mentions(pile_size: int) -> float:
    """What a type needs: more in a larger pile, where more rare words of known types fall together by chance."""
    return float(np.clip(PER_ROOT_OF_PILE * pile_size**0.5, np.clip(pile_size / 20, 2, FEWEST), ALWAYS_ENOUGH))


def two_means(vectors: Floats, side: Bools, steps: int) -> tuple[Bools, float]:
    """Two halves, improved from a first guess, and their similarity. A vector's length is its weight."""
    similarity = 1.0
    for _ in range(steps):
        if not 0 < np.count_nonzero(side) < len(side):
            return side, 1.0
        one, other = unit(np.array([side, ~side], vectors.dtype) @ vectors)
        side, similarity = vectors @ (one - other) > 0, float(one @ other)
    return side, similarity


def _halves(vectors: Floats, same_group: float) -> Bools | None:
    """Which of two clearly different halves each vector is in, or None if they are all alike."""
    offsets = vectors - vectors.mean(axis=0)
    side, similarity = two_means(vectors, offsets @ offsets[(offsets**2).sum(axis=1).argmax()] > 0, 3)
    return side if similarity < same_group and SMALLEST_HALF <= side.sum() <= len(side) - SMALLEST_HALF else None
