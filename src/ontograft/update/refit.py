"""Fits the stages on the pile and its arrivals, matches the clusters to the types there are, and proposes the rest."""

from dataclasses import dataclass
from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Bools, Ints
from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import LABELLED, NAME, PILE
from ontograft.model.state import Model
from ontograft.stages.data import NO_GUIDE, Batch, Known
from ontograft.stages.grouping import fewest_mentions
from ontograft.stages.metrics import best_matching
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.prediction import NO_LABEL, Prediction
from ontograft.update import sampling
from ontograft.update.arrivals import Arrivals
from ontograft.update.propose import known_types, propose

# A cluster takes over a type's id if they share this much of the smaller of the two.
SAME_TYPE_SHARE = 0.3
NOT_SAMPLED = -2
MOST_COMPARED = 50


@dataclass(frozen=True)
class _Sample:
    """The arrivals come first, and then the stored mentions, whose `groups` are given.

    For every row, `types` has its code before the refit and `origins` that before any decision. `settled` says that
    a decision holds it in its type.
    """

    batch: Batch
    groups: Ints
    types: Ints
    origins: Ints
    settled: Bools

    @property
    def stored(self) -> slice:
        return slice(len(self.batch) - len(self.groups), None)


def refit(
    snapshot: Snapshot, pipeline: Pipeline, arrivals: Arrivals, count: int | None, new_parents: bool
) -> tuple[Snapshot, Prediction | None]:
    """Only free groups move. Every type keeps its id, its name, and at least the core of its mentions.

    Where the stages saw the whole pile, their prediction is returned too. Its first rows are the arrivals.
    """
    labelled = arrivals.labelled
    if len(labelled) > sampling.MOST_EXAMPLES and not pipeline.trains:
        types = [mention.type or "" for mention in labelled.mentions]
        labelled = labelled.take(sampling.proportional(types, sampling.MOST_EXAMPLES))
    known, sample = _known(snapshot, pipeline, labelled), _sample(snapshot, pipeline, arrivals)
    prediction = pipeline.fit(known, sample.batch, count)
    labels, first_cluster = prediction.labels(len(known.types)), len(known.types)
    votes = _votes(sample.groups, labels[sample.stored], len(snapshot.groups))
    labels[sample.stored] = votes[sample.groups]

    ids: list[str | None] = [*known.types, *_matched(snapshot, sample, labels - first_cluster, prediction.clusters)]
    movable = snapshot.curation.free & (votes != NOT_SAMPLED) & ~_cores(snapshot, votes, [*ids, None])
    free_rows = ~sample.settled
    free_rows[sample.stored] = movable[sample.groups]
    members = {label: np.flatnonzero(free_rows & (labels == label)) for label, id in enumerate(ids) if id is None}
    sizes = {label: sample.batch.counts[rows].sum() for label, rows in members.items() if len(rows)}
    unmatched = sorted(sizes, key=lambda label: (-sizes[label], members[label][0]))
    if count and len(unmatched) < count:
        pipeline.services.note(f"Asked for {count} new types, but the mentions support only {len(unmatched)}.")

    clusters = [prediction.batch.take(members[label]) for label in unmatched]
    # In a pile that has been clustered before, a small remainder is a splinter of a type that stayed in place.
    fewest = fewest_mentions(sample.batch.size) if len(sample.groups) else 0
    after, cluster_ids = propose(snapshot, pipeline, clusters, pipeline.refined(labelled), fewest, new_parents)
    for label, id in zip(unmatched, cluster_ids, strict=True):
        ids[label] = id

    size = int(snapshot.tally(PILE).sum()) + len(arrivals.pile)
    model = Model(tuple(known.types), tuple(ids[first_cluster:]), size, pipeline.own_space)
    after = after.but(facts=replace(after.facts, model=model), groups=snapshot.groups.copy())
    curation = snapshot.curation
    for number in np.flatnonzero(votes != NOT_SAMPLED).tolist():
        group, current = snapshot.groups[number], curation.ids[curation.group_codes[number]]
        predicted = None if votes[number] == NO_LABEL else ids[votes[number]]
        agrees = predicted in curation.codes and curation.current_type(predicted) == current
        if movable[number] and pipeline.run.recipe.has("classify"):
            # Its mentions are typed again one by one.
            changed = replace(group, held=False)
        elif movable[number] and (predicted is not None or (votes[number] == NO_LABEL and not prediction.all_new)):
            changed = replace(group, origin=group.origin if predicted and agrees else predicted, held=False)
        else:
            changed = replace(group, held=current is not None and not agrees)
        if changed != group:
            after.groups.put(number, changed)
    return after, prediction if sample.batch.weights is None else None


def _known(snapshot: Snapshot, pipeline: Pipeline, labelled: Batch) -> Known:
    """The given types in use, and those new ones that have examples, or that the curator made from a name.

    A classifier learns from what the curator has decided or accepted as it does from labels.
    """
    curation = snapshot.curation
    trusted = np.isin(snapshot.kinds, [LABELLED, NAME]) | (~curation.free & pipeline.run.recipe.has("classify"))
    trusted &= (curation.types > 0) & ((snapshot.sizes > 0) | (snapshot.kinds == NAME))
    described = {curation.ids[code] for code in curation.types[trusted]} | {m.type for m in labelled.mentions}
    positions = sampling.examples(snapshot, snapshot.positions(np.flatnonzero(trusted)))
    examples = pipeline.keyed(snapshot.typed_batch(np.union1d(positions, _answered_words(snapshot, ~trusted))))
    undescribed = {id for id, type_ in snapshot.ontology.items() if type_.new and id not in described}
    return known_types(snapshot, pipeline, Batch.join([examples, labelled]), undescribed)


