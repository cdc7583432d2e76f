"""The errors that ontograft explains to its user."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# Control characters, and those that change the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class OntograftError(Exception):
    """A failure that is not the input's fault, such as a model that cannot be downloaded. Exit code 1."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "", where: str = "") -> None:
        super().__init__(cause, remedy, where)
        self.cause = cause
        self.remedy = remedy
        self.where = where

    def __str__(self) -> str:
        return printable(f"{self.where + ': ' if self.where else ''}{self.cause} {self.remedy}".rstrip())


class InputError(OntograftError):
    """Bad input or usage. `where` is a file, or `file:line`. Exit code 2."""

    exit_code = 2


class ConflictError(InputError):
    """Someone else has decided on the same thing in the meantime."""


class ReplacedError(OntograftError):
    """The folder holds another project than the one that was opened."""


def printable(text: str, keep: str = "") -> str:
    """With whatever could steer a terminal written out as an escape, but for the characters in `keep`."""
    return _UNPRINTABLE.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def suggest(given: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choices when they are few, or else the closest ones."""
    options = list(choices)
    if len(options) <= 12:
        return f"Choose from: {', '.join(options)}." if options else ""
    close = get_close_matches(given, options)
    return f"Did you mean {' or '.join(map(repr, close))}?" if close else ""
