"""HALTON's greedy expansion: down from the root, while a child's mentions are more like the cluster's."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from ontograft.arrays import Floats, State, group_means, group_sums, unit
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.place._descent import descend
from ontograft.stages.services import Services

MARGIN = 1e-4


class Method(Struct, frozen=True):
    similarity: Literal["pairs", "depth-scaled", "prototype"] = "pairs"

    def fit(self, known: Known, services: Services) -> State:
        return {}

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]:
        return [descend(known, scores, scores, MARGIN) for scores in self.scores(known, clusters)]

    def scores(self, known: Known, clusters: Sequence[Batch]) -> Floats:
        """A row for each cluster, and a column for each type."""
        if self.similarity == "prototype":
            return unit(np.stack([cluster.vectors.mean(axis=0) for cluster in clusters])) @ _nodes(known, True).T
        # The mean cosine over all pairs of mentions is the product of the two means of unit vectors.
        scores: Floats = np.stack([unit(cluster.vectors).mean(axis=0) for cluster in clusters]) @ _nodes(known, False).T
        if self.similarity == "depth-scaled":
            scores = scores / np.sqrt([1 + len(known.ontology.path(id)) for id in known.types])
        return scores


def _nodes(known: Known, prototypes: bool) -> Floats:
    """For each type, the mean of all unit vectors below it. A prototype is the direction of its children's plain mean.

    A leaf without mentions has its name as its only one.
    """
    tree, numbers = known.ontology, {id: number for number, id in enumerate(known.types)}
    vectors, labels = known.examples.vectors, known.labels
    if bare := [number for id, number in numbers.items() if not tree.children(id) and not known.counts[number]]:
        vectors, labels = np.concatenate([vectors, known.described[bare]]), np.concatenate([labels, bare])
    sizes = np.bincount(labels, minlength=len(numbers))
    if prototypes:
        sums, sizes = group_means(vectors, labels, len(numbers)), sizes.clip(max=1)
    else:
        sums = group_sums(unit(vectors), labels, len(numbers))
    for id in reversed(list(tree.descend())):
        if (parent := tree[id].parent) is not None:
            share = sizes[numbers[id]] if prototypes else 1
            sums[numbers[parent]] += sums[numbers[id]] / share
            sizes[numbers[parent]] += sizes[numbers[id]] // share
    return unit(sums) if prototypes else sums / sizes[:, None]
