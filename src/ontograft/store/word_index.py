"""Which texts hold which words, in SQLite's full-text index. A database of format 2 has none."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ontograft.arrays import Ints
from ontograft.store import database

# A letter or digit of a script that has spaces between its words. In the others, each character counts as a word.
LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u9fff]"
_WORD = re.compile(rf"{LETTER}+|[^\W_]")
_MATCHING = "FROM words CROSS JOIN mentions m ON m.text = words.rowid"


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def exists(db: sqlite3.Connection) -> bool:
    return database.version(db) > 2


def insert(db: sqlite3.Connection, texts: Iterable[tuple[str, int]]) -> None:
    """Each text comes with its id. SQLite divides ASCII into the same words, and is quicker at it."""
    divided = ((text if text.isascii() else " ".join(words(text)), id) for text, id in texts)
    db.executemany("INSERT INTO words (text, rowid) VALUES (?, ?)", divided)


def rebuild(db: sqlite3.Connection) -> None:
    """SQLite would only mark a deleted text's words, and keep them."""
    db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    insert(db, db.execute("SELECT text, id FROM texts"))


def rows(db: sqlite3.Connection, phrases: Sequence[str]) -> Ints:
    """The mentions whose text has the words of each phrase side by side, whatever signs stand between them."""
    (listed,) = db.execute(f"SELECT group_concat(m.row) {_MATCHING} WHERE words MATCH ?", [_query(phrases)]).fetchone()
    return np.fromstring(listed or "", np.intp, sep=",")


def candidates(db: sqlite3.Connection, phrases: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The row and text of each mention that may have the phrases. Without an index or a word, that is every one."""
    if exists(db) and (query := _query(phrases)):
        return db.execute(
            f"SELECT m.row, t.text {_MATCHING} JOIN texts t ON t.id = m.text WHERE words MATCH ?", [query]
        )
    return db.execute("SELECT m.row, t.text FROM mentions m JOIN texts t ON t.id = m.text")


def _query(phrases: Sequence[str]) -> str:
    """Only letters and digits reach it, so nothing that a user types is taken for an operator."""
    return " AND ".join(f'"{" ".join(phrase)}"' for phrase in map(words, phrases) if phrase)
