"""Reads and writes all of a project but its mentions and documents, and checks it against its hashes."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from ontograft.model.groups import Group, Groups
from ontograft.model.log import Entry
from ontograft.model.ontology import EventType, Ontology, Source
from ontograft.model.results import Concept
from ontograft.store.database import FORMAT_VERSION, DamageError, version

Record = TypeVar("Record")

# The tables that have a hash, and their columns. SQLite itself has no checksums.
_HASHED = {
    "facts": ("key", "value"),
    **dict.fromkeys(("trees", "drafts", "log"), ("position", "record")),
    "cells": ("position", "record", "mean"),
}


class _Tree(NamedTuple):
    types: tuple[EventType, ...]
    prefixes: dict[str, str]
    source: Source | None


def fact(db: sqlite3.Connection, key: str, shape: Any) -> Any:
    _check_hash(db, "facts")
    row = db.execute("SELECT CAST(value AS BLOB) FROM facts WHERE key = ?", [key]).fetchone()
    if row is None or row[0] is None:
        raise DamageError(f"it lacks its {key}")
    return _decoded([row], shape)[0]


def put_fact(db: sqlite3.Connection, key: str, value: object) -> None:
    with _rehashed(db, "facts"):
        db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (key, _json(value)))


def count(db: sqlite3.Connection, table: str) -> int:
    """Of a table whose positions run from 0 without a gap."""
    number: int = db.execute(f"SELECT coalesce(max(position) + 1, 0) FROM {table}").fetchone()[0]
    return number


def records(db: sqlite3.Connection, table: str, shape: type[Record]) -> list[Record]:
    _check_hash(db, table)
    return _decoded(db.execute(f"SELECT CAST(record AS BLOB) FROM {table} ORDER BY position"), shape)


def log(db: sqlite3.Connection) -> list[Entry]:
    union: Any = Entry
    return records(db, "log", union)


def append(db: sqlite3.Connection, table: str, items: Iterable[object]) -> None:
    with _rehashed(db, table):
        db.executemany(f"INSERT INTO {table} VALUES (?, ?)", enumerate(map(_json, items), count(db, table)))


def rewrite(db: sqlite3.Connection, table: str, items: Iterable[object]) -> None:
    with _rehashed(db, table):
        db.execute(f"DELETE FROM {table}")
    append(db, table, items)


def trees(db: sqlite3.Connection) -> list[Ontology]:
    """The given tree, and each later version of it."""
    if not (versions := [Ontology(*parts) for parts in records(db, "trees", _Tree)]):
        raise DamageError("it has no tree")
    return versions


def put_trees(db: sqlite3.Connection, versions: list[Ontology]) -> None:
    """Only the latest version's file is needed again."""
    parts = ((tuple(tree.values()), tree.prefixes, tree.source if tree is versions[-1] else None) for tree in versions)
    rewrite(db, "trees", parts)


def groups(db: sqlite3.Connection) -> Groups:
    saved = records(db, "cells", Group)
    means = [mean for (mean,) in db.execute("SELECT CAST(mean AS BLOB) FROM cells ORDER BY position")]
    leaders = (group.follows in range(number) for number, group in enumerate(saved) if group.follows is not None)
    vectors = matrix(means, np.float32)
    if len(saved) != count(db, "cells") or not all(leaders) or not (abs(vectors) < 1.01).all():
        raise DamageError("its groups do not fit together")
    return Groups(saved, vectors)


def put_groups(db: sqlite3.Connection, groups: Groups) -> None:
    rows = ((number, _json(groups[number]), groups.means[number].tobytes()) for number in sorted(groups.changed))
    if groups.changed:
        with _rehashed(db, "cells"):
            db.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?, ?)", rows)
    groups.changed.clear()


def concepts(db: sqlite3.Connection) -> dict[str, Concept]:
    return {key: Concept(*words) for key, *words in db.execute("SELECT key, name, description FROM concepts")}


def put_concepts(db: sqlite3.Connection, concepts: Mapping[str, Concept]) -> None:
    rows = ((key, concept.name, concept.description) for key, concept in sorted(concepts.items()))
    db.executemany("INSERT OR REPLACE INTO concepts VALUES (?, ?, ?)", rows)


def delete_concept(db: sqlite3.Connection, key: str) -> None:
    db.execute("DELETE FROM concepts WHERE key = ?", [key])


def matrix(rows: list[bytes], stored_as: Any) -> Any:
    """Rows of float32 from the bytes of each."""
    try:
        (length,) = set(map(len, rows)) or {0}
        flat = np.frombuffer(b"".join(rows), stored_as)
        return flat.reshape(len(rows), length // flat.itemsize).astype(np.float32)
    except (ValueError, TypeError):
        raise DamageError("its vectors differ in length") from None


def hashes(db: sqlite3.Connection) -> dict[str, bytes]:
    """As they were saved. Older formats have none."""
    return dict(db.execute("SELECT name, hash FROM hashes")) if version(db) == FORMAT_VERSION else {}


def save_hashes(db: sqlite3.Connection, tables: Iterable[str] = _HASHED) -> None:
    db.executemany("INSERT OR REPLACE INTO hashes VALUES (?, ?)", [(table, _hash(db, table)) for table in tables])


def _check_hash(db: sqlite3.Connection, table: str) -> None:
    if version(db) == FORMAT_VERSION and hashes(db).get(table) != _hash(db, table):
        raise DamageError(f"its table of {table} has changed since it was saved")


@contextmanager
def _rehashed(db: sqlite3.Connection, table: str) -> Iterator[None]:
    """The table is checked first, so that a new hash never vouches for old damage."""
    _check_hash(db, table)
    yield
    save_hashes(db, [table])


def _hash(db: sqlite3.Connection, table: str) -> bytes:
    columns, hashed = _HASHED[table], hashlib.sha256()
    as_bytes = ", ".join(f"CAST({column} AS BLOB)" for column in columns)
    for row in db.execute(f"SELECT {as_bytes} FROM {table} ORDER BY {columns[0]}"):
        hashed.update(msgspec.msgpack.encode(row))
    return hashed.digest()


def _decoded(rows: Iterable[tuple[bytes]], shape: type[Record]) -> list[Record]:
    decode = msgspec.json.Decoder(shape).decode
    try:
        return [decode(record) for (record,) in rows]
    except (TypeError, UnicodeDecodeError, RecursionError):
        raise DamageError("a record cannot be read") from None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
