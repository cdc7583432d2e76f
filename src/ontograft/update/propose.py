"""Makes proposals of clusters of groups, in a project that has a history."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ontograft.arrays import Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import PILE
from ontograft.model.state import Draft
from ontograft.stages.data import Batch, Known
from ontograft.stages.drafts import drafts_of, unique_names
from ontograft.stages.pipeline import Pipeline, sorted_tree
from ontograft.update.sampling import sample

# A cluster this similar to a rejected type is that type. So is one that is mostly made of its words.
LIKE_REJECTED = 0.6
MOST_FOR_NAMING, EXAMPLES_OF_NEW_TYPE = 1000, 30


def rejected_twin(snapshot: Snapshot, groups: Ints) -> str | None:
    """The type, rejected or retired without a replacement, that these groups would bring back."""
    curation = snapshot.curation
    sizes = snapshot.sizes[groups]
    centroid = snapshot.centroid(groups)
    dropped = np.flatnonzero((curation.owners != curation.types) & (snapshot.sizes > 0))
    best, twin = 0.0, None
    for code in np.unique(curation.owners[dropped]):
        words = {snapshot.groups[group].family for group in dropped[curation.owners[dropped] == code]}
        share = sizes[[snapshot.groups[group].family in words for group in groups]].sum() / sizes.sum()
        likeness = float(snapshot.centres[code] @ centroid)
        if (likeness >= LIKE_REJECTED or share >= 0.5) and likeness + share > best:
            best, twin = likeness + share, curation.ids[code]
    return twin


def propose(snapshot: Snapshot, pipeline: Pipeline, clusters: Sequence[Ints]) -> tuple[list[Draft], list[str]]:
    """The drafts, and each cluster's id. No new parent is proposed, since one may have been rejected before."""
    if not clusters:
        return [], []
    batches = []
    for groups in clusters:
        positions = snapshot.positions(groups)
        rows, weights = sample(snapshot.index.group[positions], MOST_FOR_NAMING)
        batches.append(snapshot.batch(positions[rows], weights))
    findings = pipeline.describe(_known(snapshot, pipeline), batches, new_parents=False)
    ids = snapshot.new_ids(len(findings))
    # Undoing a decision may give an old name back to its type, so those are taken too.
    types = (*snapshot.trees[-1].values(), *snapshot.curation.tree.types.values())
    taken = [type_.name for type_ in types] + [draft.name for draft in snapshot.drafts]
    namings = unique_names([found.naming for found in findings], taken)
    findings = [found._replace(naming=naming) for found, naming in zip(findings, namings, strict=True)]
    return drafts_of(findings, ids, snapshot.facts.batches), ids


def _known(snapshot: Snapshot, pipeline: Pipeline) -> Known:
    """Today's whole tree. A new type has some of its mentions for examples."""
    curation = snapshot.curation
    is_new = np.array([id in snapshot.ontology and snapshot.ontology[id or ""].new for id in curation.ids])
    chosen = [snapshot.labelled_positions()]
    others = snapshot.positions(np.flatnonzero((snapshot.kinds == PILE) & is_new[curation.types]))
    codes = curation.types[snapshot.index.group[others]]
    for code in np.unique(codes):
        own = others[codes == code]
        chosen.append(own[:: 1 + len(own) // EXAMPLES_OF_NEW_TYPE])
    examples: Batch = snapshot.typed_batch(np.concatenate(chosen))
    embed = partial(pipeline.embed, own_space=snapshot.facts.model.own_space)
    return Known(sorted_tree(snapshot.ontology), examples, embed)
