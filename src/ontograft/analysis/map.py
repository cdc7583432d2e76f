"""Lays a sample of the pile out in the plane."""

import numpy as np

from ontograft.arrays import Floats, Ints, softmax
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import PILE

MOST_POINTS, MOST_LANDMARKS = 2000, 300
SHARPNESS = 25
SCATTER = 0.035


def layout(snapshot: Snapshot) -> tuple[Ints, Floats]:
    """Mentions' rows, and their places from 0 to 1.

    Only the largest groups go through t-SNE, which is slow. A mention lies among those that it is most like.
    """
    groups = np.flatnonzero((snapshot.kinds == PILE) & (snapshot.sizes > 0))
    positions = snapshot.positions(groups)
    positions = positions[:: 1 + len(positions) // MOST_POINTS]
    if not len(positions):
        return positions, np.empty((0, 2))
    landmarks = snapshot.typed.directions[groups[np.argsort(-snapshot.sizes[groups], kind="stable")[:MOST_LANDMARKS]]]
    vectors = snapshot.vectors(positions)
    shares = softmax(SHARPNESS * vectors @ landmarks.T)
    # What sets a mention apart from its landmarks spreads their mentions out, so that each can be seen.
    offsets = (vectors - shares @ landmarks) @ np.random.default_rng(0).normal(size=(vectors.shape[1], 2))
    places = shares @ _to_square(_embedded(landmarks)) + SCATTER * offsets
    return snapshot.index.row[positions], _to_square(places)


def _embedded(points: Floats) -> Floats:
    if len(points) < 5:
        turns = 2 * np.pi * np.arange(len(points)) / len(points)
        return np.stack([np.cos(turns), np.sin(turns)], axis=1)
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        tsne = TSNE(perplexity=min(15, (len(points) - 1) / 3), max_iter=350, init="random", random_state=0)
        places: Floats = tsne.fit_transform(points)
    return places


def _to_square(places: Floats) -> Floats:
    reach = np.ptp(places, axis=0)
    scaled: Floats = np.where(reach > 0, (places - places.min(axis=0)) / reach.clip(1e-9), 0.5)
    return scaled
