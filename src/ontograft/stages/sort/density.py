"""A mention is known where labelled mentions are about as dense as the pile around it leads one to expect.

Nearness alone lets a known type swallow a frequent new one beside it. But if a word were of a known type, and the
pile has it fifty times, some labelled mention would have it too. With few labels nothing is expected, and nearness
decides. With next to none, the groups that match a type's description stand in for its labels.
"""

from collections import Counter
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ontograft.arrays import Bools, Floats, Ints, State, by_blocks, sigmoid, unit
from ontograft.stages.data import Batch, Known, Sorting
from ontograft.stages.grouping import Grouping, group_mentions
from ontograft.stages.services import Services
from ontograft.stages.sort._matching import match

# The similarity at which nearness says "as likely as not" rises with a type's labels, which leave fewer gaps.
# It also rises with the size of a large tree, some name of which is near to anything by chance.
NEAR_PER_LOG_RIVAL = 0.06
UNCROWDED_TYPES = 40
RATE_PRIOR = 20
ENOUGH_LABELS = 4
MOST_PILE_GROUPS = 6000
MOST_SIMILARITIES = 4_000_000  # held at a time, however large the tree


class Method(Struct, frozen=True):
    """A group counts e times less for each `kernel_width` of distance. Nearness counts as `nearness_weight` labels."""

    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.45
    kernel_width: Annotated[float, Meta(gt=0)] = 0.1
    nearness_weight: Annotated[float, Meta(gt=0)] = 0.7
    nearness_softness: Annotated[float, Meta(gt=0)] = 0.15

    def fit(self, known: Known, pile: Batch, services: Services) -> State:
        similarities = services.similarities
        labelled = group_mentions(known.examples, similarities.same_group, known.labels)
        unlabelled = group_mentions(pile, similarities.same_group)
        types, counts = np.flatnonzero(_assignable(known)), known.counts.astype(float)
        rates = _labelling_rates(labelled, known, unlabelled)
        unlabelled = unlabelled.take(unlabelled.largest(MOST_PILE_GROUPS))
        # Every type has its name as one more group, so none is without one.
        owners = np.concatenate([labelled.labels(known.labels), types])
        means = np.concatenate([labelled.means, unit(known.described[types])])
        sizes = np.concatenate([labelled.sizes, np.ones(len(types))])
        # Where most types have labels, having none is a sign that a type does not occur.
        if len(pile) and np.median(counts[types]) < ENOUGH_LABELS:
            matched, chances = match(known, types, labelled, unlabelled, pile, services)
            lacking = (1 - counts / ENOUGH_LABELS).clip(0)
            rows = np.flatnonzero((chances >= self.threshold) & (lacking[matched] > 0))
            weights = (chances * unlabelled.sizes * lacking[matched])[rows]
            owners, means = np.append(owners, matched[rows]), np.concatenate([means, unlabelled.means[rows]])
            sizes, rates = np.append(sizes, weights), rates + lacking
            counts += np.bincount(matched[rows], weights, len(counts))
        order, crowding = np.argsort(owners, kind="stable"), max(1, len(types) / UNCROWDED_TYPES)
        near = similarities.near_name + NEAR_PER_LOG_RIVAL * np.log((1 + counts[types]) * crowding)
        return {
            "types": types,
            "starts": np.searchsorted(owners[order], types),
            "means": means[order],
            "sizes": sizes[order].astype(np.float32),
            "near": near.astype(np.float32),
            "rates": rates[types].astype(np.float32),
            "pile_means": unlabelled.means,
            "pile_sizes": unlabelled.sizes.astype(np.float32),
        }

    def apply(self, state: State, batch: Batch, services: Services) -> Sorting:
        rows = int(np.clip(MOST_SIMILARITIES // len(state["means"]), 1, 1000))
        best, scores = by_blocks(lambda block: self._judge(state, unit(block)), batch.vectors, rows).T
        return Sorting(state["types"][best.astype(np.intp)], scores, scores >= self.threshold)

    def _judge(self, state: State, vectors: Floats) -> Floats:
        """For each vector: the position of its likeliest type, and the share of mentions like it that are known."""
        similarities = vectors @ state["means"].T
        seen = np.add.reduceat(self._closeness(similarities) * state["sizes"], state["starts"], axis=1)
        lengths = np.linalg.norm(state["means"], axis=1).clip(1e-9)
        nearest = np.maximum.reduceat(similarities / lengths, state["starts"], axis=1)
        support = seen + self.nearness_weight * sigmoid((nearest - state["near"]) / self.nearness_softness)
        around = self._closeness(vectors @ state["pile_means"].T) @ state["pile_sizes"]
        expected = self.nearness_weight + around[:, None] * state["rates"]
        rows, best = np.arange(len(vectors)), (support / expected).argmax(axis=1)
        # A word that the labels divide between two known types is known all the same.
        others = (seen / expected).sum(axis=1) - (seen / expected)[rows, best]
        return np.stack([best, np.minimum((support / expected)[rows, best] + others, 1)], axis=1)

    def _closeness(self, similarities: Floats) -> Floats:
        closeness: Floats = np.exp((similarities - 1) / self.kernel_width)
        return closeness


def _assignable(known: Known) -> Bools:
    """A type without examples, above types that have them, only groups those: it takes no mention itself."""
    labelled = [id for id, count in zip(known.types, known.counts, strict=True) if count]
    grouping = {above for id in labelled for above in known.ontology.path(id)}
    assignable: Bools = (known.counts > 0) | (known.usable & [id not in grouping for id in known.types])
    return assignable


def _labelling_rates(labelled: Grouping, known: Known, pile: Grouping) -> Floats:
    """For each type, its labelled mentions for each one in the pile.

    A labelled mention's word turns up in other labelled mentions and in the pile in just that proportion.
    """
    in_labels, in_pile = _key_sizes(labelled), _key_sizes(pile)
    types: Ints = labelled.labels(known.labels)
    repeats, matches = (
        np.bincount(types, labelled.sizes * np.array(counts, float), len(known.types))
        for counts in ([in_labels[key] - 1 for key in labelled.keys], [in_pile[key] for key in labelled.keys])
    )
    if not matches.any():
        return np.zeros(len(known.types))
    # Each type starts from the median rate of those that the pile has, lowered if it has fewer labels than most.
    median = np.quantile(repeats / (matches + 1), 0.5, weights=np.sqrt(matches), method="inverted_cdf")
    usual = median * np.minimum(1, known.counts / np.median(known.counts[known.counts > 0]))
    rates: Floats = (repeats + RATE_PRIOR * usual) / (matches + RATE_PRIOR)
    return rates


def _key_sizes(grouping: Grouping) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for key, size in zip(grouping.keys, grouping.sizes.tolist(), strict=True):
        sizes[key] += size
    return sizes
