"""Finding ontograft's fields among a record's keys, and reading their values."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any, TypeVar

import msgspec

from ontograft.errors import InputError
from ontograft.formats.reading import Context

Record = Mapping[Any, Any]
Shape = TypeVar("Shape")
LONGEST_TEXT = 10_000
_WHOLE_NUMBER = re.compile(r"\s*([-+]?\d{1,15})(?:[.,]0{1,2})?\s*")
_WITH_EXPONENT = re.compile(r"\s*\d(\.\d{1,15})?[eE]\+0?\d\s*")


def plain_key(name: object) -> str:
    """A column's name without what typists vary: case, spaces and punctuation."""
    return "".join(filter(str.isalnum, str(name))).casefold() or str(name)


class Fields:
    """The usual names of each field, the likeliest first."""

    def __init__(self, **names: str) -> None:
        self.names = {field: [plain_key(name) for name in (field, *usual.split())] for field, usual in names.items()}
        self._match = lru_cache(256)(self._search)

    def among(self, keys: Iterable[Any], context: Context) -> dict[str, Any]:
        """The key that holds each field."""
        matches, mapped = self._match(tuple(keys), context.columns)
        if mapped:
            context.mapped_fields |= mapped
        return matches

    def _search(self, keys: tuple[Any, ...], columns: tuple[tuple[str, str], ...]) -> tuple[dict[str, Any], set[str]]:
        free = {plain_key(key): key for key in reversed(keys)}
        matches = {}
        # A field that is mapped to no name is not looked for.
        unwanted = {field for field, name in columns if field in self.names and not name}
        for field, name in columns:
            if field in self.names and name and plain_key(name) in free:
                similar = free.pop(plain_key(name))
                matches[field] = name if name in keys else similar
        mapped = unwanted | set(matches)
        for field, names in self.names.items():
            if field not in mapped and (usual := next((name for name in names if name in free), None)):
                matches[field] = free.pop(usual)
        return matches, mapped


def listed(keys: Iterable[Any]) -> str:
    names = [brief(str(key)) for key in keys if key not in ("", None)]
    return ", ".join(names[:12]) + ", …" * (len(names) > 12) or "none"


def is_missing(value: Any) -> bool:
    """Data frames mark a missing value with NaN, which differs from itself."""
    return value is None or (
        not value.strip() if isinstance(value, str) else isinstance(value, Real) and value != value
    )


def as_text(value: Any, field: str) -> str | None:
    """An id or a name. Spreadsheets and data frames turn such as 12 into numbers."""
    if isinstance(value, str):
        return encodable(value.strip(), field) or None
    if is_missing(value):
        return None
    if isinstance(value, list | tuple | Mapping | bytes):
        raise InputError(f"The {field} is {brief(value)}, which is not one piece of text.", "Give a single value.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_number(value: Any, field: str) -> int | None:
    if type(value) is int:
        return value
    if is_missing(value):
        return None
    if isinstance(value, str) and (match := _WHOLE_NUMBER.fullmatch(value)):
        return int(match[1])
    value = float(value) if isinstance(value, str) and _WITH_EXPONENT.fullmatch(value) else value
    if (isinstance(value, Integral) and not isinstance(value, bool)) or (
        isinstance(value, float) and value.is_integer()
    ):
        return int(value)
    raise InputError(f"The {field} is {brief(value)}, which is not a whole number.", "Write it in digits alone.")


def as_shape(record: Any, shape: type[Shape], format: str) -> Shape:
    """A record checked against the fields that a format defines."""
    try:
        return msgspec.convert(record, shape, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        remedy = "Correct the record, or name another format with --from."
        raise InputError(f"This is not valid {format}: {error}.", remedy) from None


def encodable(text: str, field: str) -> str:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError(f"The {field} holds half of a surrogate pair.", "Remove that character.") from None
    return text


def checked_text(text: str, what: str, longest: int = LONGEST_TEXT) -> str:
    """What a curator has typed, on one line."""
    if len(text) > longest:
        raise InputError(f"The {what} is over the limit of {longest:,} characters.", "Shorten it.")
    return " ".join(encodable(text, what).replace("\0", " ").split())
