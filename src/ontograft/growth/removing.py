"""Takes mentions out of their cells, and out of the database."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ontograft.cells import Cell
from ontograft.curation.snapshot import Snapshot
from ontograft.store import mentions
from ontograft.store.mentions import Stored


def without(snapshot: Snapshot, gone: Sequence[Stored]) -> Snapshot:
    """Delete the mentions, and give their cells the means of what is left."""
    if not gone:
        return snapshot
    census, cells = snapshot.census, snapshot.cells.copy()
    leaving = np.isin(census.row, [stored.row for stored in gone])
    for number in {stored.cell for stored in gone}:
        left = np.flatnonzero((census.cell == number) & ~leaving)
        cell: Cell = replace(cells[number], size=len(left), family=cells[number].family if len(left) else "")
        cells.put(number, cell, snapshot.vectors(left).sum(axis=0) / max(len(left), 1))
    mentions.delete(snapshot.db, [stored.row for stored in gone])
    return snapshot.but(cells=cells, known_census=None)
