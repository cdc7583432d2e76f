"""What a project knows of its documents, and of the files that its records came from. Format 2 kept neither."""

import sqlite3
from collections.abc import Iterable, Mapping

import msgspec

from ontograft.model.document import Document
from ontograft.store.database import FORMAT_VERSION, version


def read(db: sqlite3.Connection) -> dict[str, Document]:
    """Every document by its name, also those that have no mention and those that only a mention names."""
    decode = msgspec.json.Decoder(Document).decode
    saved = db.execute("SELECT name, record FROM documents") if version(db) == FORMAT_VERSION else ()
    documents = {name: decode(record) for name, record in saved}
    return {name: Document(name) for name in sizes(db) if name not in documents} | documents


def sizes(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT document, count(*) FROM mentions WHERE document IS NOT NULL GROUP BY document"))


def write(db: sqlite3.Connection, changes: Mapping[str, Document | None]) -> None:
    """None deletes a document."""
    db.executemany("DELETE FROM documents WHERE name = ?", zip(changes))
    rows = ((name, msgspec.json.encode(document).decode()) for name, document in changes.items() if document)
    db.executemany("INSERT INTO documents VALUES (?, ?)", rows)


def record_files(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, str]:
    """The label of the file of each of these records, by its id."""
    query = "SELECT id, file FROM record_files WHERE id = ?"
    return dict(row for id in ids for row in db.execute(query, [id])) if version(db) == FORMAT_VERSION else {}


def records_in(db: sqlite3.Connection, files: Iterable[str]) -> list[str]:
    """The ids of the records from files with these labels."""
    query = "SELECT id FROM record_files WHERE file IN (SELECT value FROM json_each(?))"
    return [id for (id,) in db.execute(query, [msgspec.json.encode(list(files)).decode()])]


def write_record_files(db: sqlite3.Connection, files: Iterable[tuple[str, str]]) -> None:
    db.executemany("INSERT OR REPLACE INTO record_files VALUES (?, ?)", files)
