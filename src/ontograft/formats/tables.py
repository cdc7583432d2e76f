"""Tables as records: finding the header, whatever holds the rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

from ontograft.errors import InputError
from ontograft.formats.fields import Record, is_missing, listed, plain_key
from ontograft.formats.file import File
from ontograft.formats.reading import Context

Row = tuple[str, Sequence[Any]]
# How many of a row's cells name a field, or 0 if the row lacks one that is needed.
HeaderTest = Callable[[Sequence[str]], int]

_TITLE_ROWS = 30


class Unsplittable(InputError):
    """A row that makes no sense with this separator, which may just be the wrong one."""


@dataclass(frozen=True)
class View:
    """One way to see a file as rows: by one separator of a text file, or one sheet of a workbook."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None


@dataclass(frozen=True)
class Table:
    view: View
    position: int
    where: str
    header: list[str]

    def records(self, context: Context) -> Iterator[tuple[str, Record]]:
        named = [plain_key(name) for name in self.header if name]
        if len(set(named)) < len(named):
            repeated = next(name for name in self.header if named.count(plain_key(name)) > 1)
            raise InputError(f"Two columns are called {repeated!r}.", "Rename or remove one.", self.where)
        columns = [(index, name) for index, name in enumerate(self.header) if name]
        width = len(self.header)
        for where, cells in islice(_filled(self.view.rows()), self.position + 1, None):
            if len(cells) > width and not all(map(is_missing, cells[width:])):
                cause = f"The row has {len(cells)} cells, but the header has {width}."
                context.bad(InputError(cause, "Put double quotes around a cell that holds the separator.", where))
            elif any(cell != name for cell, name in zip(cells, self.header, strict=False)) or len(cells) < width:
                yield where, {name: cells[index] if index < len(cells) else None for index, name in columns}


def views(file: File) -> list[View]:
    found: list[View] = import_module(f"ontograft.formats.{'xlsx' if file.is_zip else 'delimited'}").views(file)
    return found


def find_table(candidates: list[View], test: HeaderTest, context: Context) -> Table | None:
    """The view and the row that look most like a header. Rows above it are a title."""
    scored = []
    for view in candidates:
        for position, (where, header) in enumerate(_opening(view)):
            if score := test(header):
                scored.append((score, Table(view, position, where, header)))
            if score > 1:
                break
    if chosen := [pair for pair in scored if pair[1].view.sheet == context.reading.columns.get("sheet", "")]:
        context.mapped_fields.add("sheet")
    scored = chosen or scored
    most = max((score for score, _ in scored), default=0)
    best = [table for score, table in scored if score == most]
    if len(sheets := dict.fromkeys(table.view.sheet for table in best)) > 1:
        cause = f"Several sheets hold such a table: {listed(sheets)}."
        raise InputError(cause, "Choose one with --column sheet=NAME.", best[0].where)
    return best[0] if best else None


def no_header(candidates: Iterable[View], file: File, expected: str) -> InputError:
    firsts = [row for view in candidates for row in islice(_opening(view), 1)]
    where, header = max(firsts, key=lambda row: len(row[1]), default=(file.name, []))
    remedy = "Add a header, rename the columns, or map them with --column FIELD=NAME."
    return InputError(f"No header row has {expected}. The first row has: {listed(header)}.", remedy, where)


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    """Without the empty rows, and the fence of a table that was copied from Markdown."""
    return (row for row in rows if not all(map(is_missing, row[1])) and row[1] != ["```"])


def _opening(view: View) -> Iterator[tuple[str, list[str]]]:
    try:
        for where, cells in islice(_filled(view.rows()), _TITLE_ROWS):
            yield where, ["" if cell is None else str(cell).strip() for cell in cells]
    except Unsplittable:
        return
