"""The measures that stages use, as shares of 1. A table has a row for each cluster and a column for each type."""

from ontograft.arrays import Floats


def harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0


def best_matching(table: Floats) -> list[tuple[int, int]]:
    """The one-to-one pairs of row and column that cover the most mentions."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(-table)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def bcubed(table: Floats, type_sizes: Floats | None = None) -> float:
    """`type_sizes` also counts the mentions that are in no cluster. These earn nothing."""
    sizes = table.sum(axis=0) if type_sizes is None else type_sizes
    shares = table**2 / sizes.sum()
    precision = (shares / table.sum(axis=1, keepdims=True).clip(1)).sum()
    return harmonic(float(precision), float((shares / sizes.clip(1)).sum()))
