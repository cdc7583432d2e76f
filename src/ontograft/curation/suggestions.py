"""Which undecided mentions would move after the last decision, if the curator let them."""

from typing import NamedTuple

import numpy as np

from ontograft.arrays import Floats, Ints, unit
from ontograft.cells import LABELLED, NAME, PILE
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import label
from ontograft.views import Suggestion

# A cell is suggested if it is this similar to what was decided, and by a margin more so than to the rest of its type.
REACH, MARGIN = 0.55, 0.05
# Within one family of words mentions are judged singly. The decision outweighs an unconfirmed cell by this factor.
DOUBT, SAME_USE = 0.95, 0.7
NEARLY_ALL = 0.75
EXAMPLES = 3


class Pull(NamedTuple):
    """Mentions that a decision draws to a type, or to none."""

    positions: Ints
    target: str | None


def pull(snapshot: Snapshot) -> Pull | None:
    curation = snapshot.curation
    entry = curation.done[-1] if curation.done else None
    if entry is None or entry.words or entry.kind not in ("merge", "split", "create", "retype"):
        return None
    target = entry.target if entry.kind == "merge" else entry.transfers[0][0]
    if target is not None and not curation.tree.in_use(target):
        return None
    code = curation.codes[target]
    taught = np.array(entry.transfers[0][1] if entry.transfers else (), np.intp)
    # Picked mentions say more than a name does.
    taught = taught[snapshot.kinds[taught] != NAME] if snapshot.sizes[taught].any() else taught
    gist = (
        unit(snapshot.sizes[taught].clip(1) @ snapshot.cells.means[taught]) if len(taught) else snapshot.centres[code]
    )
    similar = snapshot.directions @ gist.astype(np.float32)
    open_ = curation.free & (curation.types != code)
    families = {snapshot.cells[cell].family for cell in taught if entry.kind != "split"}
    same_word = np.array([cell.family in families for cell in snapshot.cells.records]) & open_

    cells = np.flatnonzero(open_ & ~same_word & (similar >= REACH) & (target is not None))
    cells = cells[similar[cells] > _belonging(snapshot, cells) + MARGIN]
    singly = [_drawn(snapshot, cell, taught) for cell in np.flatnonzero(same_word).tolist()]
    positions = np.concatenate([snapshot.positions(cells), *singly]) if len(cells) or singly else cells
    return Pull(np.sort(positions), target) if len(positions) else None


def listed(snapshot: Snapshot) -> tuple[Suggestion, ...]:
    """A line for each family of words and type that would lose mentions, the largest first."""
    if (drawn := pull(snapshot)) is None:
        return ()
    owners = snapshot.census.cell[drawn.positions]
    groups: dict[tuple[str, int], list[int]] = {}
    for cell in np.unique(owners).tolist():
        groups.setdefault((snapshot.cells[cell].family, snapshot.curation.types[cell]), []).append(cell)
    found = []
    for (_, code), cells in groups.items():
        own = drawn.positions[np.isin(owners, cells)]
        examples = snapshot.excerpts_at(own[:EXAMPLES])
        found.append(Suggestion(label(snapshot, own), len(own), snapshot.curation.ids[code], drawn.target, examples))
    return tuple(sorted(found, key=lambda suggestion: -suggestion.size))


def _belonging(snapshot: Snapshot, cells: Ints) -> Floats:
    """How well each cell fits the rest of its type, or the type's nearest labels."""
    codes = snapshot.curation.owners[cells]
    labelled = np.flatnonzero(snapshot.kinds == LABELLED)
    near = snapshot.directions[cells] @ snapshot.directions[labelled].T
    support = (near * (codes[:, None] == snapshot.curation.owners[labelled])).max(axis=1, initial=0)
    belonging: Floats = np.where(codes > 0, np.maximum(snapshot.fits(cells), support), 0)
    return belonging


def _drawn(snapshot: Snapshot, cell: int, taught: Ints) -> Ints:
    """The cell's mentions that are more like a decided one than like the others of the cell, or its type's labels."""
    positions = snapshot.positions([cell])
    vectors = snapshot.vectors(positions)
    family, owners = snapshot.cells[cell].family, snapshot.curation.owners
    others = np.flatnonzero((owners == owners[cell]) & ((snapshot.kinds != PILE) | ~snapshot.curation.free))
    confirmed = [other for other in others if snapshot.cells[other].family == family]
    own = (vectors @ snapshot.directions[confirmed].T).max(axis=1, initial=SAME_USE)
    if len(positions) > 1:
        own = np.maximum(
            own, DOUBT * (vectors @ snapshot.cells.means[cell] * len(positions) - 1) / (len(positions) - 1)
        )
    drawn = (vectors @ snapshot.cells.means[taught].T).max(axis=1) > own
    return positions if drawn.mean() >= NEARLY_ALL else positions[drawn]
