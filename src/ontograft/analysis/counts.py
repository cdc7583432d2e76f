"""How many mentions, documents and sources each type has, and of which triggers."""

from collections import Counter
from functools import cached_property

import numpy as np

from ontograft.analysis.trends import Trends
from ontograft.arrays import Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.model import log
from ontograft.model.groups import LABELLED, PILE

TRIGGERS = 8


class Counts:
    """Arrays go by code, and count the pile. A rejected type still has its mentions here."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.curation = snapshot.curation

    @cached_property
    def _pile(self) -> tuple[Ints, Ints]:
        """The positions of the pile's mentions, and the code of each one's type."""
        positions = self.snapshot.positions(np.flatnonzero(self.snapshot.kinds == PILE))
        return positions, self.curation.group_codes[self.snapshot.index.group[positions]]

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self._pile[1], minlength=len(self.curation.ids))

    @cached_property
    def labelled(self) -> Ints:
        return self.snapshot.tally(LABELLED)

    @cached_property
    def totals(self) -> Counter[str | None]:
        ontology, sizes = self.snapshot.ontology, self.snapshot.tally(PILE).tolist()
        totals: Counter[str | None] = Counter()
        for id in reversed(list(ontology.descend())):
            totals[id] += sizes[self.curation.codes[id]]
            totals[ontology[id].parent] += totals[id]
        return totals

    @cached_property
    def triggers(self) -> dict[int, list[tuple[str, int]]]:
        """Each code's commonest triggers. A type that the pile lacks has those of its labelled mentions."""
        snapshot, index = self.snapshot, self.snapshot.index
        in_pile = self.sizes[self.curation.group_codes] > 0
        positions = snapshot.positions(np.flatnonzero((snapshot.kinds == PILE) | ~in_pile))
        # A record that has no key word has an empty one.
        positions = positions[np.array(list(map(bool, index.triggers)), bool)[index.trigger[positions]]]
        keys = self.curation.group_codes[index.group[positions]] * len(index.triggers) + index.trigger[positions]
        pairs, counts = np.unique(keys, return_counts=True)
        codes, triggers = np.divmod(pairs, len(index.triggers))
        order = np.lexsort((-counts, codes))
        commonest: dict[int, list[tuple[str, int]]] = {}
        for n in order[np.arange(len(order)) - np.searchsorted(codes, codes[order]) < TRIGGERS].tolist():
            commonest.setdefault(int(codes[n]), []).append((index.triggers[triggers[n]], int(counts[n])))
        return commonest

    @cached_property
    def documents(self) -> Ints:
        return self._distinct(self.snapshot.index.document)

    @cached_property
    def sources(self) -> Ints:
        return self._distinct(self.snapshot.index.source)

    def _distinct(self, column: Ints) -> Ints:
        """For each code, how many values other than 0 its mentions have."""
        positions, codes = self._pile
        values, width = column[positions], int(column.max(initial=0)) + 1
        pairs = np.sort((codes * width + values)[values > 0])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // width, minlength=len(self.curation.ids))

    @cached_property
    def trends(self) -> Trends:
        return Trends.of(self.snapshot, *self._pile)

    @cached_property
    def last_review(self) -> int:
        """The number of the entry that ended the last review, or 0."""
        return max((entry.number for entry in self.curation.done if isinstance(entry, log.Reviewed)), default=0)

    @cached_property
    def fresh(self) -> set[str]:
        """What was proposed since the last review. What the first `expand` found is never news."""
        added = (entry for entry in self.snapshot.log[self.last_review :] if isinstance(entry, log.Added))
        return {id for entry in added for id in entry.proposals}

    @cached_property
    def arrived(self) -> Ints:
        positions, codes = self._pile
        reviewed = [e.batches for e in self.snapshot.log[: self.last_review] if isinstance(e, log.Added)]
        late = self.snapshot.index.batch[positions] > max(reviewed, default=1)
        return np.bincount(codes[late], minlength=len(self.curation.ids))
