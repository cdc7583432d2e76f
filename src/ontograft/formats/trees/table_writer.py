"""A tree as a table with a row for each type."""

import codecs
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from ontograft.formats import xlsx
from ontograft.formats.delimited import guard, join_rows
from ontograft.formats.fields import plain_key
from ontograft.formats.file import File
from ontograft.formats.tables import Table
from ontograft.formats.trees import table_edits
from ontograft.formats.trees.master import whole_tree
from ontograft.formats.writing import Export
from ontograft.formats.xlsx_edits import Cells, with_cells
from ontograft.model.ontology import EventType, Source

_PAST_CELL_END = re.compile(rf"\A(.{{{xlsx.LONGEST_CELL - 1}}}).{{2,}}", re.DOTALL)


def write(export: Export, stream: BinaryIO) -> None:
    source = export.source("table")
    if source and source.whole:
        export.ontology = whole_tree(export.ontology, source)
    content = _edited_master(export, source) if source else None
    export.keeps_source = content is not None
    stream.write(content or (_workbook(export, source) if export.format == "xlsx" else _delimited(export)))


def _edited_master(export: Export, source: Source) -> bytes | None:
    """A workbook is always edited. A text table gets ontograft's own layout unless it replaces its master."""
    if export.format == "xlsx" and source.sheet:
        return table_edits.edited(export.ontology, source, "xlsx", partial(_edited_workbook, export))
    if export.format != "xlsx" and not source.sheet and export.replaces_master:
        return table_edits.edited(export.ontology, source, export.format, partial(_edited_text, export))
    return None


def _edited_workbook(export: Export, file: File, master_table: Table, changes: dict[str, Cells]) -> bytes | None:
    fitted = {sheet: {at: _fitted(export, text) for at, text in cells.items()} for sheet, cells in changes.items()}
    return with_cells(file.content(), fitted)


def _edited_text(export: Export, file: File, master_table: Table, changes: dict[str, Cells]) -> bytes | None:
    """Rows that do not change keep their quotes and spacing."""
    # Only a table in Markdown has a sheet's name.
    if master_table.view.sheet:
        return None
    if not (cells := changes.get("")):
        return file.content()
    places, rows = zip(*master_table.view.rows(), strict=True)
    lines, starts = [line for _, line in file.lines()], [int(where.rpartition(":")[2]) - 1 for where in places]
    texts = ["".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
    header_row = places.index(master_table.where)
    separator, line_end = max(",\t;|", key=texts[header_row].count), "\r\n" if "\r\n" in texts[header_row] else "\n"
    width = max(len(master_table.header), *(column + 1 for _, column in cells))
    texts += [""] * (1 + max(row for row, _ in cells) - len(texts))
    for index in range(header_row, len(texts)):
        old = list(rows[index]) if index < len(rows) else []
        new = old + [""] * (width - len(old))
        new = [_guarded(export, cells[index, c]) if (index, c) in cells else cell for c, cell in enumerate(new)]
        text = texts[index].rstrip("\r\n") if new == old or not any(new) else join_rows([new], separator).decode()[:-1]
        texts[index] = text + line_end
    with suppress(UnicodeEncodeError):
        if not file.content().startswith(codecs.BOM_UTF8):
            return "".join(texts).encode(file.encoding)
    return "".join(texts).encode("utf-8-sig")


def _workbook(export: Export, source: Source | None) -> bytes:
    cells = [[_fitted(export, cell) for cell in row] for row in _rows(export)]
    sheets: dict[str, Iterable[Sequence[Any]]] = {"Types": cells}
    if source and source.sheet:
        export.note("The workbook's own cells cannot take the edits, so it was written anew, with values alone.")
        old_sheets = xlsx.views(File(Path(), io.BytesIO(source.content)))
        sheets = {str(view.sheet): (row for _, row in view.rows()) for view in old_sheets} | {source.sheet: cells}
    return xlsx.workbook(sheets)


def _delimited(export: Export) -> bytes:
    cells = [[_guarded(export, cell) for cell in row] for row in _rows(export)]
    return join_rows(cells, "\t" if export.format == "tsv" else ",")


def _fitted(export: Export, cell: str) -> str:
    return export.substitute(export.xml_safe(cell), _PAST_CELL_END, r"\1…", "a cell of that length")


def _guarded(export: Export, cell: str) -> str:
    if (guarded := guard(cell)) != cell:
        export.note("An apostrophe was put before text that a spreadsheet would run as a formula.", repr(cell[:40]))
    return guarded


def _rows(export: Export) -> list[list[str]]:
    """The header and the types, with the input's own columns at the end."""
    columns: dict[str, str] = {}
    fields = table_edits.fields_of(EventType("", ""), export.ontology)
    for name in [*fields, *(key for type_ in export.types for key, _ in type_.extras)]:
        columns.setdefault(plain_key(name), name)
    header = list(columns.values())
    rows = [header]
    for type_ in export.types:
        row = table_edits.fields_of(type_, export.ontology)
        for key, value in type_.extras:
            column = columns[plain_key(key)]
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            row[column] = f"{row[column]}|{text}" if row.get(column) else text
        rows.append([row.get(column, "") for column in header])
    return rows
