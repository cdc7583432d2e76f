"""Sheets of an Excel workbook, in and out."""

import io
import re
import warnings
import zipfile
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


def views(file: File) -> list[View]:
    from openpyxl import load_workbook

    with _decoding(file):
        with zipfile.ZipFile(file.rewound()) as archive:
            limits.check_growth(file.size, sum(part.file_size for part in archive.infolist()), file.name)
        book = load_workbook(file.rewound(), read_only=True, data_only=True, keep_links=False)
    return [View(partial(_rows, file, sheet), sheet.title) for sheet in book.worksheets]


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


def _rows(file: File, sheet: Any) -> Iterator[Row]:
    # The size that a sheet states is often wrong.
    sheet.reset_dimensions()
    rows = enumerate(islice(sheet.iter_rows(), MOST_ROWS), 1)
    while True:
        with _decoding(file):
            batch = [
                (f"{file.name}[{sheet.title}]:{number}", list(map(_value, row))) for number, row in islice(rows, 64)
            ]
        if not batch:
            return
        yield from batch


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")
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
