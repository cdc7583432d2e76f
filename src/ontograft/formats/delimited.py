"""Rows of CSV and TSV files."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.tables import Row, Unsplittable, View

# What a spreadsheet would run. Apostrophes before it count too, so that `unguard` undoes `guard` exactly.
FORMULA = re.compile(r"'*[=+\-@]")


def views(file: File) -> list[View]:
    separators = "\t,;|" if file.suffix in (".tsv", ".tab") else ",\t;|"
    return [View(partial(_rows, file, mark)) for mark in separators if mark in file.head or mark == separators[0]]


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
                yield f"{file.name}:{taken[0][0]}", cells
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
