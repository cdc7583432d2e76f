"""The values of a JSON or JSON lines file, one at a time, each with its place."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.reading import Context

# An array, or an object that goes on past its first line.
_SPANS_LINES = re.compile(r"\s*+(\[|[^\r\n]*[{\[,][ \t]*\r?\n(?!\s*+\{.*\}\s*$))", re.MULTILINE)
_SURROGATE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n]*")


def json_values(file: File, context: Context) -> Iterator[tuple[str, Any]]:
    """Each line of JSON lines, each item of an array, or the one object that the file holds."""
    return _Scanner(file).values() if _SPANS_LINES.match(file.head) else _lines(file, context)


def _lines(file: File, context: Context) -> Iterator[tuple[str, Any]]:
    decode = msgspec.json.Decoder().decode
    for number, line in file.lines():
        if line.isspace():
            continue
        where = f"{file.name}:{number}"
        try:
            value = decode(line)
        except msgspec.DecodeError as error:
            context.bad(broken(str(error).removeprefix("JSON is malformed: "), where))
        except RecursionError:
            context.bad(limits.too_deep(where))
        else:
            yield where, value


def broken(detail: str, where: str) -> InputError:
    detail = detail.removesuffix(" at").removesuffix(" starting")
    remedy = "Check its quotes, commas and brackets. Write a line break inside a string as \\n, and NaN as null."
    return InputError(f"This is not valid JSON: {detail[:1].lower()}{detail[1:]}.", remedy, where)


def check_escapes(text: str, start: int, end: int, where: str) -> None:
    """The standard decoder lets half of a surrogate pair through, which no output could hold."""
    if _SURROGATE.search(text, start, end):
        for escape in _ESCAPE.finditer(text, start, end):
            if escape[1]:
                raise broken(f"{escape[0]} is half of a surrogate pair", where)


class _Scanner:
    """Feeds the standard decoder from a sliding buffer, so that a long array is never held whole."""

    def __init__(self, file: File) -> None:
        self._name = file.name
        self._pieces = file.pieces(limits.MEGABYTE)
        self._decode = json.JSONDecoder().raw_decode
        self._buffer = ""
        self._position = 0
        self._line = 1

    def values(self) -> Iterator[tuple[str, Any]]:
        while self._peek():
            if not self._take("["):
                yield self._value()
                continue
            while not self._take("]"):
                yield self._value()
                if not self._take(",") and self._peek() != "]":
                    raise broken("expecting ',' or ']'", self._where())

    def _value(self) -> tuple[str, Any]:
        self._peek()
        where = self._where()
        while True:
            try:
                value, end = self._decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < 16
                if cut_short and self._fill():
                    continue
                self._advance(error.pos)
                raise broken(error.msg, self._where()) from None
            except RecursionError:
                raise limits.too_deep(where) from None
            except ValueError:
                raise broken("a number is too long", where) from None
            check_escapes(self._buffer, self._position, end, where)
            self._advance(end)
            return where, value

    def _fill(self) -> bool:
        """Double the unread text, so that a long value is parsed only a few times."""
        parts = [self._buffer[self._position :]]
        size = unread = len(parts[0])
        if unread > limits.RECORD:
            raise limits.too_large("The JSON value", limits.RECORD, self._where())
        for piece in self._pieces:
            parts.append(piece)
            size += len(piece)
            if size > min(max(2 * unread, limits.MEGABYTE), limits.RECORD):
                break
        if size > unread:
            self._buffer, self._position = "".join(parts), 0
        return size > unread

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._buffer, self._position):
                self._advance(space.end())
            if self._position < len(self._buffer) or not self._fill():
                return self._buffer[self._position : self._position + 1]

    def _take(self, mark: str) -> bool:
        is_there = self._peek() == mark
        self._position += is_there
        return is_there

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _where(self) -> str:
        return f"{self._name}:{self._line}"
