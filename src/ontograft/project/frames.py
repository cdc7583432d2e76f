"""A project's results as pandas or polars data frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, Literal

from ontograft.errors import InputError, suggest
from ontograft.formats.frames import Frame
from ontograft.formats.typed_table import joined
from ontograft.project.assign import AssignMethods

Library = Literal["pandas", "polars"]
# Each column's name and kind of value, so that a frame has them also without rows.
Columns = Mapping[str, type]

# The cells of `_TYPE` for each id.
Types = dict[str | None, Sequence[object]]
_POSITION = "ontograft position"
_TYPE: Columns = {"type_id": str, "type_name": str, "type_path": str}
_ASSIGNMENTS: Columns = {"id": str, "text": str, "trigger": str, "document": str, "date": str, **_TYPE, "score": float}
_PROPOSALS: Columns = {
    **_TYPE,
    **{"parent_id": str, "definition": str, "status": str, "size": int, "documents": int},
    **{"confidence": float, "common_words": str},
}
_TRENDS: Columns = {**_TYPE, "period": str, "count": int, "first_seen": str, "direction": str}
_NOT_TEXT: Columns = {"score": float, "needs_review": bool}


class FrameMethods(AssignMethods):
    def assign_frame(
        self, frame: Frame, *, nearest: bool = False, precision: float | None = None, **reading: Any
    ) -> Any:
        """`assign_table` for a pandas or polars frame, as a frame of that library with its index and column types.

        A row of raw text is repeated for each of its triggers, and left out if it has none.
        """
        import narwhals as nw

        given = nw.from_native(frame, eager_only=True, pass_through=True)
        if not isinstance(given, nw.DataFrame):
            raise InputError(f"A {type(frame).__name__} is no data frame.", "Give it to `assign_table`.")
        typed = self._typed_rows(given.with_row_index(_POSITION).to_native(), nearest, precision, reading, True)
        rows = sorted(typed.table(), key=lambda row: row[_POSITION])
        places = [name for name in ("sentence", "trigger") if typed.is_raw]
        added = {name: _NOT_TEXT.get(name, str) for name in (*places, *typed.columns)}
        names = dict(zip(given.columns, joined(dict.fromkeys(given.columns), added), strict=False))
        answers = _frame(([row.get(name) for name in added] for row in rows), added, given.implementation)
        repeated = given.rename(names)[[row[_POSITION] for row in rows], :]
        return repeated.with_columns(*answers.iter_columns()).to_native()

    def frame(self, table: Literal["assignments", "proposals", "trends"], library: Library = "pandas") -> Any:
        """The pile's `assignments`, the `proposals`, or `trends` with a row for each type and period."""
        tables = {
            "assignments": (self._assignment_rows, _ASSIGNMENTS),
            "proposals": (self._proposal_rows, _PROPOSALS),
            "trends": (self._trend_rows, _TRENDS),
        }
        for choice, choices in ((table, list(tables)), (library, ["pandas", "polars"])):
            if choice not in choices:
                raise InputError(f"There is no frame for {choice!r}.", suggest(choice, choices))
        if not find_spec(library):
            raise InputError(f"{library} is not installed.", f"Install it with: pip install {library}")
        rows, columns = tables[table]
        with self._reading() as snapshot:
            tree = snapshot.ontology
            types: Types = {id: (id, tree[id].name, " > ".join(tree.path_names(id))) for id in tree}
            return _frame(rows(types | {None: (None, None, None)}), columns, library).to_native()

    def _assignment_rows(self, types: Types) -> Iterator[Sequence[object]]:
        for m, answer in zip(self.pile, self.assignments, strict=True):
            yield m.id, m.text, m.trigger or None, m.document, m.date, *types[answer.type], answer.score

    def _proposal_rows(self, types: Types) -> Iterator[Sequence[object]]:
        for p in self.proposals:
            words = "; ".join(word for word, _ in p.triggers)
            yield *types[p.id], p.parent, p.definition, p.status, p.size, p.documents, p.confidence, words

    def _trend_rows(self, types: Types) -> Iterator[Sequence[object]]:
        overview = self.overview()
        for row in (row for row in overview.types if any(row.trend.counts)):
            for period, count in zip(overview.periods, row.trend.counts, strict=True):
                yield *types[row.id], period, count, row.trend.first_seen, row.trend.direction


def _frame(rows: Iterable[Sequence[object]], columns: Columns, library: Any) -> Any:
    import narwhals as nw

    kinds = {str: nw.String(), int: nw.Int64(), float: nw.Float64(), bool: nw.Boolean()}
    listed = list(rows)
    cells = {name: [row[index] for row in listed] for index, name in enumerate(columns)}
    return nw.from_dict(cells, {name: kinds[kind] for name, kind in columns.items()}, backend=library)
