"""The project's mentions, which stay in the database. A mention's `row` never changes. The index is kept in step."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ontograft.arrays import Floats, Ints
from ontograft.model.mention import Mention
from ontograft.store import mention_index, word_index
from ontograft.store import rows as user_rows
from ontograft.store.database import DamageError
from ontograft.store.tables import matrix

_MENTION = 'm.id, t.text, m.start, m."end", NULL, m.document, m."offset", m.date, m.source, m.modality'
_STORED = f"SELECT m.row, m.labelled, m.cell, m.score, {_MENTION}"
_WITH_TEXT = "CROSS JOIN texts t ON t.id = m.text"
_WANTED = "FROM json_each(?) wanted CROSS JOIN"


class Stored(NamedTuple):
    """A mention without its type, which is its group's."""

    row: int
    labelled: bool
    group: int
    score: float
    mention: Mention


class Arrival(NamedTuple):
    """What the mentions of one batch have in common. `days` has the ordinal of each date as it is written."""

    batch: int
    days: Mapping[str, int]
    labelled: bool = False


def insert(
    db: sqlite3.Connection,
    mentions: Sequence[Mention],
    vectors: Floats,
    groups: Ints,
    scores: Floats,
    arrival: Arrival,
    words: Sequence[str] = (),
) -> None:
    """`words` stand for the mentions in counts. By default they are the triggers."""
    first_row, first_text = (
        db.execute(f"SELECT coalesce(max(rowid), 0) + 1 FROM {table}").fetchone()[0] for table in ("mentions", "texts")
    )
    texts = {text: number for number, text in enumerate(dict.fromkeys(m.text for m in mentions), first_text)}
    db.executemany("INSERT INTO texts (text, id) VALUES (?, ?)", texts.items())
    word_index.insert(db, texts.items(), [texts[m.text] for m in mentions])
    db.executemany("INSERT INTO vectors VALUES (?, ?)", enumerate(map(bytes, vectors.astype("<f2")), first_row))
    batch, days, labelled = arrival
    rows = (
        (
            *(row, m.id, labelled, texts[m.text], m.start, m.end),
            *(m.document, m.offset, m.date, m.source, m.modality, group, score),
        )
        for row, (m, group, score) in enumerate(zip(mentions, groups.tolist(), scores.tolist(), strict=True), first_row)
    )
    db.executemany(f"INSERT INTO mentions VALUES ({', '.join('?' * 13)})", rows)
    user_rows.insert(db, first_row, mentions, batch)
    mention_index.append(
        db, first_row, mentions, words or [m.plain_trigger for m in mentions], groups, scores, batch, days
    )


def at(db: sqlite3.Connection, rows: Iterable[int]) -> list[Stored]:
    wanted = list(map(int, rows))
    query = f"{_STORED} {_WANTED} mentions m ON m.row = wanted.value {_WITH_TEXT}"
    if len(stored := _stored(db.execute(query, [json.dumps(wanted)]))) != len(wanted):
        raise DamageError("a mention lacks its text")
    return stored


def with_ids(db: sqlite3.Connection, ids: Iterable[str], labelled: bool) -> dict[str, Stored]:
    matches = _selected(db, ids, f"mentions m {_WITH_TEXT} WHERE m.labelled = {labelled:d} AND m.id IN temp.wanted")
    return {stored.mention.id: stored for stored in matches}


def with_given_ids(db: sqlite3.Connection, ids: Iterable[str]) -> list[Stored]:
    """Those that have one of these ids, or got a suffix to it."""
    joined = f"temp.wanted w CROSS JOIN mentions m {_WITH_TEXT} WHERE m.labelled IN (0, 1) AND m.id"
    return _selected(db, ids, f"{joined} = w.value", f"{joined} BETWEEN w.value || '~0' AND w.value || '~g'")


