"""Groups mentions into usages: one family of words, used in one way. There are far fewer usages than mentions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Bools, Floats, Ints, group_means, unit
from ontograft.concepts.dictionary import Dictionary
from ontograft.mention import Mention
from ontograft.stages.data import Batch

# A family is split in two while its halves are less alike than this, and each has at least so many mentions.
SAME_USE = 0.8
SMALLEST_HALF = 2


@dataclass(frozen=True)
class Usages:
    """`of` has each mention's usage. The rest have a row for each usage; `means` are not scaled to length 1."""

    of: Ints
    means: Floats
    sizes: Ints
    families: list[str]

    def __len__(self) -> int:
        return len(self.sizes)

    def largest(self, most: int) -> Ints:
        return np.sort(np.argsort(-self.sizes, kind="stable")[:most])

    def labels(self, of_mentions: Ints) -> Ints:
        """Each usage's label, where all its mentions share one."""
        labels = np.zeros(len(self), of_mentions.dtype)
        labels[self.of] = of_mentions
        return labels


def usages(batch: Batch, dictionary: Dictionary, labels: Ints | None = None) -> Usages:
    """Mentions with different `labels` never share a usage."""
    vectors = unit(batch.vectors)
    rows_by_key: dict[tuple[str, int], list[int]] = {}
    for row, mention in enumerate(batch.mentions):
        rows_by_key.setdefault((dictionary.family(mention), 0 if labels is None else labels[row]), []).append(row)
    of = np.zeros(len(batch), np.intp)
    families: list[str] = []
    for (family, _), rows in sorted(rows_by_key.items()):
        waiting = [np.array(rows)]
        while waiting:
            part = waiting.pop()
            if (side := _two_uses(vectors[part])) is None:
                of[part] = len(families)
                families.append(family)
            else:
                waiting += [part[side], part[~side]]
    return Usages(of, group_means(vectors, of, len(families)), np.bincount(of, minlength=len(families)), families)


def damped(mentions: Sequence[Mention], dictionary: Dictionary, power: float) -> Floats:
    """Weights under which a family of n mentions counts as n ** power: more than a rare one, but not in proportion."""
    families = [dictionary.family(mention) for mention in mentions]
    sizes = Counter(families)
    return np.array([sizes[family] ** (power - 1) for family in families], np.float32)


def _two_uses(vectors: Floats) -> Bools | None:
    """Which of two clearly different uses each vector shows, by 2-means, or None if there is one use."""
    if len(vectors) < 2 * SMALLEST_HALF:
        return None
    offsets = vectors - vectors.mean(axis=0)
    side = offsets @ offsets[(offsets**2).sum(axis=1).argmax()] > 0
    for _ in range(3):
        if not 0 < side.sum() < len(side):
            return None
        one, other = unit(np.stack([vectors[side].mean(axis=0), vectors[~side].mean(axis=0)]))
        side = vectors @ (one - other) > 0
    return side if one @ other < SAME_USE and min(side.sum(), (~side).sum()) >= SMALLEST_HALF else None
