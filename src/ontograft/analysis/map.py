"""Lays a sample of the pile out in the plane."""

import numpy as np

from ontograft.arrays import Floats, Ints, softmax
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import PILE

MOST_POINTS, MOST_LANDMARKS = 2000, 300
SHARPNESS = 25
SCATTER = 0.035
PERPLEXITY, EXAGGERATION, EARLY_STEPS, STEPS = 15, 4, 100, 350


def layout(snapshot: Snapshot) -> tuple[Ints, Floats]:
    """Mentions' rows, and their places from 0 to 1.

    Only the largest groups go through t-SNE. A mention lies among those that it is most like.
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
    """Exact t-SNE of unit vectors. For so few, that is done long before scikit-learn's would be imported."""
    if len(points) < 5:
        turns = 2 * np.pi * np.arange(len(points)) / len(points)
        return np.stack([np.cos(turns), np.sin(turns)], axis=1)
    affinities = _affinities(points)
    places = 1e-4 * np.random.default_rng(0).standard_normal((len(points), 2), np.float32)
    velocity = np.zeros_like(places)
    for step in range(STEPS):
        exaggeration, momentum = (EXAGGERATION, 0.5) if step < EARLY_STEPS else (1, 0.8)
        squares = (places**2).sum(axis=1)
        closeness = 1 / (1 + squares + squares[:, None] - 2 * places @ places.T)
        np.fill_diagonal(closeness, 0)
        pulls = (exaggeration * affinities - closeness / closeness.sum()) * closeness
        gradient = pulls.sum(axis=1, keepdims=True) * places - pulls @ places
        velocity = momentum * velocity - len(points) / exaggeration * gradient
        places += velocity
    return places


def _affinities(points: Floats) -> Floats:
    """How likely each pair is to be neighbours. Bisection finds the sharpness that gives each point the perplexity."""
    similarities = points @ points.T - 100 * np.eye(len(points), dtype=np.float32)
    wanted_entropy = np.log(min(PERPLEXITY, (len(points) - 1) / 3))
    log_sharpness = np.full((len(points), 1), 3, np.float32)
    for halving in range(12):
        shares = softmax(np.exp(log_sharpness) * similarities)
        entropy = -(shares * np.log(shares + 1e-12)).sum(axis=1, keepdims=True)
        log_sharpness += np.sign(entropy - wanted_entropy) * 2 / 2**halving
    affinities: Floats = (shares + shares.T) / (2 * len(points))
    return affinities


def _to_square(places: Floats) -> Floats:
    extent = np.ptp(places, axis=0)
    scaled: Floats = np.where(extent > 0, (places - places.min(axis=0)) / extent.clip(1e-9), 0.5)
    return scaled
