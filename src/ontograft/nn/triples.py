"""Draws the anchors, positives and negatives of HALTON's path margin."""

import numpy as np
from numpy.random import Generator

from ontograft.arrays import Ints


def triples(labels: Ints, anchors: Ints, rng: Generator) -> tuple[Ints, Ints]:
    """For each anchor, a uniform draw from the other rows of its type, and one from the rows of other types.

    The only mention of a type is its own positive.
    """
    by_type, sizes = labels.argsort(kind="stable"), np.bincount(labels)
    size, start = sizes[labels[anchors]], (sizes.cumsum() - sizes)[labels[anchors]]
    ahead = 1 + rng.integers(np.maximum(size - 1, 1))
    positives = start + (by_type.argsort()[anchors] - start + ahead) % size
    negatives = (start + size + rng.integers(len(labels) - size)) % len(labels)
    return by_type[positives], by_type[negatives]


def triples_by_pair(labels: Ints, rng: Generator) -> tuple[Ints, Ints, Ints]:
    """An anchor, a positive and a negative row for each pair of types in `labels`. Either may be the anchor's."""
    types = rng.permutation(np.unique(labels))
    if len(types) < 2:
        return (np.empty(0, np.int64),) * 3
    anchors, negatives = (
        np.array([rng.choice(np.flatnonzero(labels == type_)) for type_ in types[side]])
        for side in np.triu_indices(len(types), 1)
    )
    return anchors, triples(labels, anchors, rng)[0], negatives
