"""Array types and the few operations that every stage needs."""

from collections.abc import Callable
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


def principal_axes(vectors: Floats, weights: Floats, count: int) -> Floats:
    """As columns, the `count` directions in which the weighted vectors reach furthest from the origin."""
    axes: Floats = np.linalg.eigh((vectors * weights[:, None]).T @ vectors)[1][:, : -count - 1 : -1]
    return axes.astype(np.float32)


def sigmoid(values: Floats) -> Floats:
    squashed: Floats = (1 + np.tanh(values / 2)) / 2
    return squashed


def by_blocks(function: Callable[[Floats], Floats], vectors: Floats, rows: int = 1000) -> Floats:
    """Apply a function of rows to a block at a time, so that its large intermediate results stay small."""
    return np.concatenate([function(block) for block in np.array_split(vectors, 1 + len(vectors) // rows)])
