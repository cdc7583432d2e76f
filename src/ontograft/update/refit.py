"""Fits the sorter and the clusterer again on a pile that has grown, and matches what they find to the old ids."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Bools, Floats, Ints, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import Tree
from ontograft.model.groups import LABELLED, NAME, PILE
from ontograft.model.state import Model
from ontograft.stages.data import Known
from ontograft.stages.grouping import fewest_mentions
from ontograft.stages.metrics import best_matching
from ontograft.stages.pipeline import Pipeline, Prediction, sorted_tree
from ontograft.update.propose import propose, rejected_twin
from ontograft.update.sampling import MOST_FITTED, sample

# A cluster takes over a type's id if they share this much of the smaller of the two.
SAME_TYPE = 0.3
# An unmatched cluster this similar to a type that the curator has settled is that type.
LIKE_SETTLED = 0.75


def regroup(snapshot: Snapshot, pipeline: Pipeline) -> Snapshot:
    """Only undecided mentions move. Every type keeps its id, its name, and at least the core of its mentions."""
    curation, known = snapshot.curation, _known(snapshot, pipeline)
    pile = snapshot.positions(np.flatnonzero(snapshot.kinds == PILE))
    rows, weights = sample(snapshot.index.group[pile], MOST_FITTED)
    prediction = pipeline.fit(known, snapshot.batch(pile[rows], weights), None)
    clusters = 0 if prediction.membership is None else prediction.membership.scores.shape[1]
    labels = np.full(len(snapshot.groups), -1)
    for number, vote in _votes(pipeline, prediction, clusters, len(known.types), snapshot.index.group[pile[rows]]):
        labels[number] = vote

    ids = _matched(snapshot, labels, clusters)
    by_label = [*ids, *known.types, None]
    movable = curation.free & (labels >= 0) & ~_cores(snapshot, labels, by_label)
    clusters = {}
    for cluster in [cluster for cluster, id in enumerate(ids) if id is None]:
        groups = np.flatnonzero(movable & (labels == cluster))
        if len(groups):
            ids[cluster] = rejected_twin(snapshot, groups) or _settled_twin(snapshot, groups)
            if ids[cluster] is None and snapshot.sizes[groups].sum() >= fewest_mentions(len(pile)):
                clusters[cluster] = groups
    order = sorted(clusters, key=lambda cluster: -snapshot.sizes[clusters[cluster]].sum())
    drafts, made = propose(snapshot, pipeline, [clusters[cluster] for cluster in order])
    for cluster, id in zip(order, made, strict=True):
        ids[cluster] = id

    by_label = [*ids, *known.types, None]
    for number in np.flatnonzero(labels >= 0).tolist():
        group, said, owner = snapshot.groups[number], by_label[labels[number]], curation.ids[curation.owners[number]]
        if movable[number] and (said is not None or (labels[number] >= clusters and not pipeline.run.all_new)):
            same = said is not None and curation.owner(said) == owner and said not in made
            changed = replace(group, origin=group.origin if same else said, held=False)
        else:
            changed = replace(group, held=owner is not None and curation.owner(said) != owner)
        if changed != group:
            snapshot.groups.put(number, changed)
    model = Model(tuple(known.types), tuple(ids), len(pile))
    return snapshot.but(drafts=[*snapshot.drafts, *drafts], facts=replace(snapshot.facts, model=model))


def _known(snapshot: Snapshot, pipeline: Pipeline) -> Known:
    """The given types in use, and those new ones that have labels, or that the curator made from a name."""
    curation = snapshot.curation
    described = {curation.ids[code] for code in curation.types[np.isin(snapshot.kinds, [LABELLED, NAME])]}
    tree = Tree(snapshot.ontology)
    for type_ in snapshot.ontology.values():
        if type_.new and type_.id not in described:
            tree.end(type_.id, "void", None)
    embed = partial(pipeline.embed, own_space=False)
    return Known(sorted_tree(tree.ontology({}, None)), snapshot.labelled(), embed)


def _votes(pipeline: Pipeline, prediction: Prediction, clusters: int, types: int, groups: Ints) -> list[list[int]]:
    """Each group with each verdict on its sample, the commonest last. Clusters, known types and none count up."""
    votes = np.full(len(groups), clusters + types)
    for cluster, rows in pipeline.members(prediction).items():
        votes[rows] = cluster
    if prediction.sorting is not None:
        votes = np.where(prediction.sorting.is_known, clusters + prediction.sorting.types, votes)
    pairs, tallies = np.unique(np.stack([groups, votes], axis=1), axis=0, return_counts=True)
    ranked: list[list[int]] = pairs[np.argsort(tallies, kind="stable")].tolist()
    return ranked


def _matched(snapshot: Snapshot, labels: Ints, clusters: int) -> list[str | None]:
    """The id that each cluster carries on, if any."""
    curation = snapshot.curation
    groups = np.flatnonzero((labels >= 0) & (labels < clusters))

    def overlap(weights: Floats) -> Floats:
        table = np.zeros((clusters, len(curation.ids)))
        np.add.at(table, (labels[groups], curation.owners[groups]), weights[groups])
        return table

    sizes = snapshot.sizes * (snapshot.kinds == PILE)
    shared, settled = overlap(sizes * 1.0), overlap(sizes * ~curation.free * 1.0)
    of_clusters, of_types = shared.sum(axis=1), np.bincount(curation.owners, sizes, len(curation.ids))
    found = [code for code, id in enumerate(curation.ids) if id in curation.drafts or id in curation.adopted]
    ids: list[str | None] = [None] * clusters
    for cluster, column in best_matching(shared[:, found]) if clusters and found else ():
        if shared[cluster, code := found[column]] >= SAME_TYPE * min(of_clusters[cluster], of_types[code]) > 0:
            ids[cluster] = curation.ids[code]
    for cluster, code in enumerate(settled.argmax(axis=1).tolist()):
        if settled[cluster, code] >= of_clusters[cluster] / 2 > 0 and code:
            ids[cluster] = curation.ids[code]
    return ids


def _cores(snapshot: Snapshot, labels: Ints, by_label: list[str | None]) -> Bools:
    """The groups that stay with a new type which nothing now stands for: its commonest word's, and any held before."""
    curation = snapshot.curation
    stays = np.zeros(len(labels), bool)
    for id in curation.drafts:
        groups = snapshot.groups_of(id)
        leaving = (curation.free[group] and labels[group] >= 0 and by_label[labels[group]] != id for group in groups)
        if curation.tree.in_use(id) and len(groups) and all(leaving):
            word = snapshot.groups[groups[snapshot.sizes[groups].argmax()]].family
            stays[groups] = [snapshot.groups[group].held or snapshot.groups[group].family == word for group in groups]
    return stays


def _settled_twin(snapshot: Snapshot, groups: Ints) -> str | None:
    curation = snapshot.curation
    likeness = unit(snapshot.summed(~curation.free & (snapshot.kinds == PILE))) @ snapshot.centroid(groups)
    return curation.ids[int(likeness.argmax())] if likeness.max() >= LIKE_SETTLED else None
