"""Fits the sorter and the clusterer again on a pile that has grown, and matches what they find to the old ids."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Bools, Floats, Ints, unit
from ontograft.cells import LABELLED, NAME, PILE
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import Tree
from ontograft.growth.proposing import propose, rejected_twin
from ontograft.growth.sampling import MOST_FITTED, sample
from ontograft.metrics import best_matching
from ontograft.pipeline import Pipeline, Verdict, sorted_tree
from ontograft.records import Model
from ontograft.stages.data import Known
from ontograft.stages.usages import fewest_mentions

# A cluster takes over a type's id if they share this much of the smaller of the two.
SAME_TYPE = 0.3
# An unmatched cluster this similar to a type that the curator has settled is that type.
LIKE_SETTLED = 0.75


def regroup(snapshot: Snapshot, pipeline: Pipeline) -> Snapshot:
    """Only undecided mentions move. Every type keeps its id, its name, and at least the core of its mentions."""
    curation, known = snapshot.curation, _known(snapshot, pipeline)
    pile = snapshot.positions(np.flatnonzero(snapshot.kinds == PILE))
    rows, weights = sample(snapshot.census.cell[pile], MOST_FITTED)
    verdict = pipeline.fit(known, snapshot.batch(pile[rows], weights), None)
    clusters = 0 if verdict.membership is None else verdict.membership.scores.shape[1]
    labels = np.full(len(snapshot.cells), -1)
    for number, vote in _votes(pipeline, verdict, clusters, len(known.types), snapshot.census.cell[pile[rows]]):
        labels[number] = vote

    ids = _matched(snapshot, labels, clusters)
    by_label = [*ids, *known.types, None]
    movable = curation.free & (labels >= 0) & ~_cores(snapshot, labels, by_label)
    groups = {}
    for cluster in [cluster for cluster, id in enumerate(ids) if id is None]:
        cells = np.flatnonzero(movable & (labels == cluster))
        if len(cells):
            ids[cluster] = rejected_twin(snapshot, cells) or _settled_twin(snapshot, cells)
            if ids[cluster] is None and snapshot.sizes[cells].sum() >= fewest_mentions(len(pile)):
                groups[cluster] = cells
    order = sorted(groups, key=lambda cluster: -snapshot.sizes[groups[cluster]].sum())
    drafts, made = propose(snapshot, pipeline, [groups[cluster] for cluster in order])
    for cluster, id in zip(order, made, strict=True):
        ids[cluster] = id

    by_label = [*ids, *known.types, None]
    for number in np.flatnonzero(labels >= 0).tolist():
        cell, said, owner = snapshot.cells[number], by_label[labels[number]], curation.ids[curation.owners[number]]
        if movable[number] and (said is not None or (labels[number] >= clusters and not pipeline.run.all_new)):
            same = said is not None and curation.owner(said) == owner and said not in made
            changed = replace(cell, origin=cell.origin if same else said, held=False)
        else:
            changed = replace(cell, held=owner is not None and curation.owner(said) != owner)
        if changed != cell:
            snapshot.cells.put(number, changed)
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


def _votes(pipeline: Pipeline, verdict: Verdict, clusters: int, types: int, cells: Ints) -> list[list[int]]:
    """Each cell with each verdict on its sample, the commonest last. Clusters, known types and none count up."""
    votes = np.full(len(cells), clusters + types)
    for cluster, rows in pipeline.members(verdict).items():
        votes[rows] = cluster
    if verdict.sorting is not None:
        votes = np.where(verdict.sorting.is_known, clusters + verdict.sorting.types, votes)
    pairs, tallies = np.unique(np.stack([cells, votes], axis=1), axis=0, return_counts=True)
    ranked: list[list[int]] = pairs[np.argsort(tallies, kind="stable")].tolist()
    return ranked


def _matched(snapshot: Snapshot, labels: Ints, clusters: int) -> list[str | None]:
    """The id that each cluster carries on, if any."""
    curation = snapshot.curation
    cells = np.flatnonzero((labels >= 0) & (labels < clusters))

    def overlap(weights: Floats) -> Floats:
        table = np.zeros((clusters, len(curation.ids)))
        np.add.at(table, (labels[cells], curation.owners[cells]), weights[cells])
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
    """The cells that stay with a new type which nothing now stands for: its commonest word's, and any held before."""
    curation = snapshot.curation
    stays = np.zeros(len(labels), bool)
    for id in curation.drafts:
        cells = snapshot.cells_of(id)
        leaving = (curation.free[cell] and labels[cell] >= 0 and by_label[labels[cell]] != id for cell in cells)
        if curation.tree.in_use(id) and len(cells) and all(leaving):
            word = snapshot.cells[cells[snapshot.sizes[cells].argmax()]].family
            stays[cells] = [snapshot.cells[cell].held or snapshot.cells[cell].family == word for cell in cells]
    return stays


def _settled_twin(snapshot: Snapshot, cells: Ints) -> str | None:
    curation = snapshot.curation
    likeness = unit(snapshot.summed(~curation.free & (snapshot.kinds == PILE))) @ snapshot.gist(cells)
    return curation.ids[int(likeness.argmax())] if likeness.max() >= LIKE_SETTLED else None
