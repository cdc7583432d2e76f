"""Rows of CSV and TSV files, and of Markdown tables."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.recognise import CONFLICT, CONFLICT_MARKER
from ontograft.formats.tables import Row, Unsplittable, View

# What a spreadsheet would run. Apostrophes before it count too, so that `unguard` undoes `guard` exactly.
FORMULA = re.compile(r"'*[=+\-@]")
_MARKDOWN_RULE = re.compile(r"(?=.*\|)[ |:]*+-[-|: ]*+$")
_MARKDOWN_BAR = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"\A(\*\*|`)(.+)\1\Z")


def views(file: File) -> list[View]:
    if file.suffix not in (".csv", ".tsv", ".tab") and any(map(_MARKDOWN_RULE.match, file.head.splitlines())):
        return _markdown_views(file)
    separators = "\t,;|" if file.suffix in (".tsv", ".tab") else ",\t;|"
    return [View(partial(_rows, file, mark)) for mark in separators if mark in file.head or mark == separators[0]]


def _markdown_views(file: File) -> list[View]:
    """Each table as a sheet, and the other text but the headings as one more."""
    file.check_size(limits.RECORD)
    tables: list[list[Row]] = []
    other_lines: list[Row] = []
    in_table = False
    for number, line in file.lines():
        where, line = f"{file.name}:{number}", line.strip()
        if "|" not in line:
            if line and not line.startswith(("#", "```")):
                other_lines.append((where, [line]))
        elif not _MARKDOWN_RULE.match(line):
            if not in_table or not tables:
                tables.append([])
            cells = _MARKDOWN_BAR.split(line.removeprefix("|"))
            tables[-1].append((where, [_EMPHASIS.sub(r"\2", cell.strip()).replace("\\|", "|") for cell in cells]))
        in_table = "|" in line
    sheets = [View(rows.__iter__, f"table {number}") for number, rows in enumerate(tables, 1)]
    return [*sheets, View(other_lines.__iter__, "text outside tables")]


def _rows(file: File, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD))
    lines = file.lines()
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    size = 0

    def take() -> str | None:
        nonlocal size
        if not (line := returned.popleft() if returned else next(lines, None)):
            return None
        size = len(line[1]) + (size if taken else 0)
        taken.append(line)
        if size > limits.RECORD:
            cause = f"The row is over the limit of {limits.RECORD // limits.MEGABYTE} MB."
            raise Unsplittable(cause, "Look for a quote that is never closed.", f"{file.name}:{taken[0][0]}")
        return line[1]

    # A space after a comma is padding. After a tab it may be text, which offsets count.
    padded = separator != "\t" and f"{separator} " in file.head.partition("\n")[0]
    while True:
        try:
            for cells in csv.reader(iter(take, None), delimiter=separator, skipinitialspace=padded, strict=True):
                where = f"{file.name}:{taken[0][0]}"
                if CONFLICT_MARKER.match(taken[0][1]):
                    raise Unsplittable(*CONFLICT, where)
                if padded and cells:
                    # The first cell follows no comma, and its indentation may nest a type.
                    line = taken[0][1]
                    cells[0] = line[: len(line) - len(line.lstrip(" "))] + cells[0]
                yield where, cells
                taken.clear()
            return
        except csv.Error as error:
            number, line = taken[0]
            if separator != "\t":
                remedy = 'Put double quotes around the whole cell, and write a quote inside it as "".'
                raise Unsplittable(
                    f"The row's quotes do not pair up: {error}.", remedy, f"{file.name}:{number}"
                ) from None
            # Most programs write TSV with no quoting, so a sentence may simply open with a quotation mark.
            yield f"{file.name}:{number}", line.rstrip("\r\n").split("\t")
            returned.extendleft(reversed(taken[1:]))
            taken.clear()


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def join_rows(rows: Iterable[Sequence[str]], separator: str) -> bytes:
    lines = []
    for row in rows:
        # The writer quotes the characters of its own line end, so it is given both.
        csv.writer(line := io.StringIO(), delimiter=separator, lineterminator="\r\n").writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines).encode()
