"""Bringing together the mentions that share a text."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from msgspec import json

from ontograft.formats.writing import Scored
from ontograft.model.mention import Mention


def by_text(mentions: Scored) -> Iterator[list[tuple[Mention, float | None]]]:
    """Groups in the order of their first mention. They are sorted on disk, so memory stays flat."""
    decode = json.Decoder(Mention).decode
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE mentions (text BLOB, mention BLOB, score REAL)")
        rows = ((_text_digest(m), json.encode(m), score and float(score)) for m, score in mentions)
        spool.executemany("INSERT INTO mentions VALUES (?, ?, ?)", rows)
        query = "SELECT min(rowid) OVER (PARTITION BY text), mention, score FROM mentions ORDER BY 1, rowid"
        for _, group in groupby(spool.execute(query), lambda row: row[0]):
            yield [(decode(mention), score) for _, mention, score in group]


def _text_digest(mention: Mention) -> bytes:
    return hashlib.sha256(json.encode([mention.text, mention.document, mention.offset])).digest()
