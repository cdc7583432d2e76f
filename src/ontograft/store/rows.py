"""The user's own rows, which a project of records keeps for its exports."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

from ontograft.model.mention import Mention
from ontograft.model.rows import unpack_row


def insert(db: sqlite3.Connection, first_row: int, mentions: Sequence[Mention], batch: int) -> None:
    packed = ((row, mention.row) for row, mention in enumerate(mentions, first_row) if mention.row)
    db.executemany("INSERT INTO user_rows VALUES (?, ?, ?, ?)", ((n, batch, unpack_row(p)[0], p) for n, p in packed))


def at(db: sqlite3.Connection, rows: Sequence[int]) -> dict[int, bytes]:
    query = "SELECT row, cells FROM user_rows WHERE row IN (SELECT value FROM json_each(?))"
    return dict(db.execute(query, [json.dumps(rows)]))


def in_order(db: sqlite3.Connection) -> Iterator[list[tuple[int, bytes | None]]]:
    """Shards of each mention's row number and packed cells, in the order in which they were given."""
    cursor = db.execute("SELECT row, cells FROM mentions LEFT JOIN user_rows USING (row) ORDER BY batch, position, row")
    while shard := cursor.fetchmany(5000):
        yield shard
