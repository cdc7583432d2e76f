"""Finds types that are too small, or too recent, for the clusterer: among the cells that fit nowhere well."""

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Ints, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.growth.proposing import propose, rejected_twin
from ontograft.pipeline import Pipeline

# A cell fits its type badly below this similarity to the rest of it.
BADLY = 0.35
# A group is the cells at least this similar to a leading one. It must be less similar than APART to any type.
TOGETHER, APART = 0.55, 0.6
MOST_CELLS, MOST_SPROUTS = 4000, 20


def sprout(snapshot: Snapshot, pipeline: Pipeline, fewest: float) -> Snapshot:
    """Propose groups of at least `fewest` mentions. The stages know nothing of them, so their cells are held."""
    groups = _groups(snapshot, fewest)
    twins = [rejected_twin(snapshot, cells) for cells in groups]
    drafts, ids = propose(snapshot, pipeline, [own for own, twin in zip(groups, twins, strict=True) if twin is None])
    fresh = iter(ids)
    for cells, twin in zip(groups, twins, strict=True):
        id = twin or next(fresh)
        for cell in cells.tolist():
            snapshot.cells.put(cell, replace(snapshot.cells[cell], origin=id, held=True))
    return snapshot.but(drafts=[*snapshot.drafts, *drafts])


def _groups(snapshot: Snapshot, fewest: float) -> list[Ints]:
    owners = snapshot.curation.owners
    cells = np.flatnonzero(snapshot.curation.free)
    rest = snapshot.sums[owners[cells]] - snapshot.cells.means[cells] * snapshot.sizes[cells, None]
    fits = (snapshot.directions[cells] * unit(rest)).sum(axis=1)
    # A type is never left without its core.
    minor = 2 * snapshot.sizes[cells] < np.bincount(owners, snapshot.sizes)[owners[cells]]
    cells = cells[(owners[cells] == 0) | ((fits < BADLY) & minor & ~snapshot.cells.held()[cells])]
    cells = cells[np.argsort(-snapshot.sizes[cells], kind="stable")[:MOST_CELLS]]
    points, sizes = snapshot.directions[cells], snapshot.sizes[cells].astype(np.float32)
    near = points @ points.T >= TOGETHER
    centres = snapshot.centres[1:]
    found: list[tuple[float, int, Ints]] = []
    open_ = np.ones(len(cells), bool)
    for leader in np.argsort(-(near @ sizes), kind="stable"):
        if open_[leader] and sizes[members := near[leader] & open_].sum() >= fewest:
            gist = unit(sizes[members] @ points[members])
            members = open_ & (points @ gist >= TOGETHER)
            open_ &= ~members
            likeness = float((centres @ gist).max())
            if sizes[members].sum() >= fewest and likeness < APART:
                found.append((-(float(sizes[members].sum()) ** 0.5) * (1 - likeness), len(found), cells[members]))
    return [members for *_, members in sorted(found)[:MOST_SPROUTS]]
