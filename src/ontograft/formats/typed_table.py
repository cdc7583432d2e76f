"""The user's own rows with further columns, as CSV, TSV, Excel or Parquet."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, time
from itertools import chain
from typing import Any, BinaryIO

import msgspec

from ontograft.errors import InputError
from ontograft.formats.delimited import guard, join_rows

FORMATS = ("csv", "tsv", "xlsx", "parquet")
Rows = Callable[[], Iterable[Mapping[str, Any]]]


def joined(cells: Mapping[str, Any], added: Mapping[str, Any]) -> dict[str, Any]:
    """The user's cells and then the added ones. A column of theirs that has an added one's name gets a prefix."""
    row = {}
    for name, cell in cells.items():
        renamed = name
        while renamed in added or (renamed != name and renamed in cells):
            renamed = f"input_{renamed}"
        row[renamed] = cell
    return row | dict(added)


def write(format: str, rows: Rows, last: Iterable[str], stream: BinaryIO) -> None:
    """`rows` is read twice, first for its columns. Those named in `last` end the table, even one without rows."""
    kinds: dict[str, set[type]] = {}
    for row in rows():
        for name, cell in row.items():
            kinds.setdefault(name, set()).add(type(cell))
    for name in last:
        kinds[name] = kinds.pop(name, set())
    header: list[Any] = list(kinds)
    cells = ([row.get(name) for name in header] for row in rows())
    if format == "parquet":
        _parquet(kinds, cells, stream)
    elif format == "xlsx":
        from ontograft.formats import xlsx

        stream.write(xlsx.workbook({"Coded": _for_excel(chain([header], cells))}))
    else:
        # Excel reads a CSV as UTF-8 only after this mark.
        stream.write(b"\xef\xbb\xbf" * (format == "csv"))
        for line in chain([header], cells):
            stream.write(join_rows([list(map(_for_csv, line))], "," if format == "csv" else "\t"))


def _text(cell: Any) -> str:
    if isinstance(cell, datetime | date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    return cell if isinstance(cell, str) else "" if cell is None else msgspec.json.encode(cell).decode()


def _for_csv(cell: Any) -> str:
    """A number that was read as text, such as -5, is no formula."""
    text = _text(cell)
    return text if text.lstrip("+-").replace(".", "", 1).replace(",", "", 1).isdecimal() else guard(text)


def _for_excel(rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
    from ontograft.formats.xlsx import LONGEST_CELL, MOST_ROWS

    def fitted(cell: Any, number: int) -> Any:
        unfit = isinstance(cell, list | dict) or getattr(cell, "tzinfo", None) or cell in (float("inf"), -float("inf"))
        # Excel keeps 15 digits of a number.
        cell = _text(cell) if unfit or (type(cell) is int and abs(cell) >= 10**15) else cell
        if number > MOST_ROWS or (isinstance(cell, str) and len(cell) > LONGEST_CELL):
            cause = (
                f"Row {number:,} is past Excel's limits of {MOST_ROWS:,} rows and {LONGEST_CELL:,} characters a cell."
            )
            raise InputError(cause, "Use --format csv or parquet.")
        return cell

    return ([fitted(cell, number) for cell in row] for number, row in enumerate(rows, 1))


def _parquet(kinds: Mapping[str, set[type]], rows: Iterator[list[Any]], stream: BinaryIO) -> None:
    from itertools import islice

    import pyarrow as pa
    import pyarrow.parquet as pq

    simple: list[tuple[set[type], Any]] = [
        ({bool}, pa.bool_()),
        ({int}, pa.int64()),
        ({int, float}, pa.float64()),
        ({date}, pa.date32()),
        ({datetime}, pa.timestamp("us")),
    ]

    def arrow_type(used: set[type]) -> Any:
        return next((shape for fitting, shape in simple if used and used <= fitting), pa.string())

    schema = pa.schema({name: arrow_type(used - {type(None)}) for name, used in kinds.items()})
    with pq.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(rows, 20_000)):
            columns = [
                [_text(cell) if field.type == pa.string() and cell is not None else cell for cell in column]
                for field, column in zip(schema, zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))
