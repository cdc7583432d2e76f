"""Array types and the few operations that every stage needs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontograft._util.workers import Threads

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

State = dict[str, NDArray[Any]]
"""What a stage has learnt, as named numeric arrays. It is saved as safetensors."""

# Up to so many, a matrix product sums groups faster than sorting does.
MOST_GROUPS_FOR_PRODUCT = 150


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
    sums = np.zeros((count, vectors.shape[1]), vectors.dtype)
    if count <= MOST_GROUPS_FOR_PRODUCT:
        for first in range(0, len(groups), 4096):
            members = np.arange(count)[:, None] == groups[first : first + 4096]
            sums += members.astype(vectors.dtype) @ vectors[first : first + 4096]
    elif len(groups):
        order = np.argsort(groups, kind="stable")
        present, starts = np.unique(groups[order], return_index=True)
        sums[present] = np.add.reduceat(vectors[order], starts)
    return sums


def group_means(vectors: Floats, groups: Ints, count: int) -> Floats:
    """The mean row of each group from 0 to `count - 1`, and zeros for an empty group."""
    sizes = np.maximum(np.bincount(groups, minlength=count), 1).astype(vectors.dtype)
    return group_sums(vectors, groups, count) / sizes[:, None]


def principal_axes(vectors: Floats, weights: Floats, count: int) -> Floats:
    """As columns, the `count` directions in which the weighted vectors reach furthest from the origin."""
    axes: Floats = np.linalg.eigh((vectors * weights[:, None]).T @ vectors)[1][:, : -count - 1 : -1]
    return axes.astype(np.float32)


def thinned(positions: Ints, most: int) -> Ints:
    """Every so many of the positions, so that at most `most` are left."""
    return positions[:: 1 + len(positions) // most]


def sigmoid(values: Floats) -> Floats:
    squashed: Floats = (1 + np.tanh(values / 2)) / 2
    return squashed


def by_blocks(function: Callable[[Floats], Floats], vectors: Floats, rows: int = 1000) -> Floats:
    """Apply a function of rows to a block at a time, so that its large intermediate results stay small."""
    blocks = np.array_split(vectors, 1 + len(vectors) // rows)
    return np.concatenate(list(Threads().map(function, blocks) if len(blocks) > 4 else map(function, blocks)))
