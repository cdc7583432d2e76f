"""Groups mentions into groups: one family of words, used in one way. There are far fewer groups than mentions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Bools, Floats, Ints, group_sums, unit
from ontograft.lexicon.dictionary import Dictionary
from ontograft.model.mention import Mention
from ontograft.stages.data import Batch

# A family is split in two while its halves are less alike than this, and each has at least so many mentions.
SAME_USE = 0.8
SMALLEST_HALF = 2
PER_ROOT_OF_PILE, FEWEST, ALWAYS_ENOUGH = 0.18, 4.5, 40


@dataclass(frozen=True)
class Grouping:
    """`of` has each mention's group. The rest have a row for each group; `means` are not scaled to length 1."""

    of: Ints
    means: Floats
    sizes: Ints
    families: list[str]

    def __len__(self) -> int:
        return len(self.sizes)

    def largest(self, most: int) -> Ints:
        return np.sort(np.argsort(-self.sizes, kind="stable")[:most])

    def labels(self, of_mentions: Ints) -> Ints:
        """Each group's label, where all its mentions share one."""
        labels = np.zeros(len(self), of_mentions.dtype)
        labels[self.of] = of_mentions
        return labels


def group_mentions(batch: Batch, dictionary: Dictionary, labels: Ints | None = None) -> Grouping:
    """Mentions with different `labels` never share a group."""
    return group_by_key(list(map(dictionary.family, batch.mentions)), batch, labels)


def group_by_key(families: Sequence[str], batch: Batch, labels: Ints | None) -> Grouping:
    vectors = unit(batch.vectors)
    rows_by_key: dict[tuple[str, int], list[int]] = {}
    for row, key in enumerate(zip(families, [0] * len(batch) if labels is None else labels.tolist(), strict=True)):
        rows_by_key.setdefault(key, []).append(row)
    of = np.zeros(len(batch), np.intp)
    found: list[str] = []
    for (family, _), rows in sorted(rows_by_key.items()):
        waiting = [np.array(rows)]
        while waiting:
            part = waiting.pop()
            if len(part) < 2 * SMALLEST_HALF or (side := _two_uses(vectors[part])) is None:
                of[part] = len(found)
                found.append(family)
            else:
                waiting += [part[side], part[~side]]
    sizes = np.bincount(of, batch.counts, len(found))
    means = group_sums(vectors * batch.counts[:, None], of, len(found)) / sizes.astype(np.float32)[:, None]
    return Grouping(of, means, sizes.round().astype(np.intp), found)


def damped(mentions: Sequence[Mention], dictionary: Dictionary, power: float) -> Floats:
    """Weights under which a family of n mentions counts as n ** power: more than a rare one, but not in proportion."""
    families = [dictionary.family(mention) for mention in mentions]
    sizes = Counter(families)
    return np.array([sizes[family] ** (power - 1) for family in families], np.float32)


def fewest_mentions(pile_size: int) -> float:
    """What a type needs: more in a larger pile, where more rare words of known types fall together by chance."""
    return float(np.clip(PER_ROOT_OF_PILE * pile_size**0.5, np.clip(pile_size / 20, 2, FEWEST), ALWAYS_ENOUGH))


def two_means(vectors: Floats, side: Bools, steps: int) -> tuple[Bools, float]:
    """Two halves, improved from a first guess, and their similarity. A vector's length is its weight."""
    likeness = 1.0
    for _ in range(steps):
        if not 0 < np.count_nonzero(side) < len(side):
            return side, 1.0
        one, other = unit(np.array([side, ~side], vectors.dtype) @ vectors)
        side, likeness = vectors @ (one - other) > 0, float(one @ other)
    return side, likeness


def _two_uses(vectors: Floats) -> Bools | None:
    """Which of two clearly different uses each vector shows, or None if there is one use."""
    offsets = vectors - vectors.mean(axis=0)
    side, likeness = two_means(vectors, offsets @ offsets[(offsets**2).sum(axis=1).argmax()] > 0, 3)
    return side if likeness < SAME_USE and SMALLEST_HALF <= side.sum() <= len(side) - SMALLEST_HALF else None
