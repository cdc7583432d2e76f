"""Gives some mentions cells of their own, so that a decision can move just those."""

from dataclasses import replace

import msgspec
import numpy as np

from ontograft.arrays import Ints
from ontograft.cells import Cell
from ontograft.curation.snapshot import Snapshot


def carve(before: Snapshot, positions: Ints) -> tuple[Snapshot, Ints]:
    """A snapshot in which the returned cells hold exactly these mentions. No mention's type changes."""
    owners = before.census.cell[positions]
    sources, counts = np.unique(owners, return_counts=True)
    whole = counts == before.sizes[sources]
    if whole.all():
        return before, sources
    cells, column = before.cells.copy(), before.census.cell.copy()
    made: list[Cell] = []
    means = []
    for source in sources[~whole].tolist():
        taken, cell = positions[owners == source], cells[source]
        total = before.vectors(taken).sum(axis=0)
        left = cell.size - len(taken)
        rest = (cells.means[source] * cell.size - total) / left
        # A decided cell's mean stays put as mentions join it, so the difference is no mean if few of them are left.
        if left < len(taken):
            rest = before.vectors(np.setdiff1d(before.positions([source]), taken)).mean(axis=0)
        cells.put(source, msgspec.structs.replace(cell, size=left), rest / max(1, float(np.linalg.norm(rest))))
        column[taken] = len(cells) + len(made)
        made.append(msgspec.structs.replace(cell, size=len(taken), follows=source, since=len(before.log)))
        means.append(total / len(taken))
    carved = np.concatenate([sources[whole], cells.extend(made, np.array(means))])
    return before.but(cells=cells, known_census=replace(before.census, cell=column)), carved