def _answered_words(snapshot: Snapshot, among: Bools) -> Ints:
    """A typical mention of each of these groups that the curator put into a given type which has no labels.

    Each counts as one label. More would say that the type's other words are rare, though nobody was asked about those.
    """
    curation = snapshot.curation
    is_given = np.array([id in snapshot.ontology and not snapshot.ontology[id or ""].new for id in curation.ids])
    lacks_labels = (is_given & (snapshot.tally(LABELLED) == 0))[curation.types]
    typical = []
    for group in np.flatnonzero(among & curation.decided & ~curation.by_rule & lacks_labels & (snapshot.sizes > 0)):
        positions = snapshot.positions([int(group)])[:MOST_COMPARED]
        typical.append(positions[(snapshot.vectors(positions) @ snapshot.groups.means[group]).argmax()])
    return np.array(typical, np.intp)


def _sample(snapshot: Snapshot, pipeline: Pipeline, arrivals: Arrivals) -> _Sample:
    """Stored mentions are sampled by their groups, and arrivals by their keys."""
    curation, positions = snapshot.curation, snapshot.positions(np.flatnonzero(snapshot.kinds == PILE))
    numbers: dict[str, int] = {}
    by_key = np.array([numbers.setdefault(key, len(numbers)) for key in arrivals.keys], np.intp)
    strata = np.concatenate([by_key, len(numbers) + snapshot.index.group[positions]])
    rows, weights = sampling.sample(strata, len(strata) if pipeline.trains else sampling.MOST_FITTED)
    is_arrival = rows < len(by_key)
    arriving, positions = arrivals.batch(rows[is_arrival].tolist()), positions[rows[~is_arrival] - len(by_key)]
    types: Ints = np.zeros(len(arriving), np.intp)
    origins, settled = types, np.zeros(len(arriving), bool)
    if len(arriving) and len(snapshot.groups):
        answers = Predictor(snapshot, pipeline).answer(pipeline.predict(arriving))
        guided = answers.guides != NO_GUIDE
        types = np.where(guided, curation.group_codes[answers.guides], curation.successors[answers.types])
        origins, settled = answers.types, guided & curation.decided[answers.guides]
    groups = snapshot.index.group[positions]
    batch = with_fields(Batch.join([arriving, pipeline.keyed(snapshot.batch(positions))]), weights=weights)
    types, origins = np.append(types, curation.group_codes[groups]), np.append(origins, snapshot.typed.origins[groups])
    return _Sample(batch, groups, types, origins, np.append(settled, ~curation.free[groups]))


def _votes(groups: Ints, labels: Ints, count: int) -> Ints:
    """The commonest label of each group's sampled mentions."""
    pairs, tallies = np.unique(np.stack([groups, labels], axis=1), axis=0, return_counts=True)
    votes = np.full(count, NOT_SAMPLED)
    for group, label in pairs[np.argsort(tallies, kind="stable")].tolist():
        votes[group] = label
    return votes


def _matched(snapshot: Snapshot, sample: _Sample, clusters: Ints, count: int) -> list[str | None]:
    """The id that each cluster carries on, if any. `clusters` is negative for a row that is in none."""
    curation, rows = snapshot.curation, np.flatnonzero(clusters >= 0)
    shared, settled = np.zeros((2, count, len(curation.ids)))
    np.add.at(shared, (clusters[rows], sample.types[rows]), sample.batch.counts[rows])
    np.add.at(settled, (clusters[rows], sample.types[rows]), (sample.batch.counts * sample.settled)[rows])
    cluster_sizes, type_sizes = shared.sum(axis=1), np.bincount(sample.types, sample.batch.counts, len(curation.ids))

    discovered = [code for code, id in enumerate(curation.ids) if id in curation.drafts or id in curation.adopted]
    codes = np.zeros(count, np.intp)
    for cluster, column in best_matching(shared[:, discovered]) if count and discovered else ():
        code = discovered[column]
        if shared[cluster, code] >= SAME_TYPE_SHARE * min(cluster_sizes[cluster], type_sizes[code]) > 0:
            codes[cluster] = code
    for cluster, code in enumerate(settled.argmax(axis=1).tolist()):
        if settled[cluster, code] >= cluster_sizes[cluster] / 2 > 0 and code:
            codes[cluster] = code
    # A cluster goes on standing for a type that was merged away, so that undoing the merge gives it back.
    for cluster in np.flatnonzero(codes).tolist():
        origins = sample.origins[(clusters == cluster) & (curation.successors[sample.origins] == codes[cluster])]
        codes[cluster] = np.bincount(origins).argmax() if len(origins) else codes[cluster]
    return [curation.ids[code] for code in codes]


def _cores(snapshot: Snapshot, votes: Ints, ids: list[str | None]) -> Bools:
    """The groups that stay with a new type which no cluster stands for: its commonest key's, and any held before."""
    curation, stays = snapshot.curation, np.zeros(len(votes), bool)
    for id in curation.drafts:
        groups = snapshot.groups_of(id)
        leaving = (
            curation.free[group] and votes[group] != NOT_SAMPLED and curation.current_type(ids[votes[group]]) != id
            for group in groups
        )
        if curation.tree.in_use(id) and len(groups) and all(leaving):
            key = snapshot.groups[groups[snapshot.sizes[groups].argmax()]].key
            stays[groups] = [snapshot.groups[group].held or snapshot.groups[group].key == key for group in groups]
    return stays
