"""Pairs the documents, records or mentions of some input with the project's versions of them.

An id alone proves nothing, since many files number their rows from 1. A file's other rows tell what its ids are worth.
Where the evidence is thin, two things stay two: a duplicate can be forgotten, and a replaced text is gone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ontograft._util.wording import is_cut_extended_or_redacted, overlap, runs, share_a_sentence, words
from ontograft.formats.dates import same_day

# The share of its words that the shorter of two versions keeps. More is asked where no name ties them.
EDIT_OVERLAP, NAMELESS_EDIT_OVERLAP = 0.5, 0.7
LEAST_EDITED_SHARE = 0.25
# Shorter texts may agree by chance, and each of them is a separate event.
DISTINCTIVE_WORDS = 9
ROW_NUMBER = re.compile(r"\d{1,6}")
_FIRST_ROW = re.compile(r"\D*0*[012]")
_MOST_CANDIDATES = 20


@dataclass(eq=False, slots=True)
class Item:
    """Two items with equal `content` have the same text. One that `is_file` is a whole file, and not a row of it.

    An edit never changes an item's `scope`. Where the `content` is None, the file is not known either.
    """

    value: Any
    name: str | None
    file: str
    content: Hashable
    date: str | None
    source: str | None
    text: str = ""
    label: Hashable = None
    is_file: bool = False
    scope: Hashable = None


Pairs = dict[Item, Item]


@dataclass
class Matcher:
    """Call `same_by_name`, `same_by_content` and `edited` in this order, each with what is still unpaired."""

    # For each given file, how many of its rows each stored file holds unchanged.
    _unchanged: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    _sizes: Counter[str] = field(default_factory=Counter)
    _numbered: set[str] = field(default_factory=set)
    _clashing: set[str] = field(default_factory=set)
    _renumbered: set[str] = field(default_factory=set)

    def same_by_name(self, given: Sequence[Item], stored: Sequence[Item]) -> Pairs:
        """This sees all the input, and may take it a shard at a time."""
        names = {item.name for item in stored} - {None}
        self._sizes.update(item.file for item in given)
        self._numbered.update(item.file for item in given if _FIRST_ROW.fullmatch(item.name or ""))
        self._clashing.update(item.file for item in given if item.name in names)
        named = [item for item in given if item.name in names]
        return self._counted(_paired(named, stored, lambda item: (item.name, item.content)))

    def same_by_content(self, given: Sequence[Item], stored: Sequence[Item]) -> Pairs:
        """Rows that have no id, or a row number that has shifted."""
        shifting = self._numbered & self._clashing
        movable = [item for item in given if not item.is_file and (item.name is None or item.file in shifting)]
        pairs = _paired(movable, stored, lambda item: item.content)
        stored_sizes = Counter(item.file for item in stored)
        by_files: dict[tuple[str, str], Pairs] = defaultdict(dict)
        for new, old in pairs.items():
            by_files[new.file, old.file][new] = old
        same: Pairs = {}
        for (file, old_file), shared in by_files.items():
            unchanged = self._unchanged[file][old_file]
            smaller = min(self._sizes[file], stored_sizes[old_file] + unchanged)
            is_mostly_shared = 2 * (len(shared) + unchanged) > smaller
            nameless = [item for item in shared if item.name is None]
            is_no_chance = any(not old_file or len(words(item.text)) >= DISTINCTIVE_WORDS for item in nameless)
            if is_mostly_shared or is_no_chance:
                same |= shared
        self._renumbered.update(item.file for item in same if item.name is not None)
        return self._counted(same)

    def edited(self, given: Sequence[Item], stored: Sequence[Item]) -> Pairs:
        """The stored items need their texts."""
        by_name, by_file = _grouped(stored, lambda item: item.name), _grouped(stored, lambda item: item.file)
        pairs: Pairs = {}
        taken: set[Item] = set()
        for file, rows in _grouped(given, lambda item: item.file).items():
            unchanged = self._unchanged[file].total()
            related = set(self._unchanged[file]) | ({file} - {""})
            named = [row for row in rows if row.name is not None and file not in self._renumbered]
            clashes = {row: by_name[row.name] for row in named if row.name in by_name}
            edits = self._by_name(clashes, related, unchanged)
            missing = [item for old_file in related - {""} for item in by_file.get(old_file, ())]
            # A row that has left a file is an edited one only if the file is otherwise much as it was.
            if unchanged and len(missing) <= max(1, unchanged // 2):
                edits |= _by_wording([row for row in rows if row.name is None or file in self._renumbered], missing)
            for new, old in edits.items():
                if old not in taken:
                    taken.add(pairs.setdefault(new, old))
        return pairs

    def _by_name(self, clashes: dict[Item, list[Item]], related: set[str], unchanged: int) -> Pairs:
        """`related` has the stored files that are this one, or hold some of its rows."""
        alike: Pairs = {}
        rewritten: Pairs = {}
        for new, namesakes in clashes.items():
            any_file = not new.is_file and new.file not in self._numbered
            of_its_file = (old for old in namesakes if any_file or old.file in related or old.content is None)
            candidates = [old for old in of_its_file if _agree(new, old)]
            scores = [overlap(new.text, old.text) for old in candidates]
            if scores and max(scores) >= EDIT_OVERLAP:
                alike[new] = candidates[scores.index(max(scores))]
            elif len(candidates) == 1 and (any_file or new.file):
                rewritten[new] = candidates[0]
        if unchanged > len(clashes):
            return alike | rewritten
        convincing = sum(bool(unchanged) or self._needs_no_other_row(new, old) for new, old in alike.items())
        return alike if 2 * (unchanged + convincing) > unchanged + len(clashes) else {}

    def _needs_no_other_row(self, new: Item, old: Item) -> bool:
        """Whether two alike namesakes are versions of one text, though nothing else in their file is unchanged."""
        if new.is_file:
            return share_a_sentence(new.text, old.text) or is_cut_extended_or_redacted(new.text, old.text)
        is_counted = new.file in self._numbered or ROW_NUMBER.fullmatch(new.name or "")
        return not is_counted or is_revision(new.text, old.text)

    def _counted(self, pairs: Pairs) -> Pairs:
        for new, old in pairs.items():
            self._unchanged[new.file][old.file] += 1
        return pairs


def is_revision(new: str, old: str) -> bool:
    """Whether the wording alone shows an edit, as it must where two rows have no more in common than a number."""
    shared_words = overlap(new, old) * min(len(words(new)), len(words(old)))
    return not old or (round(shared_words) >= DISTINCTIVE_WORDS and is_cut_extended_or_redacted(new, old))


def _paired(given: Sequence[Item], stored: Sequence[Item], key: Callable[[Item], Hashable]) -> Pairs:
    """Items with one key, each used once. Of several, those that agree in most else come first."""
    details: list[Callable[[Item], Hashable]] = [
        lambda item: (key(item), item.date, item.source, item.label, item.file),
        lambda item: (key(item), item.date, item.source, item.label),
        lambda item: (key(item), item.date, item.source),
        key,
    ]
    pairs: Pairs = {}
    for detail in details:
        if len(pairs) == len(given):
            break
        taken = set(pairs.values())
        waiting = _grouped((item for item in reversed(stored) if item not in taken), detail)
        for new in given:
            if new not in pairs and (candidates := waiting.get(detail(new))):
                last = range(len(candidates))[: -_MOST_CANDIDATES - 1 : -1]
                if (position := next((n for n in last if _agree(new, candidates[n])), None)) is not None:
                    pairs[new] = candidates.pop(position)
    return pairs


def _by_wording(given: Sequence[Item], missing: Sequence[Item]) -> Pairs:
    """Each missing row's likeliest successor, if it has one."""
    holders: dict[tuple[str, ...], list[Item]] = {run: [] for old in missing for run in runs(words(old.text), 2)}
    for new in given:
        for run in runs(words(new.text), 2):
            if run in holders and len(holders[run]) < _MOST_CANDIDATES:
                holders[run].append(new)
    pairs: Pairs = {}
    for old in missing:
        shared = Counter(new for run in runs(words(old.text), 2) for new in holders[run] if new not in pairs)
        best = next((new for new, _ in shared.most_common() if _agree(new, old)), None)
        if best is not None and overlap(best.text, old.text) >= NAMELESS_EDIT_OVERLAP:
            pairs[best] = old
    # Where most have none, the file has dropped old rows for new ones, and a few resemble each other by chance.
    return pairs if len(pairs) >= LEAST_EDITED_SHARE * len(missing) else {}


def _agree(new: Item, old: Item) -> bool:
    """The same words on another day, or from another source, tell of another event."""
    same_source = None in (new.source, old.source) or new.source == old.source
    same_date = new.date is None or old.date is None or same_day(new.date, old.date)
    return same_source and same_date and new.scope == old.scope


def _grouped(items: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    groups: dict[Any, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
