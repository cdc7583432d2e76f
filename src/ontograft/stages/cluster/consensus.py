"""The grouping of groups on which many k-means runs agree. What belongs to no group is left over."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ontograft.arrays import Bools, Floats, Ints, State, by_blocks, group_sums, principal_axes, unit
from ontograft.stages import _questions
from ontograft.stages.cluster._ensemble import consensus
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.grouping import Grouping, group_mentions
from ontograft.stages.services import Services

MOST_GROUPS = 3000
DIMENSIONS = 72
LEAST_SHARE_KEPT = 0.5

Share = Annotated[float, Meta(ge=0, le=1)]


class Method(Struct, frozen=True):
    """`cohesion` is the mean similarity to its cluster that a group needs, and `belonging` a mention's least score.

    A score blends the similarity to a cluster's nearest group, by `nearest_share`, with that to its centre.
    """

    runs: Annotated[int, Meta(ge=1)] = 32
    spreading: Annotated[float, Meta(ge=0)] = 2.5
    whitening: Annotated[float, Meta(ge=0, lt=1)] = 0.3
    cohesion: Share = 0.2
    belonging: Share = 0.38
    nearest_share: Share = 0.4

    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        grouping = group_mentions(pool, services.similarities.same_group)
        labelled = group_mentions(known.examples, services.similarities.same_group, known.labels)
        kept = grouping.largest(max(MOST_GROUPS, count or 0))
        means, sizes = unit(grouping.means[kept]), grouping.sizes[kept]
        wanted = count or _estimate(means, sizes, labelled, known, pool.taken_from or pool.size)

        weights = (sizes**0.75).astype(np.float32)
        # What all of a pool shares is taken out, unless the pool is so narrow that this is its meaning.
        centre = weights @ means / weights.sum() * np.float32(np.clip((wanted - 2) / 8, 0, 1))
        metric = _metric(labelled, labelled.labels(known.labels), self.whitening)
        axes = metric @ principal_axes(unit((means - centre) @ metric), weights, DIMENSIONS)
        points = unit((means - centre) @ axes)
        labels = consensus(points, sizes, int(np.clip(wanted, 1, len(kept))), self.runs, self.spreading, services.seed)
        if count is None and services.llm is not None:
            of_mentions = np.full(len(grouping), -1)
            of_mentions[kept] = labels
            clusters = [pool.take(np.flatnonzero(of_mentions[grouping.of] == label)) for label in np.unique(labels)]
            labels = _questions.merge(services.llm, known, clusters)[labels]

        # Only a count that was asked for obliges every cluster to stay.
        members = self._members(means, sizes, labels, LEAST_SHARE_KEPT if count is None else 0)
        order = np.flatnonzero(members)[np.argsort(labels[members], kind="stable")]
        _, starts, labels = np.unique(labels[order], return_index=True, return_inverse=True)
        return {
            "centre": centre,
            "axes": axes,
            "centres": unit(group_sums(points[order] * weights[order, None], labels, len(starts))),
            "members": means[order],
            "starts": starts,
            # With no type found, the one cluster serves only a run that must type every mention.
            "needed": np.array(self.belonging if wanted else np.inf),
        }

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        def score(vectors: Floats) -> Floats:
            nearest = np.maximum.reduceat(vectors @ state["members"].T, state["starts"], axis=1)
            central = unit((vectors - state["centre"]) @ state["axes"]) @ state["centres"].T
            blended: Floats = self.nearest_share * nearest + (1 - self.nearest_share) * central
            return blended

        scores = by_blocks(score, unit(batch.vectors)).clip(0, 1)
        return Membership(scores, scores.max(axis=1) >= state["needed"])

    def _members(self, means: Floats, sizes: Ints, labels: Ints, least_share: float) -> Bools:
        """The groups that are like the other mentions of their cluster. A mixed cluster has few, and is left over."""
        totals = np.bincount(labels, sizes)
        sums = group_sums(means * sizes[:, None], labels, len(totals))
        likeness = ((means * sums[labels]).sum(axis=1) - 1) / (totals[labels] - 1).clip(1)
        best = np.full(len(totals), -np.inf)
        np.maximum.at(best, labels, likeness)
        alike = likeness >= np.minimum(self.cohesion, best[labels])
        kept = np.bincount(labels, sizes * alike)
        members: Bools = alike & (kept >= np.minimum(least_share * totals, kept.max()))[labels]
        return members


def _estimate(means: Floats, sizes: Ints, labelled: Grouping, known: Known, pile_size: int) -> int:
    from ontograft.stages.cluster._count import count_types, cut_for

    return count_types(means, sizes, cut_for(labelled, labelled.labels(known.labels)), pile_size)


def _metric(labelled: Grouping, types: Ints, strength: float) -> Floats:
    """A linear map that plays down the directions in which groups of one known type differ."""
    means, weights = unit(labelled.means), np.sqrt(labelled.sizes, dtype=np.float32)
    totals = np.bincount(types, weights)
    offsets = means - group_sums(means * weights[:, None], types, len(totals))[types] / totals[types, None]
    scatter = (offsets * weights[:, None]).T @ offsets
    values, axes = np.linalg.eigh(scatter * len(scatter) / max(np.trace(scatter), 1e-3))
    share = strength * len(means) / (len(means) + 50)
    metric: Floats = (axes / np.sqrt(share * values + 1 - share)).astype(np.float32)
    return metric
