"""A few numbers for each mention, from which a type's mentions are found and counted.

They are kept as arrays, a shard at a time, since reading a million rows of a table would take seconds.
"""

import hashlib
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import msgspec
import numpy as np
from numpy.typing import NDArray

from ontograft.arrays import Floats, Ints
from ontograft.model.mention import Mention
from ontograft.store.database import DamageError

# A document or a source is known by a hash of its name.
_LINE = np.dtype(
    [(name, "<i4") for name in ("row", "day", "batch", "trigger")]
    + [("score", "<f4"), ("document", "<u8"), ("source", "<u8")]
)
_GROUP = np.dtype("<i4")
_LAST_DAY = date.max.toordinal()
_NONE = np.uint64(0)


@dataclass(frozen=True)
class MentionIndex:
    """A `trigger` is a position in `triggers`. A day, a document or a source is 0 where the mention has none."""

    row: Ints
    group: Ints
    day: Ints
    batch: Ints
    score: Floats
    trigger: Ints
    document: Ints
    source: Ints
    triggers: list[str]


def append(
    db: sqlite3.Connection,
    first_row: int,
    mentions: Sequence[Mention],
    words: Sequence[str],
    groups: Ints,
    scores: Floats,
    batch: int,
    days: Mapping[str, int],
) -> None:
    lines = np.zeros(len(mentions), _LINE)
    triggers: dict[str, int] = {}
    lines["row"], lines["batch"], lines["score"] = first_row + np.arange(len(lines)), batch, scores
    lines["day"] = [days.get(mention.date or "", 0) for mention in mentions]
    lines["trigger"] = [triggers.setdefault(word, len(triggers)) for word in words]
    lines["document"] = _hashed([mention.document for mention in mentions])
    lines["source"] = _hashed([mention.source for mention in mentions])
    _put(db, first_row, lines, list(triggers), groups)


def read(db: sqlite3.Connection, sizes: Ints, batches: int) -> MentionIndex:
    """The mentions must bear out the groups' `sizes`."""
    numbers: dict[str, int] = {}
    try:
        shards = [_shard(db, first) for first in _firsts(db)]
        for part, words, _ in shards:
            part["trigger"] = np.array([numbers.setdefault(word, len(numbers)) for word in words])[part["trigger"]]
        lines = np.concatenate([np.empty(0, _LINE), *(part for part, _, _ in shards)])
        group = np.concatenate([np.empty(0, _GROUP), *(groups for _, _, groups in shards)])
        fits = len(group) == len(lines) and group.max(initial=0) <= len(sizes)
        fits = fits and np.array_equal(np.bincount(group, minlength=len(sizes)), sizes)
    except (ValueError, TypeError, IndexError):
        raise DamageError("its index of mentions cannot be read") from None
    row, day, batch, score, trigger = (lines[name].copy() for name in ("row", "day", "batch", "score", "trigger"))
    if not fits or ((day < 0) | (day > _LAST_DAY) | (batch < 1) | (batch > batches) | ~(abs(score) <= 1)).any():
        raise DamageError("its mentions and groups do not fit together")
    documents, sources = (
        np.unique(np.append(lines[name], _NONE), False, True)[1][:-1] for name in ("document", "source")
    )
    return MentionIndex(row, group, day, batch, score, trigger, documents, sources, list(numbers))


def move(db: sqlite3.Connection, index: MentionIndex, rows: Ints, rescored: bool) -> None:
    """Save the groups that the index has for these rows, and if `rescored` their scores."""
    firsts = _firsts(db)
    edges = np.append(np.searchsorted(index.row, firsts), len(index.row))
    for shard in np.unique(np.searchsorted(firsts, rows, "right") - 1).tolist():
        part, first = slice(edges[shard], edges[shard + 1]), firsts[shard]
        db.execute(
            "UPDATE census_cells SET cells = ? WHERE first = ?", (index.group[part].astype(_GROUP).tobytes(), first)
        )
        if rescored:
            lines = _shard(db, first)[0]
            lines["score"] = index.score[part]
            db.execute("UPDATE census SET lines = ? WHERE first = ?", (lines.tobytes(), first))


def amend(db: sqlite3.Connection, mentions: Mapping[int, Mention], days: Mapping[str, int]) -> None:
    """Save the document, source and day of mentions, which go by their rows."""
    firsts, rows = _firsts(db), list(mentions)
    for first in {firsts[shard] for shard in np.searchsorted(firsts, rows, "right") - 1}:
        lines = _shard(db, first)[0]
        positions = np.flatnonzero(np.isin(lines["row"], rows))
        amended = [mentions[row] for row in lines["row"][positions].tolist()]
        lines["document"][positions] = _hashed([mention.document for mention in amended])
        lines["source"][positions] = _hashed([mention.source for mention in amended])
        earlier = lines["day"][positions].tolist()
        lines["day"][positions] = [days.get(m.date or "", day) for m, day in zip(amended, earlier, strict=True)]
        db.execute("UPDATE census SET lines = ? WHERE first = ?", (lines.tobytes(), first))


def delete(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    firsts = _firsts(db)
    for first in {firsts[shard] for shard in np.searchsorted(firsts, rows, "right") - 1}:
        lines, words, groups = _shard(db, first)
        kept = ~np.isin(lines["row"], rows)
        lines, groups = lines[kept], groups[kept]
        used, lines["trigger"] = np.unique(lines["trigger"], return_inverse=True)
        for table in ("census", "census_cells"):
            db.execute(f"DELETE FROM {table} WHERE first = ?", [first])
        _put(db, first, lines, [words[number] for number in used], groups)


def _firsts(db: sqlite3.Connection) -> list[int]:
    """The row with which each shard began."""
    return [first for (first,) in db.execute("SELECT first FROM census ORDER BY first")]


def _shard(db: sqlite3.Connection, first: int) -> tuple[NDArray[np.void], list[str], Ints]:
    query = "SELECT lines, CAST(triggers AS BLOB), cells FROM census JOIN census_cells USING (first) WHERE first = ?"
    lines, triggers, groups = db.execute(query, [first]).fetchone()
    return (
        np.frombuffer(lines, _LINE).copy(),
        msgspec.json.decode(triggers, type=list[str]),
        np.frombuffer(groups, _GROUP),
    )


def _put(db: sqlite3.Connection, first: int, lines: NDArray[np.void], triggers: list[str], groups: Ints) -> None:
    if len(lines):
        db.execute(
            "INSERT INTO census VALUES (?, ?, ?)", (first, msgspec.json.encode(triggers).decode(), lines.tobytes())
        )
        db.execute("INSERT INTO census_cells VALUES (?, ?)", (first, groups.astype(_GROUP).tobytes()))


def _hashed(names: list[str | None]) -> list[int]:
    hashes = {name: int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) for name in set(names) if name}
    return [hashes.get(name or "", 0) for name in names]
