"""Many weighted k-means runs on varied views of the same points, and the partition on which they agree."""

import numpy as np

from ontograft.arrays import Floats, Ints, group_sums, unit

NEIGHBOURS = 7
MOST_STEPS = 15
TRIALS = 6


def consensus(points: Floats, sizes: Ints, count: int, runs: int, spreading: float, seed: int) -> Ints:
    """Each point's cluster, from 0 to `count - 1`. The columns of `points` go by falling importance.

    The runs differ in how many columns they use, in how much more a frequent group weighs, and in how far each point
    is drawn to its neighbours. No one choice suits all corpora.
    """
    rng = np.random.default_rng(seed)
    pull = _neighbourhood(points)
    together = np.zeros((len(points), len(points)), np.float32)
    for run in range(runs):
        # Multiples of irrational numbers cover the three ranges evenly, whatever the seed.
        width, power, pull_share = (run * np.sqrt([2, 3, 5])) % 1
        view = unit((points + spreading * pull_share * pull)[:, : round(points.shape[1] * (1 - width / 2))])
        labels = spherical_kmeans(
            view.astype(np.float32), (sizes ** (0.65 + 0.4 * power)).astype(np.float32), count, rng
        )
        together += labels[:, None] == labels
    return _ward(together / runs, sizes**0.9, count)


def _neighbourhood(points: Floats) -> Floats:
    """For each point, the mean of its nearest neighbours, the nearer ones counting for more."""
    similarities = points @ points.T
    np.fill_diagonal(similarities, 0)
    nearest = np.argpartition(-similarities, min(NEIGHBOURS, len(points) - 1), axis=1)[:, :NEIGHBOURS]
    weights = np.take_along_axis(similarities, nearest, axis=1).clip(0) ** 2
    pull: Floats = (points[nearest] * weights[..., None]).sum(axis=1) / NEIGHBOURS
    return pull


def spherical_kmeans(points: Floats, weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Weighted k-means on the sphere, from a greedy k-means++ start."""
    distances, chosen = np.full(len(points), 2, np.float32), []
    for _ in range(count):
        shares = np.cumsum(weights * distances, dtype=np.float64)
        trials = np.searchsorted(shares, rng.random(TRIALS) * shares[-1])
        outcomes = np.minimum(distances, 1 - points[trials] @ points.T).clip(0)
        best = (outcomes @ weights).argmin()
        distances = outcomes[best]
        chosen.append(trials[best])
    labels: Ints = (points @ points[chosen].T).argmax(axis=1)
    weighted = points * weights[:, None]
    for _ in range(MOST_STEPS):
        before, labels = labels, (points @ unit(group_sums(weighted, labels, count)).T).argmax(axis=1)
        if (labels == before).all():
            break
    return labels


def _ward(together: Floats, weights: Floats, count: int) -> Ints:
    """Ward's joining of weighted points, by the Lance-Williams update. Each cluster remembers its best partner."""
    weights = weights.astype(np.float32)
    costs = (1 - together) / (1 / weights[:, None] + 1 / weights)
    np.fill_diagonal(costs, np.inf)
    labels, partners, least = np.arange(len(costs)), costs.argmin(axis=1), costs.min(axis=1)
    for _ in range(len(costs) - count):
        one = least.argmin()
        other = partners[one]
        joined = (weights[one] + weights) * costs[one] + (weights[other] + weights) * costs[other]
        joined = (joined - weights * least[one]) / (weights[one] + weights[other] + weights)
        costs[one], costs[:, one], costs[:, other] = joined, joined, np.inf
        weights[one] += weights[other]
        labels[labels == other], least[other], partners[other] = one, np.inf, -1
        stale = np.flatnonzero((partners == one) | (partners == other))
        partners[stale] = costs[stale].argmin(axis=1)
        least[stale] = costs[stale, partners[stale]]
    return np.unique(labels, return_inverse=True)[1]
