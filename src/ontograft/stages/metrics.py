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


def wilson(right: int, asked: int) -> tuple[float, float]:
    """The 95% Wilson interval of a share."""
    share, z = right / asked, 1.959964
    middle, reach = share + z**2 / (2 * asked), z * (share * (1 - share) / asked + z**2 / (4 * asked**2)) ** 0.5
    return max(0.0, (middle - reach) / (1 + z**2 / asked)), min(1.0, (middle + reach) / (1 + z**2 / asked))
