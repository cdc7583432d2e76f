"""Records are new where too few labelled records lie among them to account for their number.

Each label accounts for as many of the pile's records as lie beside the labels of its type. So the labels need be no
fair sample of the types, and the pile may lack the known types altogether.
"""

from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct
from scipy.special import xlogy

from ontograft.arrays import Bools, Floats, Ints, State, unit
from ontograft.model.recipe import Unit
from ontograft.stages import _neighbours
from ontograft.stages.data import Batch, Known, Sorting
from ontograft.stages.services import Services
from ontograft.stages.sort import _by_name

MOST_LABELLED, MOST_OF_PILE = 4000, 6000
SPREADING_STEPS, PASSES = 3, 2
# A type's rate starts from the median, which counts as so many neighbours. A new type beside it inflates its rate.
RATE_PRIOR, MOST_OVER_MEDIAN = 10, 1.5
# The pile has about one independent chance of a gap in the labels for every so many records.
RECORDS_A_CHANCE = 25
# Few labels prove nothing, so no more evidence is asked of a region than a type of the usual size could give.
SURPRISE_PER_LABEL = 0.1
LABELS_A_TYPE_FOR_HALF = 2.5

Share = Annotated[float, Meta(gt=0, le=1)]


class Method(Struct, frozen=True):
    """A record may be new if labels account for under `record_share` of those around it.

    It is new if it also lies in a region where they account for under `region_share`, and that is unlikely by chance.
    """

    units: ClassVar[tuple[Unit, ...]] = ("record",)

    record_share: Share = 0.73
    region_share: Share = 0.63

    def fit(self, known: Known, pile: Batch, services: Services) -> State:
        rng, types = np.random.default_rng(services.seed), _by_name.candidates(known, pile)
        pile, new = _neighbours.sample(pile, MOST_OF_PILE, rng), len(known.types)
        labels = np.full(len(pile), new)
        if len(pile) and len(types):
            projection = _neighbours.type_space(known, pile.vectors)
            points = unit(pile.vectors @ projection)
            averaging = _neighbours.averaging(points)
            if len(known.examples):
                examples = Known(known.ontology, _neighbours.sample(known.examples, MOST_LABELLED, rng), known.embed)
                scores = points @ unit(known.centres[known.counts > 0] @ projection).T
                nearest = np.flatnonzero(known.counts)[(scores + averaging @ scores).argmax(axis=1)]
                labels = np.where(self._new_records(examples, pile, projection, rng), new, nearest)
            if not known.counts[types].all():
                named = _by_name.match(known, types, pile, averaging)
                labels = np.where(
                    (labels == new) & (named != _by_name.NO_TYPE) & (known.counts[named] == 0), named, labels
                )
        return {"points": pile.vectors.astype(np.float16), "labels": labels, "new": np.array(new)}

    def apply(self, state: State, batch: Batch, services: Services) -> Sorting:
        shares = np.zeros((len(batch), state["new"].item() + 1), np.float32)
        if len(state["points"]):
            shares = _neighbours.vote(batch.vectors, state["points"], state["labels"], shares.shape[1])
        known_shares = shares[:, :-1].sum(axis=1).clip(0, 1)
        return Sorting(shares[:, :-1].argmax(axis=1), known_shares, known_shares > 0.5)

    def _new_records(self, known: Known, pile: Batch, projection: Floats, rng: np.random.Generator) -> Bools:
        vectors = np.concatenate([known.examples.vectors, pile.vectors])
        points, first = unit(vectors @ projection), len(known.examples)
        averaging = _neighbours.averaging(points)
        # Whitening draws the labels together, so the rates are measured without it.
        beside_labels = _neighbours.neighbours(vectors, first)
        points, is_new = points[first:], np.zeros(len(pile), bool)
        # New records beside the labels inflate the rates. The second pass leaves out those that the first has found.
        for _ in range(PASSES):
            in_pile = np.append(np.zeros(first, bool), ~is_new)[beside_labels].sum(axis=1)
            rates, usual_rate = _rates(known.labels, in_pile, (beside_labels < first).sum(axis=1))
            masses = np.zeros((len(vectors), 2), np.float32)
            masses[:first, 0], masses[first:, 1] = rates[known.labels], 1
            for _ in range(SPREADING_STEPS):
                masses = averaging @ masses
            shares = masses[first:, 0] / masses[first:, 1].clip(1e-6)
            rows, regions = self._regions(known, points, shares, projection, rng)
            is_new[:] = False
            is_new[rows] = _significant(regions, shares[rows], usual_rate, len(pile), known)[regions]
            if not is_new.any():
                break
        return is_new

    def _regions(
        self, known: Known, points: Floats, shares: Floats, projection: Floats, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """The rows that lack labels, and the region of each."""
        # With few labels, many records of known types happen to have none nearby.
        trust = len(known.examples) / (len(known.examples) + LABELS_A_TYPE_FOR_HALF * (known.counts > 0).sum())
        if len(rows := np.flatnonzero(shares < self.record_share * trust)):
            pieces = _neighbours.pieces(points[rows], rng)
            kept = (np.bincount(pieces, shares[rows]) / np.bincount(pieces) < self.region_share * trust)[pieces]
            if kept.any():
                return rows[kept], _neighbours.joined(points[rows[kept]], pieces[kept], known, projection)
        return rows[:0], rows[:0]


def _rates(labels: Ints, in_pile: Ints, in_labels: Ints) -> tuple[Floats, float]:
    """The pile's records for each label of each type, and the median of that, from each label's neighbours."""
    pile, labelled = np.bincount(labels, in_pile), np.bincount(labels, in_labels)

    def shrunk(rate: float) -> Floats:
        rates: Floats = (pile + RATE_PRIOR * rate) / (labelled + RATE_PRIOR)
        return rates

    overall = (pile.sum() + 1) / (labelled.sum() + 1)
    median = float(np.quantile(shrunk(overall), 0.5, weights=np.sqrt(np.bincount(labels)), method="inverted_cdf"))
    return np.minimum(shrunk(median), MOST_OVER_MEDIAN * median), median


def _significant(regions: Ints, shares: Floats, rate: float, pile_size: int, known: Known) -> Bools:
    """The regions whose lack of labels is no accident, by a Poisson test and a step-up rule for many tests."""
    sizes = np.bincount(regions)
    seen = np.bincount(regions, shares) / sizes
    surprise = sizes / rate * (1 - seen + xlogy(seen, seen))
    ranked = np.sort(surprise)[::-1]
    needed = np.log(pile_size / RECORDS_A_CHANCE / np.arange(1, len(ranked) + 1)).clip(1)
    needed = np.minimum(needed, SURPRISE_PER_LABEL * known.counts[known.counts > 0].mean())
    significant: Bools = surprise >= ranked[ranked >= needed].min(initial=np.inf)
    return significant
