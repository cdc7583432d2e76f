"""Makes proposals of clusters, unless the curator has settled them already."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Ints, thinned, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import Tree
from ontograft.model.groups import PILE
from ontograft.stages.data import Batch, Known
from ontograft.stages.drafts import drafts_of, unique_names
from ontograft.stages.pipeline import Pipeline
from ontograft.update import sampling
from ontograft.update.codes import catch_alls

if TYPE_CHECKING:
    from ontograft.stages.rare import RareTypeFinder

MOST_FOR_NAMING, EXAMPLES_OF_NEW_TYPE = 1000, 30


def propose(
    snapshot: Snapshot,
    pipeline: Pipeline,
    clusters: Sequence[Batch],
    labelled: Batch | None = None,
    fewest: float = 0,
    new_parents: bool = False,
) -> tuple[Snapshot, list[str | None]]:
    """The snapshot with the new drafts, and each cluster's id. One of under `fewest` mentions may get none.

    `labelled` has examples that the project does not hold yet.
    """
    ids = [_settled_type(snapshot, cluster) for cluster in clusters]
    unsettled = [number for number, id in enumerate(ids) if id is None and clusters[number].size >= fewest]
    if not unsettled:
        return snapshot, ids
    examples = pipeline.keyed(_examples(snapshot))
    known = known_types(snapshot, pipeline, examples if labelled is None else Batch.join([examples, labelled]))
    findings = pipeline.describe(known, [clusters[number] for number in unsettled], new_parents)

    # Undoing a decision may give an old name back to its type, so those are taken too.
    types = (*snapshot.trees[-1].values(), *snapshot.curation.tree.types.values())
    taken = [type_.name for type_ in types] + [draft.name for draft in snapshot.drafts]
    namings = unique_names([finding.naming for finding in findings], taken)
    findings = [finding._replace(naming=naming) for finding, naming in zip(findings, namings, strict=True)]
    new_ids = snapshot.new_ids(len(findings))
    for number, id in zip(unsettled, new_ids, strict=False):
        ids[number] = id
    return snapshot.but(drafts=[*snapshot.drafts, *drafts_of(findings, new_ids, snapshot.facts.batches)]), ids


def propose_rare_types(snapshot: Snapshot, pipeline: Pipeline, earlier_sizes: Ints) -> Snapshot:
    """The fitted stages know nothing of these types, so their groups are held."""
    finder: RareTypeFinder = pipeline.method("rare")
    earlier_sizes = np.pad(earlier_sizes, (0, len(snapshot.groups) - len(earlier_sizes)))
    members, clusters = finder.apply(snapshot.typed, earlier_sizes, pipeline.services), []
    for positions in map(snapshot.positions, members):
        rows, weights = sampling.sample(snapshot.index.group[positions], MOST_FOR_NAMING)
        clusters.append(pipeline.keyed(snapshot.batch(positions[rows], weights)))
    after, ids = propose(snapshot, pipeline, clusters)
    groups = snapshot.groups.copy()
    for numbers, id in zip(members, ids, strict=True):
        for number in numbers.tolist():
            groups.put(number, replace(groups[number], origin=id, held=True))
    return after.but(groups=groups)


def known_types(snapshot: Snapshot, pipeline: Pipeline, examples: Batch, without: Collection[str] = ()) -> Known:
    """Today's tree for the stages. A catch-all is no type to them, unless it has examples or types below it."""
    ontology, run, tree = snapshot.ontology, snapshot.run, Tree(snapshot.ontology)
    vague = {group.reopened for group in snapshot.groups.records}
    if run.recipe.unit == "record":
        vague |= catch_alls(snapshot.trees[0], run.catch_all)
    vague -= {mention.type for mention in examples.mentions}
    for id in ontology:
        if id in without or (id in vague and not ontology.children(id)):
            tree.end(id, "void", None)
    return pipeline.known(tree.ontology({}, None), examples)


def _settled_type(snapshot: Snapshot, cluster: Batch) -> str | None:
    """The type whose decided or rejected mentions the cluster is very like, or shares most of its keys with."""
    groups = snapshot.typed
    dropped = (groups.types > 0) & ~groups.in_use[groups.types]
    settled = (dropped | ((groups.kinds == PILE) & ~groups.free & (groups.types > 0))) & (groups.sizes > 0)
    if not settled.any():
        return None
    similarities = unit(groups.summed(settled)) @ unit(cluster.counts @ unit(cluster.vectors))
    best, best_score = None, 0.0
    for code in np.unique(groups.types[settled]).tolist():
        keys = {groups.keys[group] for group in np.flatnonzero(settled & (groups.types == code))}
        share = cluster.counts[[key in keys for key in cluster.keys]].sum() / cluster.counts.sum()
        is_same = similarities[code] >= snapshot.similarities.same_type or share >= 0.5
        if is_same and similarities[code] + share > best_score:
            best, best_score = snapshot.curation.ids[code], similarities[code] + share
    return best


def _examples(snapshot: Snapshot) -> Batch:
    """The labelled mentions, and some of each new type's."""
    curation = snapshot.curation
    is_new = np.array([id in snapshot.ontology and snapshot.ontology[id or ""].new for id in curation.ids])
    chosen = [sampling.examples(snapshot, snapshot.labelled_positions())]
    of_new_types = snapshot.positions(np.flatnonzero((snapshot.kinds == PILE) & is_new[curation.types]))
    codes = curation.types[snapshot.index.group[of_new_types]]
    for code in np.unique(codes):
        positions = of_new_types[codes == code]
        chosen.append(thinned(positions, EXAMPLES_OF_NEW_TYPE))
    return snapshot.typed_batch(np.concatenate(chosen))
