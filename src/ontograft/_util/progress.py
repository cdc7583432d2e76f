"""Progress bars and notices. Both go to standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from ontograft.errors import printable

Item = TypeVar("Item")

log = logging.getLogger("ontograft")
_long_jobs: list[str] = []


def _make_printable(record: logging.LogRecord) -> bool:
    """Notices quote the names of types and files, which may come from anyone."""
    record.msg, record.args = printable(record.getMessage()), ()
    return True


log.addFilter(_make_printable)


def track(items: Iterable[Item], description: str, total: int | None = None, unit: str = "it") -> Iterator[Item]:
    """Iterate with a bar, which appears only once the work has proved long. Steps of a longer job get none."""
    if _long_jobs or (isinstance(items, Sized) and len(items) < 2):
        yield from items
        return
    from tqdm import tqdm

    # A log file gets a line now and then, where a terminal gets a moving bar.
    pause = 0.3 if sys.stderr.isatty() or "ipykernel" in sys.modules else 15
    _long_jobs.append(description)
    try:
        yield from tqdm(items, description, total, unit=f" {unit}", leave=False, delay=pause, mininterval=pause)
    finally:
        _long_jobs.pop()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
