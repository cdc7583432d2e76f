"""The metrics of HALTON and ConceptE, as shares of 1. A table has a row for each cluster and a column for each type."""

import re
from collections.abc import Sequence

import numpy as np

from ontograft.arrays import Floats

Path = Sequence[str]


def harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0


def contingency(pairs: Sequence[tuple[str, str]], clusters: Sequence[str], types: Sequence[str]) -> Floats:
    """How many of the (cluster, type) pairs fall in each cell."""
    rows, columns = ({name: at for at, name in enumerate(names)} for names in (clusters, types))
    table = np.zeros((len(clusters), len(types)))
    for cluster, type_ in pairs:
        table[rows[cluster], columns[type_]] += 1
    return table


def best_matching(table: Floats) -> list[tuple[int, int]]:
    """The one-to-one pairs of row and column that cover the most mentions."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(-table)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def matched_mentions(table: Floats) -> float:
    return float(sum(table[pair] for pair in best_matching(table)))


def ari(table: Floats) -> float:
    def pairs(counts: Floats) -> float:
        return float((counts * (counts - 1)).sum() / 2)

    together, in_rows, in_columns = pairs(table), pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    if together == in_rows == in_columns:
        return 1.0
    by_chance = in_rows * in_columns / pairs(table.sum(keepdims=True))
    return (together - by_chance) / ((in_rows + in_columns) / 2 - by_chance)


def nmi(table: Floats) -> float:
    def entropy(counts: Floats) -> float:
        shares = counts[counts > 0] / table.sum()
        return float(-shares @ np.log(shares))

    apart = entropy(table.sum(axis=1)) + entropy(table.sum(axis=0))
    return 2 * (apart - entropy(table)) / apart if apart else 1.0


def bcubed(table: Floats, type_sizes: Floats | None = None) -> float:
    """`type_sizes` also counts the mentions that are in no cluster. These earn nothing."""
    sizes = table.sum(axis=0) if type_sizes is None else type_sizes
    shares = table**2 / sizes.sum()
    precision = (shares / table.sum(axis=1, keepdims=True).clip(1)).sum()
    return harmonic(float(precision), float((shares / sizes.clip(1)).sum()))


def greedy_matching(table: Floats) -> list[tuple[int, int]]:
    """Pairs of row and column, taken by falling F1 while it is above 0."""
    f1 = 2 * table / (table.sum(axis=1, keepdims=True) + table.sum(axis=0)).clip(1)
    pairs = []
    while f1.size and f1.max() > 0:
        row, column = divmod(int(f1.argmax()), f1.shape[1])
        f1[row], f1[:, column] = 0, 0
        pairs.append((row, column))
    return pairs


def path_overlap(found: Path, gold: Path) -> tuple[float, float]:
    """Precision and recall of one path. Two empty paths agree fully."""
    if not found or not gold:
        return (0.0, 0.0) if found or gold else (1.0, 1.0)
    shared = len(set(found) & set(gold))
    return shared / len(set(found)), shared / len(set(gold))


def taxo(table: Floats, found: Sequence[Path], gold: Sequence[Path]) -> tuple[float, float, float]:
    """Taxo_P, Taxo_R and Taxo_F1 of the clusters' paths against the types' paths."""
    return _taxo(greedy_matching(table), found, gold)


def best_constant(table: Floats, gold: Sequence[Path]) -> float:
    """The best Taxo_F1 to be had by giving every cluster the same path."""
    pairs = greedy_matching(table)
    return max(_taxo(pairs, [path] * len(table), gold)[2] for path in set(map(tuple, gold)))


def _taxo(pairs: list[tuple[int, int]], found: Sequence[Path], gold: Sequence[Path]) -> tuple[float, float, float]:
    overlaps = [path_overlap(found[row], gold[column]) for row, column in pairs]
    precision = sum(p for p, _ in overlaps) / max(len(found), 1)
    recall = sum(r for _, r in overlaps) / len(gold)
    return precision, recall, harmonic(precision, recall)


def rouge_l(found: Path, gold: Path) -> float:
    """ROUGE-L of two lists of names. Only white space splits words."""
    ours, theirs = (" ".join(names).lower().split() for names in (found, gold))
    longest = [0] * (len(theirs) + 1)
    for word in ours:
        before = longest.copy()
        for at, other in enumerate(theirs):
            longest[at + 1] = before[at] + 1 if word == other else max(longest[at], before[at + 1])
    return 2 * longest[-1] / (len(ours) + len(theirs))


def shares_stem(found: str, gold: str) -> bool:
    """Whether one of a name's first three words starts like a word of the gold name's last dotted part."""
    ours, theirs = (re.findall(r"([^\W_]{3,4})[^\W_]*", name.lower()) for name in (found, gold.rpartition(".")[2]))
    return not set(ours[:3]).isdisjoint(theirs)


def wilson(right: int, asked: int) -> tuple[float, float]:
    """The 95% Wilson interval of a share."""
    share, z = right / asked, 1.959964
    middle, reach = share + z**2 / (2 * asked), z * (share * (1 - share) / asked + z**2 / (4 * asked**2)) ** 0.5
    return max(0.0, (middle - reach) / (1 + z**2 / asked)), min(1.0, (middle + reach) / (1 + z**2 / asked))
