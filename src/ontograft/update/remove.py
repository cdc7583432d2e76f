"""Takes mentions out of their groups, and out of the database."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import Group
from ontograft.model.log import Checked
from ontograft.store import mentions
from ontograft.store.mentions import Stored


def without(snapshot: Snapshot, gone: Sequence[Stored]) -> Snapshot:
    """Delete the mentions, and give their groups the means of what is left."""
    if not gone:
        return snapshot
    index, groups = snapshot.index, snapshot.groups.copy()
    leaving = np.isin(index.row, [stored.row for stored in gone])
    for number in {stored.group for stored in gone}:
        left = np.flatnonzero((index.group == number) & ~leaving)
        group: Group = replace(groups[number], size=len(left), key=groups[number].key if len(left) else "")
        groups.put(number, group, snapshot.vectors(left).sum(axis=0) / max(len(left), 1))
    mentions.delete(snapshot.db, [stored.row for stored in gone])
    # A later mention may get a deleted one's row.
    rows = {stored.row for stored in gone}
    log = [
        replace(entry, verdicts={row: right for row, right in entry.verdicts.items() if row not in rows})
        if isinstance(entry, Checked)
        else entry
        for entry in snapshot.log
    ]
    return snapshot.but(groups=groups, log=log, loaded_index=None)
