"""A tree as a table with a row for each type."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from ontograft.formats import xlsx
from ontograft.formats.delimited import guard, join_rows
from ontograft.formats.fields import plain_key
from ontograft.formats.file import File
from ontograft.formats.trees.master import whole_tree
from ontograft.formats.writing import Export

_PAST_CELL_END = re.compile(rf"\A(.{{{xlsx.LONGEST_CELL - 1}}}).{{2,}}", re.DOTALL)
_COLUMNS = [
    "id",
    "name",
    "parent",
    "other_parents",
    "definition",
    "synonyms",
    "deprecated",
    "replaced_by",
    "new",
    "status",
]


def write(export: Export, stream: BinaryIO) -> None:
    if (source := export.source("table")) and source.whole:
        export.ontology = whole_tree(export.ontology, source)
    stream.write(_workbook(export) if export.format == "xlsx" else _delimited(export))


def _workbook(export: Export) -> bytes:
    def fitted(cell: str) -> str:
        return export.substitute(export.xml_safe(cell), _PAST_CELL_END, r"\1…", "a cell of that length")

    table = [[fitted(cell) for cell in row] for row in rows(export)]
    sheets: dict[str, Iterable[Sequence[Any]]] = {"Types": table}
    if (source := export.source("table")) and source.sheet:
        views = xlsx.views(File(Path(), io.BytesIO(source.content)))
        sheets = {str(view.sheet): (cells for _, cells in view.rows()) for view in views} | {source.sheet: table}
    return xlsx.workbook(sheets)


def _delimited(export: Export) -> bytes:
    def as_text(cell: str) -> str:
        if (guarded := guard(cell)) != cell:
            export.note("An apostrophe was put before text that a spreadsheet would run as a formula.", repr(cell[:40]))
        return guarded

    cells = [[as_text(cell) for cell in row] for row in rows(export)]
    return join_rows(cells, "\t" if export.format == "tsv" else ",")


def rows(export: Export) -> list[list[str]]:
    """The header and the types, with the input's own columns at the end."""
    columns: dict[str, str] = {}
    for name in [*_COLUMNS, *(key for type_ in export.types for key, _ in type_.extras)]:
        columns.setdefault(plain_key(name), name)
    header = list(columns.values())
    table = [header]
    for type_ in export.types:
        parents = export.parents(type_)
        row = {
            "id": type_.id,
            "name": type_.name,
            "parent": "".join(parents[:1]),
            "other_parents": _joined(parents[1:]),
            "definition": type_.definition,
            "synonyms": _joined(type_.synonyms),
            "deprecated": _cell(type_.deprecated),
            "replaced_by": type_.replaced_by,
            "new": _cell(type_.new),
            "status": type_.status,
        }
        for key, value in type_.extras:
            column = columns[plain_key(key)]
            row[column] = f"{row[column]}|{_cell(value)}" if row.get(column) else _cell(value)
        table.append([row.get(column) or "" for column in header])
    return table


def _joined(items: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", item) for item in items)


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
