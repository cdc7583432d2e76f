"""The project's SQLite database. Records are stored as JSON, and each distinct text once."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from ontograft.arrays import State
from ontograft.errors import InputError
from ontograft.expansion import Assignment, Concept, Expansion, Model, Proposal, Run
from ontograft.mention import Mention
from ontograft.ontology import EventType, Ontology, Source

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"ogft")

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE types (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE proposals (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE concepts (key TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE labelled (position INTEGER PRIMARY KEY, text INTEGER NOT NULL REFERENCES texts, record TEXT NOT NULL);
CREATE TABLE pile (
    position INTEGER PRIMARY KEY, text INTEGER NOT NULL REFERENCES texts, record TEXT NOT NULL, type TEXT, score REAL
);
"""

Value = TypeVar("Value")


def is_project(path: Path) -> bool:
    """Whether the file's header says that ontograft wrote it, however damaged the rest may be."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return int.from_bytes(stream.read(72)[68:]) == APPLICATION_ID


def write(path: Path, expansion: Expansion, array_files: dict[str, str]) -> None:
    facts = {
        "run": expansion.run,
        "prefixes": expansion.base.prefixes,
        "source": expansion.base.source,
        "known_types": expansion.model.known_types,
        "cluster_types": expansion.model.cluster_types,
        "arrays": array_files,
    }
    distinct = dict.fromkeys(mention.text for mention in (*expansion.labelled, *expansion.pile))
    texts = {text: number for number, text in enumerate(distinct)}

    def row(mention: Mention) -> tuple[int, str]:
        return texts[mention.text], _json(replace(mention, text=""))

    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(_SCHEMA)
        db.executemany("INSERT INTO facts VALUES (?, ?)", ((key, _json(value)) for key, value in facts.items()))
        db.executemany("INSERT INTO types VALUES (NULL, ?)", ([_json(type_)] for type_ in expansion.base.values()))
        db.executemany("INSERT INTO proposals VALUES (NULL, ?)", ([_json(found)] for found in expansion.proposals))
        concepts = ((key, concept.name, concept.description) for key, concept in sorted(expansion.concepts.items()))
        db.executemany("INSERT INTO concepts VALUES (?, ?, ?)", concepts)
        db.executemany("INSERT INTO texts VALUES (?, ?)", enumerate(texts))
        db.executemany("INSERT INTO labelled VALUES (NULL, ?, ?)", map(row, expansion.labelled))
        typed = zip(expansion.pile, expansion.assignments, strict=True)
        db.executemany("INSERT INTO pile VALUES (NULL, ?, ?, ?, ?)", ((*row(m), a.type, a.score) for m, a in typed))


def read(path: Path, read_arrays: Callable[[str], State]) -> Expansion:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            cause = f"The project has format {version}, and this ontograft reads formats up to {FORMAT_VERSION}."
            raise InputError(cause, "Upgrade ontograft.", str(path.parent))
        facts = dict(db.execute("SELECT key, value FROM facts"))
        texts = dict(db.execute("SELECT id, text FROM texts"))
        concepts = {key: Concept(*words) for key, *words in db.execute("SELECT key, name, description FROM concepts")}
        types = _records(db, "types", EventType)
        proposals = _records(db, "proposals", Proposal)
        labelled = db.execute("SELECT text, record FROM labelled ORDER BY position").fetchall()
        pile = db.execute("SELECT text, record, type, score FROM pile ORDER BY position").fetchall()

    def fact(key: str, shape: Any) -> Any:
        return msgspec.json.decode(facts[key], type=shape)

    def mentions(rows: list[Any]) -> tuple[Mention, ...]:
        decode = msgspec.json.Decoder(Mention).decode
        return tuple(replace(decode(record), text=texts[text]) for text, record, *_ in rows)

    states = {group: read_arrays(name) for group, name in fact("arrays", dict[str, str]).items()}
    vectors = states.pop("vectors")["vectors"]
    pile_mentions = mentions(pile)
    return Expansion(
        run=fact("run", Run),
        base=Ontology(types, fact("prefixes", dict[str, str]), fact("source", Source | None)),
        labelled=mentions(labelled),
        pile=pile_mentions,
        assignments=tuple(Assignment(m.id, *row[2:]) for m, row in zip(pile_mentions, pile, strict=True)),
        proposals=proposals,
        model=Model(states, fact("known_types", tuple[str, ...]), fact("cluster_types", tuple[str | None, ...])),
        vectors=vectors,
        concepts=concepts,
    )


def _records(db: sqlite3.Connection, table: str, shape: type[Value]) -> tuple[Value, ...]:
    decode = msgspec.json.Decoder(shape).decode
    return tuple(decode(record) for (record,) in db.execute(f"SELECT record FROM {table} ORDER BY position"))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
