"""The project's SQLite database: its schema, how it is opened, and what its failures mean."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from safetensors import SafetensorError

from ontograft._util.files import sqlite_uri
from ontograft.errors import InputError, OntograftError

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"ogft")
SECONDS_TO_WAIT = 3600

_FORMAT_2 = """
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
# What format 3 adds. They are single statements, so that a transaction can hold them.
FORMAT_3 = (
    "CREATE TABLE hashes (name TEXT PRIMARY KEY, hash BLOB NOT NULL) WITHOUT ROWID",
    "CREATE TABLE documents (name TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE record_files (id TEXT PRIMARY KEY, file TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE user_rows (row INTEGER PRIMARY KEY, batch INTEGER, position INTEGER, cells BLOB NOT NULL)",
    "CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'ascii')",
    "CREATE TABLE text_ids (position INTEGER PRIMARY KEY, ids BLOB NOT NULL)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_SETTINGS = """
PRAGMA trusted_schema = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000;
CREATE TEMP TABLE wanted (value TEXT PRIMARY KEY) WITHOUT ROWID;
"""

_MAKE_ROOM = "Make room on the disk and in the temporary folder (TMPDIR)."
_READ_ONLY = "The project is read-only for you. Copy the folder to a place where you may write, or ask its owner."
_SQLITE_REMEDIES = {
    sqlite3.SQLITE_FULL: _MAKE_ROOM,
    sqlite3.SQLITE_IOERR: "Check that the disk works and has room.",
    sqlite3.SQLITE_BUSY: "Try again when the other command has ended.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "Check your rights to the folder.",
    sqlite3.SQLITE_NOMEM: "Free some memory.",
    sqlite3.SQLITE_TOOBIG: "Give a shorter one.",
}
_SYSTEM_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _MAKE_ROOM),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Choose a place where you may write, or ask its owner."),
}


class DamageError(Exception):
    """What was read does not fit together."""


def private() -> sqlite3.Connection:
    """A database without a name. It spills to disk as it grows, and leaves nothing behind even after a kill."""
    db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    db.executescript(_SETTINGS)
    return db


def blank(format: int = FORMAT_VERSION) -> sqlite3.Connection:
    db = private()
    db.executescript(f"PRAGMA application_id = {APPLICATION_ID}; {_FORMAT_2} {';'.join(FORMAT_3 * (format > 2))}")
    return db


def connect(path: Path, create: bool = False) -> sqlite3.Connection:
    address = sqlite_uri(path.absolute(), "rwc" if create else "rw")
    db = sqlite3.connect(address, SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False, uri=True)
    try:
        db.executescript(_SETTINGS)
    except sqlite3.Error:
        db.close()
        raise
    return db


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def checked_version(db: sqlite3.Connection, where: str) -> int:
    """The format of a database that may come from anyone. A trigger or a view in it would be code that runs."""
    if (format := version(db)) > FORMAT_VERSION:
        cause = f"The project has format {format}, and this ontograft reads formats up to {FORMAT_VERSION}."
        raise InputError(cause, "Upgrade ontograft.", where)
    query = "SELECT type, name, CASE WHEN rootpage > 0 THEN 'stored' ELSE sql END FROM sqlite_master"
    objects = set(db.execute(query))
    with closing(blank(format)) as model:
        expected = set(model.execute(query))
    lacking = format > 1 and expected - objects
    # One flipped bit must not pass a project off as too old to have hashes.
    misnumbered = format < FORMAT_VERSION and ("table", "hashes", "stored") in objects
    if lacking or misnumbered or any(kind != "stored" for _, _, kind in objects - expected):
        raise DamageError("its tables are not ontograft's")
    return format


def is_project(path: Path) -> bool:
    """Whether the file's header says that ontograft wrote it, however damaged the rest may be."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return int.from_bytes(stream.read(72)[68:]) == APPLICATION_ID


def check_mentions(db: sqlite3.Connection) -> None:
    """Mentions have no hash, and this reads them all. So it is run only to explain an unexpected error."""
    query = """SELECT 1 FROM mentions m LEFT JOIN texts t ON t.id = m.text
        WHERE m.cell NOT IN (SELECT position FROM cells) OR typeof(m.cell) || typeof(m.start) || typeof(m."end")
        || typeof(m.score) || typeof(m.id) || typeof(t.text) != 'integerintegerintegerrealtexttext'
        OR m.start NOT BETWEEN 0 AND m."end" OR m."end" > length(CAST(t.text AS BLOB))"""
    if db.execute(query).fetchone() or db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise DamageError("its mentions do not fit together")


def read_only(where: str) -> OntograftError:
    return OntograftError("Nothing was changed.", _READ_ONLY, where)


@contextmanager
def explained(where: str = "", writing: bool = False) -> Iterator[None]:
    """Turn a failure of the disk, or damage to a project, into an error that says what to do.

    `writing` says that any file in use is the project's.
    """
    try:
        yield
    except OSError as error:
        if not writing:
            raise
        remedy = _SYSTEM_REMEDIES.get(error.errno or 0, "Check that the disk works.")
        raise OntograftError(f"The project cannot be saved: {error.strerror or error}.", remedy, where) from error
    except (sqlite3.DatabaseError, msgspec.DecodeError, SafetensorError, DamageError) as error:
        if isinstance(error, sqlite3.ProgrammingError):
            raise
        if advice := _SQLITE_REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise OntograftError(f"Nothing was changed: {error}.", advice, where) from error
        remedy = "Restore it from a copy, or run `ontograft expand` again into a new folder."
        raise InputError(f"The project is damaged ({error}).", remedy, where) from error
