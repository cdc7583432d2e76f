"""Sets up the training of a clusterer."""

import numpy as np

from ontograft.arrays import unit
from ontograft.encoders.passages import Layout
from ontograft.nn.parts import Task
from ontograft.stages._bert import corpus
from ontograft.stages.cluster.kmeans import estimate_count
from ontograft.stages.data import Batch, Known
from ontograft.stages.services import Services


def cluster_count(pool: Batch, count: int | None, services: Services) -> int:
    if count is None:
        count = estimate_count(unit(pool.vectors), services.seed)
        services.note(f"This method must be told the number of new types. Without --new-types, {count} is a guess.")
    return count


def task(known: Known, pool: Batch, count: int | None, layout: Layout, services: Services) -> Task:
    texts = corpus([*known.examples.mentions, *pool.mentions], layout, services)
    labels = np.unique(known.labels, return_inverse=True)[1]
    return Task(texts, labels, cluster_count(pool, count, services), services.seed)
