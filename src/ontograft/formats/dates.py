"""The day that a written date means. A date that could mean two days is never guessed."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from ontograft.errors import InputError

ORDERS = ("dmy", "mdy", "ymd")

# The day that a date means under each convention that can read it.
Readings = dict[str, date]

_ANY = ""  # the convention of a date whose parts speak for themselves
_UNIX = date(1970, 1, 1).toordinal()
_SPREADSHEET = date(1899, 12, 30).toordinal()
# Formats by the shape of a date: Y is four digits, n one or two, and b the name of a month.
_FORMATS = {
    "Y": {_ANY: "%Y"},
    "Yn": {_ANY: "%Y %m"},
    "nY": {_ANY: "%m %Y"},
    "Yb": {_ANY: "%Y %b"},
    "bY": {_ANY: "%b %Y"},
    "Ynn": {_ANY: "%Y %m %d"},
    "Ybn": {_ANY: "%Y %b %d"},
    "nbY": {_ANY: "%d %b %Y"},
    "bnY": {_ANY: "%b %d %Y"},
    "bnn": {_ANY: "%b %d %y"},
    "nnY": {"dmy": "%d %m %Y", "mdy": "%m %d %Y"},
    "nnn": {"dmy": "%d %m %y", "mdy": "%m %d %y", "ymd": "%y %m %d"},
    "nbn": {"dmy": "%d %b %y", "ymd": "%y %b %d"},
}
# Formats of a bare number, by its length.
_PACKED = {
    6: {"dmy": "%d%m%y", "mdy": "%m%d%y", "ymd": "%y%m%d", "months": "%Y%m"},
    8: {"dmy": "%d%m%Y", "mdy": "%m%d%Y", _ANY: "%Y%m%d"},
    10: {"ymd": "%Y%m%d%H"},
}
_NUMBER = re.compile(r"(\d{5,19}|\d{4}(?=\.0$))(?:\.\d+)?", re.ASCII)
_TIME = re.compile(
    r"(?<=\d{8})T\d\d.*|(?<![\d:])T?\d\d?:\d\d[\d:.]*+(?:,\d+)?(?i:\s?[ap]\.?m\b\.?)?"
    r"(?:\s?(?:Z|UT|UTC|[A-Z]{2,3}T)\b)?(?:\s?[+-]\d[\d:]*)?(?:\s?[(\[].*)?"
)
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|of|at)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
_PART = re.compile(r"[0-9]+|[^\s0-9,./\-‐–年月日]+")
_LONGEST = 80


class AmbiguousDate(InputError):
    """A date that could mean two days, where nothing says which."""


class Dates:
    """The distinct dates of a job, file by file. Noticing one is cheap, and none is read until `days` is called."""

    def __init__(self) -> None:
        # For each file: the day part of each date, and the first date and place of each day part.
        self._files: list[tuple[dict[str, str], dict[str, tuple[str, str, str]]]] = []
        self.next_file()

    def next_file(self) -> None:
        if not self._files or self._files[-1][0]:
            self._files.append(({}, {}))

    def notice(self, written: str, where: str) -> None:
        parts, firsts = self._files[-1]
        if written not in parts:
            part = _day_part(written)
            parts[written] = firsts.setdefault(part, (part, written, where))[0]

    def days(self, order: str | None, note: Callable[[str, str], None]) -> dict[str, int]:
        days: dict[str, int] = {}
        for parts, firsts in self._files:
            readings = {part: _readings(part) for part in firsts}
            evidence = [by_order.keys() for by_order in readings.values() if by_order and _ANY not in by_order]
            proven = set(evidence[0]).intersection(*evidence) if evidence else set()
            ordinals = {}
            for part, written, where in firsts.values():
                if not (by_order := readings[part]):
                    note("Dates that cannot be read were taken as missing.", f"{written[:40]!r} at {where}")
                    continue
                if order and order not in by_order and by_order.keys() <= set(ORDERS):
                    note(f"Dates that do not fit --date-order {order} were read as they can be.", where)
                conventions = {order} if order in by_order else proven & by_order.keys() or by_order.keys()
                if len(possible := {day for name, day in by_order.items() if name in conventions}) > 1:
                    raise _ambiguous(
                        written, {name: day for name, day in by_order.items() if name in conventions}, where
                    )
                ordinals[part] = possible.pop().toordinal()
            for written, part in parts.items():
                if part in ordinals and days.setdefault(written, ordinals[part]) != ordinals[part]:
                    here, there = date.fromordinal(ordinals[part]), date.fromordinal(days[written])
                    cause = f"The date {written!r} means {here} in this file and {there} in another."
                    raise AmbiguousDate(
                        cause, "Write dates as 2026-03-04, or add the files one by one.", firsts[part][2]
                    )
        return days


def same_day(one: str, other: str) -> bool:
    """Whether two dates are the same, or may be two spellings of one. Two times of one day are not."""
    first, second = _day_part(one), _day_part(other)
    if first == second:
        return one == other or first in (one, other)
    fewer, more = sorted((_possible_days(first), _possible_days(second)), key=len)
    return len(fewer) == 1 and fewer <= more


@lru_cache(1 << 12)
def _possible_days(part: str) -> frozenset[date]:
    return frozenset(_readings(part).values())


def _ambiguous(written: str, readings: Readings, where: str) -> AmbiguousDate:
    names = {day: name for name, day in reversed(readings.items())}
    choices = " or ".join(f"{day.day} {day:%B %Y} ({name})" for day, name in reversed(names.items()))
    orders = " or ".join(name for name in readings if name in ORDERS)
    remedy = f"Give --date-order {orders}, or write" if orders else "Format the column as dates, or write"
    return AmbiguousDate(f"The date {written!r} could be {choices}.", f"{remedy} dates as 2026-03-04.", where)


def _day_part(written: str) -> str:
    """A date without its time, so that a million timestamps come down to a few hundred days."""
    if written[4:8:3] == "--" and written[10:11] in "T ":
        return written[:10]
    if len(written) > _LONGEST:
        return ""
    if not (number := _NUMBER.fullmatch(written)):
        return _TIME.sub(" ", written)
    digits = number[1]
    if len(digits) in (12, 14) and digits.startswith(("19", "20")):
        return digits[:8]
    # Unix time, in seconds down to nanoseconds. Ten digits that start like a year may be a date and an hour.
    if len(digits) in (9, 13, 16, 19) or (len(digits) == 10 and not digits.startswith(("19", "20"))):
        return _unix_day(int(digits[:10]) // 86_400)
    return digits


@lru_cache(1 << 15)
def _unix_day(day: int) -> str:
    return date.fromordinal(_UNIX + day).isoformat()


def _readings(part: str) -> Readings:
    text = _FILLER.sub(" ", unicodedata.normalize("NFKC", part).casefold()).strip()
    if len(text) > 4 and text.isascii() and text.isdigit():
        return _of_number(text)
    pieces = ["sep" if piece == "sept" else piece for piece in _PART.findall(text)]
    shape = "".join("b" if not piece.isdigit() else "Y" if len(piece) == 4 else "n" for piece in pieces)
    month = "%B" if any(len(piece) > 3 and not piece.isdigit() for piece in pieces) else "%b"
    return _parsed(" ".join(pieces), {name: f.replace("%b", month) for name, f in _FORMATS.get(shape, {}).items()})


def _of_number(digits: str) -> Readings:
    by_order = {
        name: day for name, day in _parsed(digits, _PACKED.get(len(digits), {})).items() if 1800 <= day.year < 2100
    }
    if len(digits) == 5:
        starts = {"a spreadsheet's days": _SPREADSHEET, "days since 1970": _UNIX}
        return {name: date.fromordinal(start + int(digits)) for name, start in starts.items()}
    if len(digits) == 10:
        by_order["Unix time"] = date.fromordinal(_UNIX + int(digits) // 86_400)
    return by_order


def _parsed(text: str, formats: dict[str, str]) -> Readings:
    by_order = {}
    for convention, format in formats.items():
        with suppress(ValueError):
            by_order[convention] = datetime.strptime(text, format).date()
    return by_order
