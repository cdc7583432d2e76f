"""Puts typed mentions into cells, and into the database."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Floats, Ints, unit
from ontograft.cells import LABELLED, NAME, PILE, Cell
from ontograft.curation.lessons import NO_GUIDE, guides
from ontograft.curation.snapshot import Snapshot
from ontograft.stages.data import Batch
from ontograft.stages.usages import SAME_USE, usages_of
from ontograft.store import mentions

# A family of words has at most so many undecided cells in one type. Past that, mentions join the nearest.
MOST_USES = 8


class Intake:
    """Fills `cells`, a copy of the snapshot's. Decisions lead the arrivals as they stood before any came."""

    def __init__(self, snapshot: Snapshot, days: Mapping[str, int]) -> None:
        self.cells = snapshot.cells.copy()
        self._snapshot = snapshot
        self._arrival = mentions.Arrival(snapshot.facts.batches, days)
        self._since = len(snapshot.log)
        self._decided = set(np.flatnonzero(snapshot.curation.decided).tolist())
        self._open: dict[tuple[int, str, str | None, int], list[int]] = {}
        for number, cell in enumerate(self.cells.records):
            if cell.size:
                guide = number if cell.held or number in self._decided else NO_GUIDE
                self._open.setdefault((cell.kind, cell.family, cell.origin, guide), []).append(number)

    def take_pile(self, batch: Batch, families: Sequence[str], verdicts: Sequence[str | None], scores: Floats) -> None:
        led_by = guides(self._snapshot, batch, families, verdicts)
        cells = self._place(PILE, batch, families, verdicts, led_by)
        mentions.insert(self._snapshot.db, batch.mentions, batch.vectors, cells, scores, self._arrival)

    def take_labelled(self, batch: Batch, families: Sequence[str]) -> None:
        labels = [mention.type for mention in batch.mentions]
        cells = self._place(LABELLED, batch, families, labels, np.full(len(batch), NO_GUIDE))
        arrival = self._arrival._replace(labelled=True)
        mentions.insert(self._snapshot.db, batch.mentions, batch.vectors, cells, np.ones(len(batch)), arrival)

    def take_names(self, ids: Sequence[str], vectors: Floats) -> None:
        """The vectors of types' names and definitions, in place of any that they had."""
        earlier = {cell.origin: number for number, cell in enumerate(self.cells.records) if cell.kind == NAME}
        for id, vector in zip(ids, unit(vectors), strict=True):
            if id in earlier:
                self.cells.put(earlier[id], self.cells[earlier[id]], vector)
        fresh = [row for row, id in enumerate(ids) if id not in earlier]
        self.cells.extend([Cell(NAME, "", ids[row], ids[row], 0, self._since) for row in fresh], unit(vectors[fresh]))

    def _place(
        self, kind: int, batch: Batch, families: Sequence[str], verdicts: Sequence[str | None], led_by: Ints
    ) -> Ints:
        """Each mention's cell."""
        ways: dict[tuple[str | None, int], int] = {}
        labels = np.array([ways.setdefault(way, len(ways)) for way in zip(verdicts, led_by.tolist(), strict=True)], int)
        found, described = usages_of(families, batch, labels), list(ways)
        cells, known = self.cells, len(self.cells)
        made: list[Cell] = []
        homes, means = [], []
        for family, label, size, mean in zip(
            found.families, found.labels(labels).tolist(), found.sizes.tolist(), found.means, strict=True
        ):
            verdict, guide = described[label]
            origin = verdict if guide == NO_GUIDE else cells[guide].origin
            siblings = self._open.setdefault((kind, family, origin, guide), [])
            home = self._nearest([number for number in siblings if number < known], mean, guide != NO_GUIDE)
            if home is None:
                home = known + len(made)
                siblings.append(home)
                cell = Cell(kind, family, origin, verdict, size, self._since)
                if guide != NO_GUIDE:
                    cell = replace(cell, follows=guide, held=cells[guide].held)
                made.append(cell)
                means.append(mean)
            else:
                cell = cells[home]
                # A decided cell keeps its place, or an exception would drift until it took in the rule.
                moved = (cells.means[home] * cell.size + mean * size) / (cell.size + size)
                cells.put(home, replace(cell, size=cell.size + size), None if home in self._decided else moved)
            homes.append(home)
        cells.extend(made, np.array(means))
        return np.array(homes, np.intp)[found.of]

    def _nearest(self, candidates: list[int], mean: Floats, regardless: bool) -> int | None:
        if not candidates:
            return None
        similarities = unit(self.cells.means[candidates]) @ mean
        best = int(similarities.argmax())
        near = similarities[best] >= SAME_USE * float(mean @ mean) ** 0.5
        return candidates[best] if near or regardless or len(candidates) >= MOST_USES else None
