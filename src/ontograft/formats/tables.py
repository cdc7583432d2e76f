"""Tables as records: finding the header, whatever holds the rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from ontograft.errors import InputError
from ontograft.formats.fields import Record, is_missing, listed, plain_key
from ontograft.formats.file import File
from ontograft.formats.reading import Context

Row = tuple[str, Sequence[Any]]
# How many of a row's cells name a field, or 0 if the row lacks one that is needed.
HeaderTest = Callable[[Sequence[str]], int]

_TITLE_ROWS = 30
_FURTHER_HEADER_ROWS = 2
# What Qualtrics and SurveyMonkey write under the names of the columns.
_SURVEY_HEADING = re.compile(r'\{"ImportId":.*|Open-Ended Response')
# A unit in brackets, or a tag of the Humanitarian Exchange Language.
_UNIT_OR_TAG = re.compile(r"\([^()]*\)|#[a-z_]+( ?\+\w+)*")


class Unsplittable(InputError):
    """A row that makes no sense with this separator, which may just be the wrong one."""


@dataclass(frozen=True)
class View:
    """One way to see a file as rows: by one separator of a text file, or one sheet of a workbook."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None


@dataclass(frozen=True)
class Table:
    """The rows of a view below its header. `continued` holds the further sheets of the same table."""

    view: View
    position: int
    where: str
    header: list[str]
    test: HeaderTest
    continued: tuple["Table", ...] = ()
    unread_sheets: tuple[str, ...] = ()

    def records(self, context: Context) -> Iterator[tuple[str, Record]]:
        parts = (self, *self.continued)
        if self.continued:
            sheets = listed(part.view.sheet for part in parts)
            context.note(f"These sheets were read as one table: {sheets}. --column sheet=NAME picks one.")
        if self.unread_sheets:
            context.note(f"These sheets were not read: {listed(self.unread_sheets)}. --column sheet=NAME picks one.")
        for part in parts:
            yield from part._sheet_records(context)

    def _sheet_records(self, context: Context) -> Iterator[tuple[str, Record]]:
        columns, width = self._columns(context), len(self.header)
        rows = islice(_filled(self.view.rows()), self.position + 1, None)
        first_rows = list(islice(rows, _FURTHER_HEADER_ROWS))
        headings = max((n for n, (_, cells) in enumerate(first_rows, 1) if self._is_heading(cells, n)), default=0)
        for where, _ in first_rows[:headings]:
            context.note("A row below the header was taken for a part of it.", where)
        for where, cells in chain(first_rows[headings:], rows):
            if self.view.sheet is None and len(cells) > width and not all(map(is_missing, cells[width:])):
                cause = f"The row has {len(cells)} cells, but the header has {width}."
                context.bad(InputError(cause, "Put double quotes around a cell that holds the separator.", where))
            elif any(cell != name for cell, name in zip(cells, self.header, strict=False)) or len(cells) < width:
                yield where, {name: cells[index] if index < len(cells) else None for index, name in columns}

    def _columns(self, context: Context) -> list[tuple[int, str]]:
        """Each named column with its index. A repeated name gets a number, unless it names a field."""
        keys, names = Counter(plain_key(name) for name in self.header if name), Counter(self.header)
        chosen = {plain_key(name) for _, name in context.columns if names[name] == 1}
        repeated = [name for name in self.header if name and keys[plain_key(name)] > 1]
        ambiguous = {name: None for name in repeated if plain_key(name) not in chosen}
        others = [name for name in self.header if name not in ambiguous]
        if self.test(others) < self.test(self.header):
            raise InputError(f"Several columns have one name: {listed(ambiguous)}.", "Rename them.", self.where)
        uses: Counter[str] = Counter()
        columns = []
        for index, name in enumerate(self.header):
            uses[name] += 1
            if name:
                columns.append((index, name if uses[name] == 1 else f"{name} ({uses[name]})"))
        return columns

    def _is_heading(self, cells: Sequence[Any], distance: int) -> bool:
        """Whether a row gives the columns' names again, or a survey tool's description of them."""
        pairs = [(str(cell), name) for cell, name in zip(cells, self.header, strict=False) if not is_missing(cell)]
        return (
            (distance == 1 and sum(plain_key(cell) == plain_key(name) for cell, name in pairs) > 1)
            or any(_SURVEY_HEADING.fullmatch(cell) for cell, _ in pairs)
            or (len(pairs) > 1 and all(_UNIT_OR_TAG.fullmatch(cell) for cell, _ in pairs))
        )


def views(file: File, *, indented: bool = False) -> list[View]:
    """With `indented`, a workbook's indented cells start with spaces."""
    # Both modules import this one.
    from ontograft.formats import delimited, xlsx

    return xlsx.views(file, indented) if file.is_zip else delimited.views(file)


def find_table(candidates: list[View], test: HeaderTest, context: Context) -> Table | None:
    """The row that looks most like a header, and the sheets with like headers. Rows above a header are a title."""
    by_sheet: dict[str | None, tuple[int, Table]] = {}
    filled_sheets: dict[str | None, None] = {}
    for view in candidates:
        for position, (where, header) in enumerate(_opening(view)):
            filled_sheets[view.sheet] = None
            if (score := test(header)) > by_sheet.get(view.sheet, (0,))[0]:
                by_sheet[view.sheet] = score, Table(view, position, where, header, test)
            if score > 1:
                break
    if chosen := by_sheet.get(dict(context.columns).get("sheet", "")):
        context.mapped_fields.add("sheet")
        return chosen[1]
    if not by_sheet:
        return None
    top_score, best = max(by_sheet.values(), key=lambda scored: scored[0])
    parts = {sheet: table for sheet, (_, table) in by_sheet.items() if table is best or _are_alike(table, best)}
    if rivals := [sheet for sheet, (score, _) in by_sheet.items() if score == top_score and sheet not in parts]:
        cause = f"Several sheets hold such a table, with different columns: {listed([best.view.sheet, *rivals])}."
        raise InputError(cause, "Choose one with --column sheet=NAME.", best.where)
    first, *continued = parts.values()
    unread = tuple(sheet for sheet in filled_sheets if sheet and sheet not in parts)
    return replace(first, continued=tuple(continued), unread_sheets=unread)


def _are_alike(table: Table, other: Table) -> bool:
    """Whether most names of the shorter header are in the other."""
    names, other_names = ({plain_key(name) for name in each.header if name} for each in (table, other))
    return 2 * len(names & other_names) > min(len(names), len(other_names))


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
