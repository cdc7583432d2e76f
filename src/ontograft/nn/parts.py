"""Small pieces that several of the trained methods share."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor, nn

from ontograft.arrays import Ints
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import array, mixed_precision, tensor
from ontograft.nn.losses import EPSILON
from ontograft.nn.training import batches

PAIR_MARGIN = 2.0
K_MEANS_STARTS = 10
# A head's first logit for a centre is this times the squared distance to it, in mean squared lengths.
FIRST_SHARPNESS = 15


@dataclass(frozen=True)
class Task:
    """What a clusterer learns from. The corpus holds the labelled mentions, and after them the pool.

    `labels` number the known types that have mentions from 0, and `count` is the number of new types.
    """

    corpus: Corpus
    labels: Ints
    count: int
    seed: int

    @property
    def labelled(self) -> int:
        return len(self.labels)

    @property
    def pooled(self) -> int:
        return len(self.corpus) - len(self.labels)

    @property
    def types(self) -> int:
        """At least 1, so that every network has the same parts."""
        return int(self.labels.max(initial=0)) + 1

    @property
    def identity(self) -> object:
        return self.corpus.identity, self.labels, self.count

    def batches(self, size: int, rng: Generator) -> Iterator[tuple[Ints, Ints]]:
        """Rows of the corpus without end: a labelled batch and a pool batch. The smaller set repeats sooner."""
        for labelled, pool in zip(batches(self.labelled, size, rng), batches(self.pooled, size, rng), strict=True):
            yield labelled, pool + self.labelled


class Head(nn.Sequential):
    """Layers that multiply in the working precision and answer in float32."""

    def forward(self, vectors: Tensor) -> Tensor:
        with mixed_precision():
            outputs: Tensor = super().forward(vectors)  # type: ignore[no-untyped-call]
        return outputs.float()


def perceptron(*widths: int, activation: Callable[[], nn.Module] = nn.ReLU) -> Head:
    """Linear layers of these widths, with the activation between them."""
    return Head(*[layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), activation())][:-1])


def k_means(vectors: Tensor, count: int, starts: int, seed: int) -> tuple[Tensor, Tensor]:
    """The centres, and each vector's centre."""
    # Fewer distinct vectors than centres leave clusters empty, which the pipeline reports.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = KMeans(count, n_init=starts, random_state=seed).fit(array(vectors))
    return tensor(fitted.cluster_centers_), tensor(fitted.labels_).long()


def start_at_centres(layer: nn.Module, centres: Tensor, inputs: Tensor) -> None:
    """From a random start, a head needs more steps to catch up with k-means than a small pool gives it."""
    scale = FIRST_SHARPNESS / max(float(inputs.square().sum(dim=1).mean()), EPSILON)
    layer.load_state_dict({"weight": 2 * scale * centres, "bias": -scale * centres.square().sum(dim=1)})
