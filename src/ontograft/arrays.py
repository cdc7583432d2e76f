"""Array types and the few operations that every stage needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

State = dict[str, NDArray[Any]]
"""What a stage has learnt, as named numeric arrays. It is saved as safetensors."""


def unit(vectors: Floats) -> Floats:
    """Scale rows to length 1. A row of zeros stays as it is."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def group_sums(vectors: Floats, groups: Ints, count: int) -> Floats:
    """The sum of the rows of each group from 0 to `count - 1`."""
    from scipy.sparse import csr_array

    rows = np.arange(len(groups))
    members = csr_array((np.ones(len(rows), vectors.dtype), (groups, rows)), shape=(count, len(rows)))
    return np.asarray(members @ vectors)


def group_means(vectors: Floats, groups: Ints, count: int) -> Floats:
    """The mean row of each group from 0 to `count - 1`, and zeros for an empty group."""
    sizes = np.maximum(np.bincount(groups, minlength=count), 1).astype(vectors.dtype)
    return group_sums(vectors, groups, count) / sizes[:, None]
