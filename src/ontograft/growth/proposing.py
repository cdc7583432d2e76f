"""Makes proposals of groups of cells, in a project that has a history."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ontograft.arrays import Ints
from ontograft.cells import PILE
from ontograft.curation.snapshot import Snapshot
from ontograft.growth.sampling import sample
from ontograft.pipeline import Pipeline, sorted_tree
from ontograft.proposals import drafts_of, unique_names
from ontograft.records import Draft
from ontograft.stages.data import Batch, Known

# A group this similar to a rejected type is that type. So is one that is mostly made of its words.
LIKE_REJECTED = 0.6
MOST_FOR_NAMING, EXAMPLES_OF_NEW_TYPE = 1000, 30


def rejected_twin(snapshot: Snapshot, cells: Ints) -> str | None:
    """The type, rejected or retired without a replacement, that these cells would bring back."""
    curation = snapshot.curation
    sizes = snapshot.sizes[cells]
    gist = snapshot.gist(cells)
    dropped = np.flatnonzero((curation.owners != curation.types) & (snapshot.sizes > 0))
    best, twin = 0.0, None
    for code in np.unique(curation.owners[dropped]):
        words = {snapshot.cells[cell].family for cell in dropped[curation.owners[dropped] == code]}
        share = sizes[[snapshot.cells[cell].family in words for cell in cells]].sum() / sizes.sum()
        likeness = float(snapshot.centres[code] @ gist)
        if (likeness >= LIKE_REJECTED or share >= 0.5) and likeness + share > best:
            best, twin = likeness + share, curation.ids[code]
    return twin


def propose(snapshot: Snapshot, pipeline: Pipeline, groups: Sequence[Ints]) -> tuple[list[Draft], list[str]]:
    """The drafts, and each group's id. No new parent is proposed, since one may have been rejected before."""
    if not groups:
        return [], []
    clusters = []
    for cells in groups:
        positions = snapshot.positions(cells)
        rows, weights = sample(snapshot.census.cell[positions], MOST_FOR_NAMING)
        clusters.append(snapshot.batch(positions[rows], weights))
    findings = pipeline.describe(_known(snapshot, pipeline), clusters, new_parents=False)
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
    codes = curation.types[snapshot.census.cell[others]]
    for code in np.unique(codes):
        own = others[codes == code]
        chosen.append(own[:: 1 + len(own) // EXAMPLES_OF_NEW_TYPE])
    examples: Batch = snapshot.typed_batch(np.concatenate(chosen))
    embed = partial(pipeline.embed, own_space=snapshot.facts.model.own_space)
    return Known(sorted_tree(snapshot.ontology), examples, embed)
