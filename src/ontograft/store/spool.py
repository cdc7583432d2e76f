"""Holds a job's input on disk, so that all of it is checked before the work starts and little of it is in memory."""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec
import numpy as np

from ontograft.arrays import Floats
from ontograft.model.mention import Mention
from ontograft.store import database
from ontograft.store.tables import matrix

SHARD = 20_000
RUN = 20


class Spool:
    """Mentions by position, from 0, and a vector for each once it is known."""

    def __init__(self, mentions: Iterable[Mention] = ()) -> None:
        self._db = database.private()
        weakref.finalize(self, self._db.close)
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF;"
            "CREATE TABLE mentions (text, start, stop, id, rest); CREATE TABLE vectors (vector); BEGIN"
        )
        self._length = 0
        self.extend(mentions)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Mention]:
        return chain.from_iterable(map(self.at, self.shards()))

    def extend(self, mentions: Iterable[Mention]) -> None:
        pack = msgspec.msgpack.Encoder().encode
        rows = (
            (m.text, m.start, m.end, m.id, pack((m.type, m.document, m.offset, m.date, m.source, m.modality, m.row)))
            for m in mentions
        )
        self._length += max(0, self._db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?, ?)", rows).rowcount)

    def sort(self) -> None:
        """By content, so that the order of the input changes nothing and a text's mentions are together."""
        self._db.executescript(
            "CREATE TABLE sorted AS SELECT * FROM mentions ORDER BY text, start, stop, id;"
            "DROP TABLE mentions; ALTER TABLE sorted RENAME TO mentions; BEGIN"
        )

    def shards(self) -> list[range]:
        return [range(first, min(first + SHARD, len(self))) for first in range(0, len(self), SHARD)]

    def spread(self, most: int) -> list[int]:
        """The positions of an even sample. It comes in short runs, since a text's mentions are encoded together."""
        step = RUN * max(1, -(-len(self) // most))
        return [
            position for first in range(0, len(self), step) for position in range(first, min(first + RUN, len(self)))
        ]

    def some_texts(self) -> list[str]:
        """Enough to tell their language by."""
        return [mention.text for mention in self.at(self.spread(SHARD))]

    def at(self, positions: Iterable[int]) -> list[Mention]:
        unpack = msgspec.msgpack.Decoder().decode
        rows = self._select("mentions", positions)
        return [Mention(id, text, start, end, *unpack(rest)) for text, start, end, id, rest in rows]

    def add_vectors(self, vectors: Floats) -> None:
        """Those of the next mentions that have none."""
        self._db.executemany("INSERT INTO vectors VALUES (?)", zip(map(bytes, vectors.astype(np.float32))))

    def vectors(self, positions: Iterable[int]) -> Floats:
        loaded: Floats = matrix([vector for (vector,) in self._select("vectors", positions)], np.float32)
        return loaded

    def _select(self, table: str, positions: Iterable[int]) -> sqlite3.Cursor:
        query = f"SELECT t.* FROM json_each(?) wanted CROSS JOIN {table} t ON t.rowid = wanted.value + 1"
        return self._db.execute(query, [json.dumps(list(map(int, positions)))])
