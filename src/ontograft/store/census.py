"""A few numbers for each mention, in memory, from which a type's mentions are found and counted."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from ontograft.arrays import Floats, Ints
from ontograft.store.database import DamageError

_QUERY = 'SELECT row, cell, day, batch, score, "trigger", document, source FROM mentions ORDER BY row'


@dataclass(frozen=True)
class Census:
    """A `trigger` is a position in `triggers`. A day, a document or a source is 0 where the mention has none."""

    row: Ints
    cell: Ints
    day: Ints
    batch: Ints
    score: Floats
    trigger: Ints
    document: Ints
    source: Ints
    triggers: list[str]


def read(db: sqlite3.Connection, sizes: Ints) -> Census:
    """`sizes` are the cells', which the mentions must bear out."""
    numberings: list[dict[str | None, int]] = [defaultdict(count(1).__next__, {None: 0}) for _ in range(3)]
    shards = [np.empty((8, 0), np.int32)]
    cursor = db.execute(_QUERY)
    try:
        while rows := cursor.fetchmany(20_000):
            columns = list(zip(*rows, strict=True))
            named = (list(map(own.__getitem__, names)) for own, names in zip(numberings, columns[5:], strict=True))
            shards.append(np.array([*columns[:4], np.round(np.array(columns[4]) * 1000), *named], np.int32))
        row, cell, day, batch, score, trigger, document, source = np.concatenate(shards, axis=1)
        fits = np.array_equal(np.bincount(cell, minlength=len(sizes)), sizes)
    except (ValueError, TypeError, OverflowError):
        fits = False
    if not fits:
        raise DamageError("its mentions and cells do not fit together")
    triggers = [trigger or "" for trigger in numberings[0]]
    return Census(row, cell, day, batch, score / 1000, trigger, document, source, triggers)
