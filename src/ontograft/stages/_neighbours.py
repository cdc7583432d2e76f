"""Nearest neighbours of records, in a space that plays down how records of one type differ."""

import numpy as np
from scipy import sparse

from ontograft.arrays import Floats, Ints, by_blocks, group_means, group_sums, principal_axes, softmax, unit
from ontograft.stages.cluster._ensemble import spherical_kmeans
from ontograft.stages.data import Batch, Known

NEIGHBOURS, SIZE_OVER_NEIGHBOURS, PULL = 10, 4, 1.5
DIMENSIONS = 64
# The share of the whitening that is applied, and the number of labels at which half of that is.
WHITENING, LABELS_FOR_HALF = 0.6, 100
VOTE_SOFTNESS = 0.05

RECORDS_A_PIECE, MOST_PIECES = 20, 150
# Pieces are joined down to this share of the usual cosine between a known type and the one nearest to it.
SHARE_OF_SIBLING_COSINE, USUAL_SIBLING_COSINE = 0.55, 0.5
FEWEST_LABELS, TYPES_FOR_HALF = 10, 5


def sample(batch: Batch, most: int, rng: np.random.Generator) -> Batch:
    """At most so many records, which stand evenly for what the batch stands for."""
    if len(batch) <= most:
        return batch
    return batch.take(np.sort(np.argsort(rng.exponential(size=len(batch)) / batch.counts)[:most]))


def type_space(known: Known, others: Floats) -> Floats:
    """A projection that whitens by the covariance within the known types, and keeps the main axes.

    Within a type, records differ in such things as the place and the outcome. New types' records differ in those too.
    """
    examples = known.examples.vectors.reshape(-1, others.shape[1])
    offsets = examples - group_means(examples, known.labels, len(known.types))[known.labels]
    scatter = offsets.T @ offsets
    values, axes = np.linalg.eigh(scatter * len(scatter) / max(np.trace(scatter), 1e-3))
    share = WHITENING * len(examples) / (len(examples) + LABELS_FOR_HALF)
    whitening = (axes / np.sqrt(share * values + 1 - share)).astype(np.float32)
    points = unit(np.concatenate([examples, others]) @ whitening)
    projection: Floats = whitening @ principal_axes(points, np.ones(len(points), np.float32), DIMENSIONS)
    return projection


def nearest(vectors: Floats, points: Floats, count: int) -> Ints:
    """For each vector, the rows of the nearest `count` points, or of all if there are fewer."""
    count = min(count, len(points))
    rows = by_blocks(lambda block: np.argpartition(-block @ points.T, count - 1)[:, :count].astype(float), vectors, 500)
    return rows.astype(np.intp)


def neighbours(points: Floats, first: int | None = None, count: int = NEIGHBOURS) -> Ints:
    """For each point, or the `first` so many, the nearest other points."""
    rows = nearest(points[:first], points, count + 1)
    # Among many copies a point may not find itself, and then loses its last neighbour.
    return np.take_along_axis(rows, np.argsort(rows == np.arange(len(rows))[:, None], kind="stable"), axis=1)[:, :-1]


def averaging(points: Floats) -> sparse.csr_array:
    """The matrix that averages over each point's neighbours, and over the points whose neighbour it is."""
    rows = neighbours(points) if len(points) > 1 else np.zeros((len(points), 1), np.intp)
    starts = np.arange(len(points) + 1) * rows.shape[1]
    links = sparse.csr_array((np.ones(rows.size, np.float32), rows.ravel(), starts), (len(points),) * 2)
    links = links + links.T
    return sparse.csr_array(links * (1 / links.sum(axis=1))[:, None])


def smoothed(points: Floats, cluster_size: float) -> Floats:
    """Each point drawn towards its neighbours, of which it has fewer where clusters are small."""
    count = min(NEIGHBOURS, int(cluster_size / SIZE_OVER_NEIGHBOURS), len(points) - 1)
    return unit(points + np.float32(PULL) * points[neighbours(points, count=count)].mean(axis=1)) if count else points


def vote(vectors: Floats, points: Floats, labels: Ints, count: int) -> Floats:
    """For each vector, the share of each label among the nearest points. A point outvotes all others on itself."""
    points = points.astype(np.float32)
    rows, shares = nearest(vectors, points, NEIGHBOURS), np.zeros((len(vectors), count), np.float32)
    similarities = np.stack([(vectors * points[column]).sum(axis=1) for column in rows.T], axis=1)
    weights = softmax(similarities / VOTE_SOFTNESS + 10 * (similarities > 0.999))
    np.add.at(shares, (np.arange(len(vectors))[:, None], labels[rows]), weights)
    return shares


def best_kmeans(points: Floats, count: int, starts: int, rng: np.random.Generator) -> Ints:
    """The tightest of several runs. Clusters are numbered without gaps."""
    runs = [spherical_kmeans(points, np.ones(len(points), np.float32), count, rng) for _ in range(starts)]
    best = max(runs, key=lambda labels: np.linalg.norm(group_sums(points, labels, count), axis=1).sum())
    return np.unique(best, return_inverse=True)[1]


def pieces(points: Floats, rng: np.random.Generator) -> Ints:
    """Clusters that are too small to mix types much."""
    size = min(RECORDS_A_PIECE, max(3, len(points) ** 0.5))
    return best_kmeans(smoothed(points, 2 * size), int(np.clip(len(points) // size, 1, MOST_PIECES)), 2, rng)


def joined(points: Floats, labels: Ints, known: Known, projection: Floats) -> Ints:
    """Join the two clusters with the nearest centroids, until all are as far apart as types are in this tree."""
    labels = np.unique(labels, return_inverse=True)[1]
    sums, least = group_sums(points, labels, labels.max() + 1), _joining_cosine(known, projection)
    while True:
        cosines = np.triu(unit(sums) @ unit(sums).T, 1)
        one, other = divmod(int(cosines.argmax()), len(sums))
        if cosines[one, other] < least:
            return np.unique(labels, return_inverse=True)[1]
        sums[one] += sums[other]
        sums[other], labels[labels == other] = 0, one


def _joining_cosine(known: Known, projection: Floats) -> float:
    enough = known.counts >= FEWEST_LABELS
    measured, count = 0.0, 0
    if enough.sum() > 1:
        centres = unit(group_sums(unit(known.examples.vectors @ projection), known.labels, len(known.types))[enough])
        measured, count = float(np.median((centres @ centres.T - np.eye(len(centres))).max(axis=1))), len(centres)
    usual = (count * measured + TYPES_FOR_HALF * USUAL_SIBLING_COSINE) / (count + TYPES_FOR_HALF)
    return SHARE_OF_SIBLING_COSINE * usual
