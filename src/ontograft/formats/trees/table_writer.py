"""A tree as a table with a row for each type."""

import re
from collections.abc import Iterable
from typing import Any, BinaryIO

import msgspec

from ontograft.formats.delimited import guard, join_rows
from ontograft.formats.writing import Export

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
    def as_text(cell: str) -> str:
        if (guarded := guard(cell)) != cell:
            export.note("An apostrophe was put before text that a spreadsheet would run as a formula.", repr(cell[:40]))
        return guarded

    cells = [[as_text(cell) for cell in row] for row in rows(export)]
    stream.write(join_rows(cells, "\t" if export.format == "tsv" else ","))


def rows(export: Export) -> list[list[str]]:
    """The header and the types, with the input's own columns at the end."""
    header = list(dict.fromkeys([*_COLUMNS, *(key for type_ in export.types for key, _ in type_.extras)]))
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
            row[key] = f"{row[key]}|{_cell(value)}" if row.get(key) else _cell(value)
        table.append([row.get(column) or "" for column in header])
    return table


def _joined(items: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", item) for item in items)


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
