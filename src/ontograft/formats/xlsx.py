"""Sheets of an Excel workbook, in and out."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.tables import Row, View

MOST_ROWS = 1 << 20
LONGEST_CELL = 32_767
_MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")


def views(file: File, indented: bool = False) -> list[View]:
    from openpyxl import load_workbook

    with _decoding(file):
        limits.check_growth(file.size, sum(file.zip_sizes().values()), file.name)
        book = load_workbook(file.rewound(), read_only=True, data_only=True, keep_links=False)
    return [View(partial(_rows, file, sheet, indented), sheet.title) for sheet in book.worksheets]


@contextmanager
def _decoding(file: File) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    # openpyxl reports a damaged part with whatever exception its parsing happens to meet.
    except Exception as error:
        remedy = "Save it again as .xlsx or CSV. If it is an archive, unpack it."
        raise InputError(f"The file is not a readable Excel workbook: {error}.", remedy, file.name) from None


def _rows(file: File, sheet: Any, indented: bool) -> Iterator[Row]:
    # The size that a sheet states is often wrong.
    sheet.reset_dimensions()
    values = ([_value(cell, indented) for cell in row] for row in islice(sheet.iter_rows(), MOST_ROWS))
    rows = _unmerged(values, sheet)
    while True:
        with _decoding(file):
            batch = [(f"{file.name}[{sheet.title}]:{number}", cells) for number, cells in islice(rows, 64)]
        if not batch:
            return
        yield from batch


def _unmerged(rows: Iterable[list[Any]], sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """Numbered rows. A cell that is merged over several rows has its value in each that holds anything else."""
    last_rows = _merged_ranges(sheet)
    merged: dict[int, tuple[int, Any]] = {}  # by column: the range's last row, and its value
    for number, cells in enumerate(rows, 1):
        if last_rows and any(cell is not None for cell in cells):
            merged = {column: held for column, held in merged.items() if held[0] >= number}
            for column, cell in enumerate(cells):
                if cell is not None and (last_row := last_rows.get((number, column))):
                    merged[column] = last_row, cell
            cells += [None] * (max(merged, default=0) + 1 - len(cells))
            for column, (_, cell) in merged.items():
                cells[column] = cell
        yield number, cells


def _merged_ranges(sheet: Any) -> dict[tuple[int, int], int]:
    """The last row of each merged range, by its first cell. openpyxl has none for a sheet that it streams."""
    from openpyxl.utils import column_index_from_string

    last_rows, block = {}, b""
    with sheet._get_source() as source:
        while more := source.read(limits.MEGABYTE):
            block = block[-64:] + more
            for column, first, last in _MERGED_RANGE.findall(block):
                last_rows[int(first), column_index_from_string(column.decode()) - 1] = int(last)
    return last_rows


def _value(cell: Any, indented: bool) -> Any:
    if isinstance(cell.value, str):
        indent = int(cell.alignment.indent) if indented else 0
        return "  " * indent + cell.value.replace("_x000D_", "\r")
    # A number shown as 007 is meant so.
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def workbook(sheets: Mapping[str, Iterable[Sequence[Any]]]) -> bytes:
    """Strings become text cells, whatever they look like."""
    from xlsxwriter import Workbook

    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(content := io.BytesIO(), options) as book:
        # The clock would make each export differ.
        book.set_properties({"created": datetime(2000, 1, 1)})
        text = book.add_format({"num_format": "@"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name[:31])
            sheet.freeze_panes(1, 0)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if not isinstance(cell, str):
                        sheet.write(row, column, cell)
                    elif cell.startswith("<r>") and cell.endswith("</r>"):
                        # XlsxWriter would take this for its own markup and write it unescaped.
                        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
                    elif cell:
                        sheet.write_string(row, column, cell, text)
            sheet.autofit(400)
    return content.getvalue()
