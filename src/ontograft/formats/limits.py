"""How large and how deep an input may be. Each limit is far above real files."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ontograft.errors import InputError

Item = TypeVar("Item")

MEGABYTE = 1 << 20

RECORD = 64 * MEGABYTE  # one line, record or annotated document
TREE_FILE = 256 * MEGABYTE
YAML_FILE = 16 * MEGABYTE
DOCUMENT = 256 * MEGABYTE  # a Word, PDF or email file, with its pictures
MARKUP = 32 * MEGABYTE  # the text of a document, with its markup
PAGES = 10_000
TYPES = 500_000  # types of a tree, or rows of its file
NESTING = 200  # levels of a tree, and of the syntax that holds one
COMPRESSION = 250  # how many times an archive may grow, once it is past RECORD


def too_large(what: str, limit: int, where: str) -> InputError:
    return InputError(f"{what} is over the limit of {limit // MEGABYTE} MB.", "Split it into smaller parts.", where)


def too_deep(where: str) -> InputError:
    return InputError(f"The nesting is over the limit of {NESTING} levels.", "Flatten it.", where)


def check_growth(packed: int, unpacked: int, where: str) -> None:
    if unpacked > max(RECORD, COMPRESSION * packed):
        cause = f"The file unpacks to more than {COMPRESSION} times its size, which is over the limit."
        raise InputError(cause, "If you trust it, unpack it or save it as plain text first.", where)


def check_types(count: int) -> None:
    if count > TYPES:
        raise InputError(f"The tree is over the limit of {TYPES:,} types.", "Give a file with one branch of it.")


def few_types(items: Iterable[Item]) -> Iterator[Item]:
    """Stops a reader as soon as it has too many types."""
    for count, item in enumerate(items, 1):
        check_types(count)
        yield item
