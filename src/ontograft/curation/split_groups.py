"""Gives some mentions groups of their own, so that a decision can move just those."""

from dataclasses import replace

import msgspec
import numpy as np

from ontograft.arrays import Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import Group


def split_groups(before: Snapshot, positions: Ints) -> tuple[Snapshot, tuple[int, ...]]:
    """A snapshot in which the returned groups hold exactly these mentions. No mention's type changes."""
    groups_before = before.index.group[positions]
    sources, counts = np.unique(groups_before, return_counts=True)
    whole = counts == before.sizes[sources]
    if whole.all():
        return before, tuple(sources.tolist())
    groups, column = before.groups.copy(), before.index.group.copy()
    made: list[Group] = []
    means = []
    for source in sources[~whole].tolist():
        taken, group = positions[groups_before == source], groups[source]
        total = before.vectors(taken).sum(axis=0)
        left = group.size - len(taken)
        rest = (groups.means[source] * group.size - total) / left
        # A decided group's mean stays put as mentions join it, so the difference is no mean if few of them are left.
        if left < len(taken):
            rest = before.vectors(np.setdiff1d(before.positions([source]), taken)).mean(axis=0)
        groups.put(source, msgspec.structs.replace(group, size=left), rest / max(1, float(np.linalg.norm(rest))))
        column[taken] = len(groups) + len(made)
        made.append(msgspec.structs.replace(group, size=len(taken), follows=source, since=len(before.log)))
        means.append(total / len(taken))
    separated = (*sources[whole].tolist(), *groups.extend(made, np.array(means)))
    return before.but(groups=groups, loaded_index=replace(before.index, group=column)), separated
