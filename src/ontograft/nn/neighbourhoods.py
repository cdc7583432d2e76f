"""Which mentions count as alike while a clusterer trains: the space they are compared in, and their neighbours."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ontograft.arrays import Floats, Ints, group_means
from ontograft.nn.device import array, tensor
from ontograft.nn.losses import EPSILON

# Added to each direction's variance, as a share of the mean variance. Few labels leave most directions unmeasured.
SHRINKAGE = 0.2
KEPT_DIRECTIONS = 128
# The papers take 15 neighbours where a new type has some 200 mentions, and 2 or 3 where it has some 50.
MENTIONS_PER_NEIGHBOUR = 14
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 2, 15


class Whitening(nn.Module):
    """Damps the directions in which mentions of one known type differ, such as tense and topic.

    Of what is left it keeps the pool's principal directions. Its outputs all have one length, at which their entries
    are about as large as BERT's.
    """

    mean: Tensor
    matrix: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("matrix", torch.eye(width))

    @torch.no_grad()
    def fit(self, vectors: Tensor, labels: Ints) -> None:
        """The first rows are those that `labels` belong to, and the rest are the pool."""
        labelled, pool = vectors.tensor_split([len(labels)])
        offsets = labelled - tensor(group_means(array(labelled), labels, labels.max(initial=0) + 1)[labels])
        variances, directions = torch.linalg.eigh(offsets.T @ offsets)
        damping = (variances / variances.mean().clamp(min=EPSILON) + SHRINKAGE).rsqrt()
        # Both steps keep BERT's axes, so that what was learnt on one epoch's outputs holds for the next's.
        damp = directions * damping @ directions.T
        self.mean.copy_(pool.mean(dim=0))
        damped = functional.normalize((pool - self.mean) @ damp)
        principal = torch.linalg.eigh(damped.T @ damped)[1][:, -KEPT_DIRECTIONS:]
        self.matrix.copy_(damp @ principal @ principal.T)

    def forward(self, vectors: Tensor) -> Tensor:
        scaled: Tensor = functional.normalize((vectors - self.mean) @ self.matrix) * len(self.mean) ** 0.5
        return scaled


def neighbour_count(pooled: int, new_types: int) -> int:
    return int(np.clip(round(pooled / new_types / MENTIONS_PER_NEIGHBOUR), FEWEST_NEIGHBOURS, MOST_NEIGHBOURS))


def nearest(vectors: Floats, count: int) -> Ints:
    """For each row, the `count` rows with the largest inner product. A set with fewer repeats them."""
    neighbours = np.empty((len(vectors), count), np.int64)
    for first in range(0, len(vectors), 1024):
        best = torch.from_numpy(vectors[first : first + 1024] @ vectors.T).topk(min(count, len(vectors))).indices
        neighbours[first : first + 1024] = best.numpy()[:, np.arange(count) % best.shape[1]]
    return neighbours


def agreement(clusters: Ints, neighbours: Ints) -> float:
    """How often a row and its neighbours share a cluster: 0 by chance or with one cluster for all, and 1 at most."""
    chance = np.square(np.bincount(clusters) / len(clusters)).sum()
    return float(((clusters[neighbours] == clusters[:, None]).mean() - chance) / (1 - chance)) if chance < 1 else 0.0
