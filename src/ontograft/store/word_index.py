"""Which texts hold which words, in SQLite's full-text index, and which text each mention has. Format 2 has neither."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ontograft.arrays import Ints
from ontograft.store import database

# A letter or digit of a script that has spaces between its words. In the others, each character counts as a word.
LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u9fff]"
_WORD = re.compile(rf"{LETTER}+|[^\W_]")
_ID = np.dtype("<i4")


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def exists(db: sqlite3.Connection) -> bool:
    return database.version(db) > 2


def insert(db: sqlite3.Connection, texts: Iterable[tuple[str, int]], of_rows: ArrayLike) -> None:
    """Each text comes with its id. `of_rows` has the text's id for each of the mentions' next rows."""
    # SQLite divides ASCII into the same words, and is quicker at it.
    divided = ((text if text.isascii() else " ".join(words(text)), id) for text, id in texts)
    db.executemany("INSERT INTO words (text, rowid) VALUES (?, ?)", divided)
    db.execute("INSERT INTO text_ids (ids) VALUES (?)", [np.asarray(of_rows, _ID).tobytes()])


def rebuild(db: sqlite3.Connection) -> None:
    """SQLite would only mark a deleted text's words, and keep them."""
    db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    db.execute("DELETE FROM text_ids")
    insert(db, db.execute("SELECT text, id FROM texts"), _scanned_text_ids(db))


def text_ids(db: sqlite3.Connection, rows: Ints) -> Ints:
    """The text of each of these mentions. They are kept as arrays, since a join for a common word takes long."""
    if not exists(db):
        return _scanned_text_ids(db)[rows - 1]
    shards = db.execute("SELECT CAST(ids AS BLOB) FROM text_ids ORDER BY position")
    try:
        return np.frombuffer(b"".join(ids for (ids,) in shards), _ID)[rows - 1]
    except (ValueError, IndexError):
        raise database.DamageError("its index of words cannot be read") from None


def matching(db: sqlite3.Connection, phrases: Sequence[str]) -> Ints:
    """The ids of the texts that have the words of each phrase side by side, whatever signs stand between them."""
    (listed,) = db.execute("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", [_query(phrases)]).fetchone()
    return np.fromstring(listed or "", np.intp, sep=",")


def candidates(db: sqlite3.Connection, phrases: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each text that may have the phrases, after its id. Without an index or a word, that is every one."""
    if exists(db) and (query := _query(phrases)):
        return db.execute(
            "SELECT id, t.text FROM words CROSS JOIN texts t ON id = words.rowid WHERE words MATCH ?", [query]
        )
    return db.execute("SELECT id, text FROM texts")


def _scanned_text_ids(db: sqlite3.Connection) -> Ints:
    """For the rows from 1 to the last, with 0 for one that was deleted."""
    rows, texts = np.fromiter(db.execute("SELECT row, text FROM mentions"), np.dtype((_ID, 2))).T
    ids = np.zeros(rows.max(initial=0), _ID)
    ids[rows - 1] = texts
    return ids


def _query(phrases: Sequence[str]) -> str:
    """Only letters and digits reach it, so nothing that a user types is taken for an operator."""
    return " AND ".join(f'"{" ".join(phrase)}"' for phrase in map(words, phrases) if phrase)
