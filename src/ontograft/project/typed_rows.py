"""The answers of `assign` as JSON lines or as a table, and which of them need a person."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict

from ontograft._util.progress import counted, log
from ontograft.formats.typed_table import joined
from ontograft.model.recipe import Unit
from ontograft.model.results import TypedMention
from ontograft.model.rows import unpack_row
from ontograft.store import database

# Unless the user names a precision, a type counts as sure from this probability up.
USUAL_PRECISION = 0.9
_COLUMNS = ("type_id", "type_name", "type_path", "score", "runner_up", "evidence")


def lowest_score(scores: Iterable[float], precision: float) -> float:
    """The lowest threshold above which calibrated scores have a mean of `precision` or more."""
    values, counts = (array[::-1] for array in np.unique(np.fromiter(scores, float), return_counts=True))
    passing = values[np.cumsum(values * counts) >= precision * np.cumsum(counts)]
    return float(passing.min(initial=np.inf))


class TypedRows:
    """Holds the answers on disk, since the threshold and a table's columns depend on all of them."""

    def __init__(self, shards: Iterable[list[TypedMention]], unit: Unit, is_raw: bool, precision: float | None) -> None:
        self._db: sqlite3.Connection = database.private()
        weakref.finalize(self, self._db.close)
        self._db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE answers (score, answer); BEGIN")
        for shard in shards:
            rows = ((None if t.by_person else t.score, msgspec.msgpack.encode(t)) for t in shard)
            self._db.executemany("INSERT INTO answers VALUES (?, ?)", rows)
        self._unit, self.is_raw = unit, is_raw
        self._threshold = None if precision is None else self._choose_threshold(precision)
        self.columns = _COLUMNS if precision is None else (*_COLUMNS, "needs_review", "sure_of")

    def lines(self) -> Iterator[dict[str, Any]]:
        for typed in self._answers():
            line = asdict(typed.assignment) | {"type_name": typed.name}
            if self._unit == "record":
                line |= {"runner_up": typed.runner_up, "evidence": typed.evidence, "sure_of": typed.sure_of}
            yield line | self._place(typed) | self._review(typed)

    def table(self) -> Iterator[dict[str, Any]]:
        for typed in self._answers():
            m, path, evidence = typed.mention, " > ".join(typed.path), "; ".join(typed.evidence)
            if m.row:
                cells = unpack_row(m.row)[1]
            elif self.is_raw:
                cells = {}
            else:
                cells = {"id": m.id, "text": m.text} | ({"start": m.start, "end": m.end} if m.end else {})
            answer = (typed.type, typed.name, path or None, typed.score, typed.runner_up, evidence or None)
            place = {name: cell for name, cell in self._place(typed).items() if cells.get(name) != cell}
            yield joined(cells, place | dict(zip(_COLUMNS, answer, strict=True)) | self._review(typed))

    def _answers(self) -> Iterator[TypedMention]:
        decode = msgspec.msgpack.Decoder(TypedMention).decode
        return (decode(answer) for (answer,) in self._db.execute("SELECT answer FROM answers"))

    def _place(self, typed: TypedMention) -> dict[str, Any]:
        m = typed.mention
        return {"document": m.document, "sentence": m.text, "trigger": m.trigger} if self.is_raw else {}

    def _review(self, typed: TypedMention) -> dict[str, Any]:
        if self._threshold is None:
            return {}
        unsure = not typed.by_person and (typed.type is None or typed.score < self._threshold)
        return {"needs_review": unsure, "sure_of": typed.sure_of if unsure else None}

    def _choose_threshold(self, precision: float) -> float:
        scores = [score for (score,) in self._db.execute("SELECT score FROM answers WHERE score IS NOT NULL")]
        threshold = lowest_score(filter(None, scores), precision)
        coded = sum(score >= threshold for score in scores)
        share = f"{coded:,} of {counted(len(scores), 'uncoded record')} can be coded ({coded / (len(scores) or 1):.0%})"
        log.info(f"At a precision of {precision:.0%}, {share}. The others are marked needs_review.")
        return threshold
