"""Reads a project of format 1 into a database of today's format. The folder is left as it is."""

import hashlib
import sqlite3
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from ontograft.arrays import State, group_means, unit
from ontograft.formats.dates import AmbiguousDate, Dates
from ontograft.model.groups import LABELLED, PILE, Group, Groups
from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology, Source
from ontograft.model.state import Draft, Facts, Model
from ontograft.store import array_files, database, mentions, tables
from ontograft.store.format_2 import upgraded_run


def identity(old: sqlite3.Connection) -> str:
    """The same in every process that opens this project, so that one of them may upgrade it for all."""
    return hashlib.sha256(repr(old.execute("SELECT * FROM facts ORDER BY key").fetchall()).encode()).hexdigest()[:16]


def upgraded(old: sqlite3.Connection, folder: Path) -> tuple[sqlite3.Connection, dict[str, State]]:
    names = tables.fact(old, "arrays", dict[str, str])
    states = array_files.read(folder, names)
    run = upgraded_run(tables.fact(old, "run", dict))
    given = tables.records(old, "types", EventType)
    tree = Ontology(given, tables.fact(old, "prefixes", dict[str, str]), tables.fact(old, "source", Source | None))
    decode = msgspec.json.Decoder(Mention).decode
    query = "SELECT m.record, t.text, {} FROM {} m JOIN texts t ON t.id = m.text ORDER BY position"
    parts = {
        LABELLED: old.execute(query.format("json_extract(m.record, '$.type'), 1.0", "labelled")).fetchall(),
        PILE: old.execute(query.format("m.type, m.score", "pile")).fetchall(),
    }
    vectors = states.pop("vectors", {}).get("vectors", np.empty(0))
    if len(vectors) != sum(map(len, parts.values())):
        raise database.DamageError("a mention lacks its vector")

    db, groups = database.blank(), Groups([], np.empty((0, 0), np.float32))
    db.execute("BEGIN")
    tables.save_hashes(db)
    for (kind, rows), part_vectors in zip(parts.items(), np.split(vectors, [len(parts[LABELLED])]), strict=True):
        part = [replace(decode(record), text=text, type=type_) for record, text, type_, _ in rows]
        # Opening a project needs no dictionary, so here a trigger is a family of its own.
        keys: dict[tuple[str, str | None], int] = {}
        numbers = np.array([keys.setdefault((m.plain_trigger, m.type), len(keys)) for m in part], np.intp)
        sizes = np.bincount(numbers).tolist()
        made = [Group(kind, word, type_, type_, size) for (word, type_), size in zip(keys, sizes, strict=True)]
        first = groups.extend(made, group_means(unit(part_vectors), numbers, len(made))).start
        scores = np.array([row[3] for row in rows], float)
        arrival = mentions.Arrival(1, _days(part), kind == LABELLED)
        mentions.insert(db, part, part_vectors, numbers + first, scores, arrival)
    known_types, cluster_types = (tables.fact(old, key, tuple) for key in ("known_types", "cluster_types"))
    model = Model(known_types, cluster_types, len(parts[PILE]), "epochs" in run.recipe.steps["cluster"].settings)
    tables.put_fact(db, "facts", Facts(identity(old), run, model, tree.last_number(run.prefix, run.base_iri)))
    tables.put_fact(db, "arrays", {stage: name for stage, (name, _) in array_files.packed(states).items()})
    tables.put_trees(db, [tree])
    tables.append(db, "drafts", tables.records(old, "proposals", Draft))
    tables.put_groups(db, groups)
    tables.put_concepts(db, tables.concepts(old))
    db.execute("COMMIT")
    return db, states


def _days(part: list[Mention]) -> dict[str, int]:
    dates = Dates()
    for mention in part:
        if mention.date:
            dates.notice(mention.date, "")
    try:
        return dates.days(None, lambda *_: None)
    except AmbiguousDate:
        return {}
