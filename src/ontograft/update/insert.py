"""Puts typed mentions into groups, and into the database."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Floats, Ints, unit
from ontograft.curation.feedback import NO_GUIDE, guides
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import LABELLED, NAME, PILE, Group
from ontograft.stages.data import Batch
from ontograft.stages.grouping import SAME_USE, group_by_key
from ontograft.store import mentions

# A family of words has at most so many undecided groups in one type. Past that, mentions join the nearest.
MOST_USES = 8


class Inserter:
    """Fills `groups`, a copy of the snapshot's. Decisions lead the arrivals as they stood before any came."""

    def __init__(self, snapshot: Snapshot, days: Mapping[str, int]) -> None:
        self.groups = snapshot.groups.copy()
        self._snapshot = snapshot
        self._arrival = mentions.Arrival(snapshot.facts.batches, days)
        self._since = len(snapshot.log)
        self._decided = set(np.flatnonzero(snapshot.curation.decided).tolist())
        self._open: dict[tuple[int, str, str | None, int], list[int]] = {}
        for number, group in enumerate(self.groups.records):
            if group.size:
                guide = number if group.held or number in self._decided else NO_GUIDE
                self._open.setdefault((group.kind, group.family, group.origin, guide), []).append(number)

    def take_pile(self, batch: Batch, families: Sequence[str], predicted: Sequence[str | None], scores: Floats) -> None:
        led_by = guides(self._snapshot, batch, families, predicted)
        groups = self._place(PILE, batch, families, predicted, led_by)
        mentions.insert(self._snapshot.db, batch.mentions, batch.vectors, groups, scores, self._arrival)

    def take_labelled(self, batch: Batch, families: Sequence[str]) -> None:
        labels = [mention.type for mention in batch.mentions]
        groups = self._place(LABELLED, batch, families, labels, np.full(len(batch), NO_GUIDE))
        arrival = self._arrival._replace(labelled=True)
        mentions.insert(self._snapshot.db, batch.mentions, batch.vectors, groups, np.ones(len(batch)), arrival)

    def take_names(self, ids: Sequence[str], vectors: Floats) -> None:
        """The vectors of types' names and definitions, in place of any that they had."""
        earlier = {group.origin: number for number, group in enumerate(self.groups.records) if group.kind == NAME}
        for id, vector in zip(ids, unit(vectors), strict=True):
            if id in earlier:
                self.groups.put(earlier[id], self.groups[earlier[id]], vector)
        fresh = [row for row, id in enumerate(ids) if id not in earlier]
        self.groups.extend([Group(NAME, "", ids[row], ids[row], 0, self._since) for row in fresh], unit(vectors[fresh]))

    def _place(
        self, kind: int, batch: Batch, families: Sequence[str], predicted: Sequence[str | None], led_by: Ints
    ) -> Ints:
        """Each mention's group."""
        ways: dict[tuple[str | None, int], int] = {}
        labels = np.array(
            [ways.setdefault(way, len(ways)) for way in zip(predicted, led_by.tolist(), strict=True)], int
        )
        found, described = group_by_key(families, batch, labels), list(ways)
        groups, known = self.groups, len(self.groups)
        made: list[Group] = []
        homes, means = [], []
        for family, label, size, mean in zip(
            found.families, found.labels(labels).tolist(), found.sizes.tolist(), found.means, strict=True
        ):
            prediction, guide = described[label]
            origin = prediction if guide == NO_GUIDE else groups[guide].origin
            siblings = self._open.setdefault((kind, family, origin, guide), [])
            home = self._nearest([number for number in siblings if number < known], mean, guide != NO_GUIDE)
            if home is None:
                home = known + len(made)
                siblings.append(home)
                group = Group(kind, family, origin, prediction, size, self._since)
                if guide != NO_GUIDE:
                    group = replace(group, follows=guide, held=groups[guide].held)
                made.append(group)
                means.append(mean)
            else:
                group = groups[home]
                # A decided group keeps its place, or an exception would drift until it took in the rule.
                moved = (groups.means[home] * group.size + mean * size) / (group.size + size)
                groups.put(home, replace(group, size=group.size + size), None if home in self._decided else moved)
            homes.append(home)
        groups.extend(made, np.array(means))
        return np.array(homes, np.intp)[found.of]

    def _nearest(self, candidates: list[int], mean: Floats, regardless: bool) -> int | None:
        if not candidates:
            return None
        similarities = unit(self.groups.means[candidates]) @ mean
        best = int(similarities.argmax())
        near = similarities[best] >= SAME_USE * float(mean @ mean) ** 0.5
        return candidates[best] if near or regardless or len(candidates) >= MOST_USES else None
