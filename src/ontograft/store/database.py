"""The project's SQLite database: its schema, and how it is opened."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from safetensors import SafetensorError

from ontograft.errors import InputError, OntograftError

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"ogft")
# How long to wait for another command, in seconds.
PATIENCE = 3600

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE trees (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE drafts (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE log (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE cells (position INTEGER PRIMARY KEY, record TEXT NOT NULL, mean BLOB NOT NULL);
CREATE TABLE concepts (key TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE vectors (row INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE mentions (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL, labelled INTEGER NOT NULL, text INTEGER NOT NULL,
    start INTEGER NOT NULL, "end" INTEGER NOT NULL, document TEXT, "offset" INTEGER, date TEXT, source TEXT,
    modality TEXT, cell INTEGER NOT NULL, score REAL NOT NULL
);
CREATE TABLE census (first INTEGER PRIMARY KEY, triggers TEXT NOT NULL, lines BLOB NOT NULL);
CREATE TABLE census_cells (first INTEGER PRIMARY KEY, cells BLOB NOT NULL);
CREATE UNIQUE INDEX mentions_by_id ON mentions (labelled, id);
"""
_SETTINGS = "PRAGMA trusted_schema = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000;"
_NOT_DAMAGE = {
    sqlite3.SQLITE_FULL: "Make room on the disk and in the temporary folder (TMPDIR).",
    sqlite3.SQLITE_IOERR: "Check that the disk works and has room.",
    sqlite3.SQLITE_BUSY: "Try again when the other command has ended.",
    sqlite3.SQLITE_READONLY: "Copy the folder to a place where you may write.",
    sqlite3.SQLITE_CANTOPEN: "Check your rights to the folder.",
}


class DamageError(Exception):
    """What was read does not fit together."""


def private() -> sqlite3.Connection:
    """A database without a name. It spills to disk as it grows, and leaves nothing behind even after a kill."""
    db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    db.executescript(_SETTINGS)
    return db


def blank() -> sqlite3.Connection:
    db = private()
    db.executescript(_SCHEMA)
    return db


def connect(path: Path, create: bool = False) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    db = sqlite3.connect(address, PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
    try:
        db.executescript(_SETTINGS)
    except sqlite3.Error:
        db.close()
        raise
    return db


def checked_version(db: sqlite3.Connection, where: str) -> int:
    """The format of a database that may come from anyone. A trigger or a view in it would be code that runs."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        cause = f"The project has format {version}, and this ontograft reads formats up to {FORMAT_VERSION}."
        raise InputError(cause, "Upgrade ontograft.", where)
    query = "SELECT type, name, rootpage > 0 FROM sqlite_master"
    found = set(db.execute(query))
    with closing(blank()) as model:
        lacking = version == FORMAT_VERSION and set(model.execute(query)) - found
    if lacking or not all(stored for _, _, stored in found):
        raise DamageError("its tables are not ontograft's")
    return version


def is_project(path: Path) -> bool:
    """Whether the file's header says that ontograft wrote it, however damaged the rest may be."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return int.from_bytes(stream.read(72)[68:]) == APPLICATION_ID


@contextmanager
def explained(where: str = "") -> Iterator[None]:
    """Turn a failure of the disk, or damage to a project, into an error that says what to do."""
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError, SafetensorError, DamageError) as error:
        if isinstance(error, sqlite3.ProgrammingError):
            raise
        if remedy := _NOT_DAMAGE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise OntograftError(f"Nothing was changed: {error}.", remedy, where) from error
        remedy = "Restore it from a copy, or run `ontograft expand` again."
        raise InputError(f"The project is damaged ({error}).", remedy, where) from error
