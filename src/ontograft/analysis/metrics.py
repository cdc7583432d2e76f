"""The metrics of HALTON and ConceptE, as shares of 1. A table has a row for each cluster and a column for each type."""

import re
from collections.abc import Sequence

import numpy as np

from ontograft.arrays import Floats
from ontograft.stages.metrics import best_matching, harmonic

Path = Sequence[str]


def contingency(pairs: Sequence[tuple[str, str]], clusters: Sequence[str], types: Sequence[str]) -> Floats:
    """How many of the (cluster, type) pairs fall in each cell."""
    rows, columns = ({name: at for at, name in enumerate(names)} for names in (clusters, types))
    table = np.zeros((len(clusters), len(types)))
    for cluster, type_ in pairs:
        table[rows[cluster], columns[type_]] += 1
    return table


def matched_mentions(table: Floats) -> float:
    return float(sum(table[pair] for pair in best_matching(table)))


def greedy_matching(table: Floats) -> list[tuple[int, int]]:
    """Pairs of row and column, taken by falling F1 while it is above 0."""
    f1 = 2 * table / (table.sum(axis=1, keepdims=True) + table.sum(axis=0)).clip(1)
    pairs = []
    while f1.size and f1.max() > 0:
        row, column = divmod(int(f1.argmax()), f1.shape[1])
        f1[row], f1[:, column] = 0, 0
        pairs.append((row, column))
    return pairs


def path_overlap(predicted: Path, gold: Path) -> tuple[float, float]:
    """Precision and recall of one path. Two empty paths agree fully."""
    if not predicted or not gold:
        return (0.0, 0.0) if predicted or gold else (1.0, 1.0)
    shared = len(set(predicted) & set(gold))
    return shared / len(set(predicted)), shared / len(set(gold))


def taxo(table: Floats, predicted: Sequence[Path], gold: Sequence[Path]) -> tuple[float, float, float]:
    """Taxo_P, Taxo_R and Taxo_F1 of the clusters' paths against the types' paths."""
    return _taxo(greedy_matching(table), predicted, gold)


def best_constant(table: Floats, gold: Sequence[Path]) -> float:
    """The best Taxo_F1 to be had by giving every cluster the same path."""
    pairs = greedy_matching(table)
    return max(_taxo(pairs, [path] * len(table), gold)[2] for path in set(map(tuple, gold)))


def _taxo(pairs: list[tuple[int, int]], predicted: Sequence[Path], gold: Sequence[Path]) -> tuple[float, float, float]:
    overlaps = [path_overlap(predicted[row], gold[column]) for row, column in pairs]
    precision = sum(p for p, _ in overlaps) / max(len(predicted), 1)
    recall = sum(r for _, r in overlaps) / len(gold)
    return precision, recall, harmonic(precision, recall)


def rouge_l(predicted: Path, gold: Path) -> float:
    """ROUGE-L of two lists of names. Only white space splits words."""
    predicted_words, gold_words = (" ".join(names).lower().split() for names in (predicted, gold))
    longest = [0] * (len(gold_words) + 1)
    for word in predicted_words:
        before = longest.copy()
        for at, other in enumerate(gold_words):
            longest[at + 1] = before[at] + 1 if word == other else max(longest[at], before[at + 1])
    return 2 * longest[-1] / (len(predicted_words) + len(gold_words))


def shares_stem(predicted: str, gold: str) -> bool:
    """Whether one of a name's first three words starts like a word of the gold name's last dotted part."""
    predicted_words, gold_words = (
        re.findall(r"([^\W_]{3,4})[^\W_]*", name.lower()) for name in (predicted, gold.rpartition(".")[2])
    )
    return not set(predicted_words[:3]).isdisjoint(gold_words)
