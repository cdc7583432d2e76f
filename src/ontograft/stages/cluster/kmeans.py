"""Plain k-means on the mentions' vectors."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans

from ontograft.arrays import Floats, State, softmax, unit
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    starts: Annotated[int, Meta(ge=1)] = 5

    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        vectors = unit(pool.vectors)
        count = min(count or estimate_count(vectors, services.seed), len(np.unique(vectors, axis=0)))
        return {"centres": KMeans(count, n_init=self.starts, random_state=services.seed).fit(vectors).cluster_centers_}

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        return Membership(softmax(-5 * cdist(unit(batch.vectors), state["centres"], "sqeuclidean")))


def estimate_count(vectors: Floats, seed: int) -> int:
    """How many types a sample of the vectors holds, by an average-linkage cut. For methods that must be told."""
    if len(vectors) < 3:
        return 1
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[:2000]]
    sample = unit(sample - sample.mean(axis=0))
    groups = fcluster(linkage(pdist(sample, "sqeuclidean") / 2, "average"), 0.7, "distance")
    return max(1, int((np.bincount(groups) >= max(2, len(sample) / 300)).sum()))
