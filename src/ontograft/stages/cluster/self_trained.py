"""The consensus of k-means runs, each corrected by a classifier that is trained on the run's other records."""

from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct
from scipy.linalg import inv

from ontograft.arrays import Floats, Ints, State, group_sums, principal_axes, unit
from ontograft.model.recipe import Unit
from ontograft.stages import _neighbours, _terms
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.grouping import fewest_mentions
from ontograft.stages.services import Services

MOST_RECORDS = 2500
# The runs alternate between so many of the pool's main axes, and ask for up to so many clusters too many.
VIEWS, MOST_EXTRA = (16, 24, 40), 3
CORRECTIONS = 4
VECTOR_WEIGHT = 0.5


class Method(Struct, frozen=True):
    """Without a number of types, a record is left over if its cosine to its cluster's others is under `belonging`."""

    units: ClassVar[tuple[Unit, ...]] = ("record",)

    runs: Annotated[int, Meta(ge=1)] = 24
    belonging: Annotated[float, Meta(ge=-1, le=1)] = 0.1

    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        rng, fewest = np.random.default_rng(services.seed), fewest_mentions(pool.taken_from or pool.size)
        records = _neighbours.sample(pool, max(MOST_RECORDS, count or 0), rng)
        fewest *= len(records) / pool.size
        projection = _neighbours.type_space(known, records.vectors)
        points = unit(records.vectors @ projection)
        if count is None:
            regions = _neighbours.joined(points, _neighbours.pieces(points, rng), known, projection)
        labels = self._consensus(records, points, count or max(1, (np.bincount(regions) >= fewest).sum()), rng)
        fits = np.ones(len(records), bool)
        if count is None:
            others = group_sums(points, labels, labels.max() + 1)[labels] - points
            fits = (points * unit(others)).sum(axis=1) >= self.belonging
            fits &= np.bincount(labels, fits)[labels] >= fewest
        # Label 0 is that of the records left over.
        numbered = np.zeros(len(records), np.intp)
        numbered[fits] = 1 + np.unique(labels[fits], return_inverse=True)[1]
        return {"points": records.vectors.astype(np.float16), "labels": numbered}

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        shares = _neighbours.vote(batch.vectors, state["points"], state["labels"], max(state["labels"].max(), 1) + 1)
        return Membership(shares[:, 1:].clip(0, 1), shares.argmax(axis=1) > 0)

    def _consensus(self, records: Batch, points: Floats, count: int, rng: np.random.Generator) -> Ints:
        if count in (1, len(points)):
            return np.arange(len(points)) % count
        held_out, centred = _leave_one_out(records), unit(points - points.mean(axis=0))
        centred = centred @ principal_axes(centred, np.ones(len(points), np.float32), max(VIEWS))
        size = len(points) / count
        views = [_neighbours.smoothed(_neighbours.smoothed(unit(centred[:, :width]), size), size) for width in VIEWS]
        scores = []
        for run in range(self.runs):
            wanted = min(count + run % (MOST_EXTRA + 1), len(points))
            labels = _corrected(_neighbours.best_kmeans(views[run % len(views)], wanted, 1, rng), held_out)
            scores.append(held_out @ _one_hot(labels))
        profiles: Floats = np.hstack(scores)
        profiles = unit(profiles - profiles.mean(axis=0))
        return _corrected(_neighbours.best_kmeans(profiles, count, 6, rng), held_out)


def _leave_one_out(records: Batch) -> Floats:
    """The matrix that gives each record the prediction of a ridge regression on the other records' targets."""
    texts = [mention.text for mention in records.mentions]
    terms, vectors = _terms.tfidf(_terms.fit_vocabulary(texts), texts), records.vectors.astype(np.float32)
    kernel = (terms @ terms.T).toarray() + VECTOR_WEIGHT * vectors @ vectors.T
    kernel[np.diag_indices(len(kernel))] += 1
    inverse: Floats = inv(kernel, overwrite_a=True)
    inverse /= -inverse.diagonal().copy()[:, None]
    np.fill_diagonal(inverse, 0)
    return inverse


def _corrected(labels: Ints, held_out: Floats) -> Ints:
    """Move each record to the cluster that the others predict for it, as long as no cluster loses half."""
    sizes = np.bincount(labels)
    for _ in range(CORRECTIONS):
        moved = (held_out @ _one_hot(labels)).argmax(axis=1)
        shrunk = np.bincount(moved, minlength=len(sizes)) < sizes / 2
        labels = np.where(shrunk[labels], labels, moved)
    return np.unique(labels, return_inverse=True)[1]


def _one_hot(labels: Ints) -> Floats:
    rows: Floats = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    return rows