def pile(db: sqlite3.Connection, by_id: bool) -> Iterator[list[Stored]]:
    order = "WHERE m.labelled = 0 ORDER BY m.id" if by_id else "WHERE NOT m.labelled ORDER BY m.row"
    cursor = db.execute(f"{_STORED} FROM mentions m {_WITH_TEXT} {order}")
    while shard := _stored(cursor.fetchmany(5000)):
        yield shard


def vectors(db: sqlite3.Connection, rows: Iterable[int]) -> Floats:
    wanted = list(map(int, rows))
    query = f"SELECT CAST(v.vector AS BLOB) {_WANTED} vectors v ON v.row = wanted.value"
    loaded: Floats = matrix([vector for (vector,) in db.execute(query, [json.dumps(wanted)])], "<f2")
    if len(loaded) != len(wanted) or not np.isfinite(loaded).all():
        raise DamageError("a mention lacks its vector")
    return loaded


def of_documents(db: sqlite3.Connection, names: Iterable[str]) -> list[Stored]:
    return _selected(db, names, f"mentions m {_WITH_TEXT} WHERE m.document IN temp.wanted")


def of_texts(db: sqlite3.Connection, texts: Iterable[str]) -> list[Stored]:
    among = "SELECT id FROM texts WHERE text IN temp.wanted"
    return _selected(db, texts, f"mentions m {_WITH_TEXT} WHERE m.text IN ({among})")


def texts(db: sqlite3.Connection) -> Iterator[str]:
    return (text for (text,) in db.execute("SELECT text FROM texts"))


def move(db: sqlite3.Connection, before: mention_index.MentionIndex, after: mention_index.MentionIndex) -> None:
    """Save the groups and scores that differ."""
    moved = (before.group != after.group) | (before.score != after.score)
    changes = zip(
        after.group[moved].tolist(),
        after.score[moved].astype(float).round(3).tolist(),
        after.row[moved].tolist(),
        strict=True,
    )
    db.executemany("UPDATE mentions SET cell = ?, score = ? WHERE row = ?", changes)
    mention_index.move(db, after, after.row[moved], rescored=before.score is not after.score)


def amend(db: sqlite3.Connection, amended: Mapping[int, Mention], days: Mapping[str, int]) -> None:
    """Save where and when each of some mentions is from, and any new cells. They go by their rows."""
    fields = ((m.document, m.offset, m.date, m.source, row) for row, m in amended.items())
    db.executemany('UPDATE mentions SET document = ?, "offset" = ?, date = ?, source = ? WHERE row = ?', fields)
    cells = ((mention.row, row) for row, mention in amended.items() if mention.row)
    db.executemany("UPDATE user_rows SET cells = ? WHERE row = ?", cells)
    mention_index.amend(db, amended, days)


def delete(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    mention_index.delete(db, rows)
    wanted = json.dumps(rows)
    ids = "SELECT id FROM mentions WHERE row IN (SELECT value FROM json_each(?))"
    db.execute(f"DELETE FROM record_files WHERE id IN ({ids})", [wanted])
    for table in ("mentions", "vectors", "user_rows"):
        db.execute(f"DELETE FROM {table} WHERE row IN (SELECT value FROM json_each(?))", [wanted])
    db.execute("DELETE FROM texts WHERE id NOT IN (SELECT text FROM mentions)")
    word_index.rebuild(db)


def _selected(db: sqlite3.Connection, values: Iterable[str], *sources: str) -> list[Stored]:
    """The mentions from queries on `temp.wanted`. SQLite's JSON would end a user's string at a NUL."""
    try:
        if db.executemany("INSERT OR IGNORE INTO temp.wanted VALUES (?)", zip(values)).rowcount < 1:
            return []
        return [stored for source in sources for stored in _stored(db.execute(f"{_STORED} FROM {source}"))]
    finally:
        db.execute("DELETE FROM temp.wanted")


def _stored(rows: Iterable[Any]) -> list[Stored]:
    return [Stored(row[0], bool(row[1]), row[2], row[3], Mention(*row[4:])) for row in rows]
