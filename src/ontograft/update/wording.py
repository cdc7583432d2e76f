"""Compares texts by their words."""

import re
from collections.abc import Sequence

# A script without spaces counts a character as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
# Texts of more words share many pairs of them by chance, so they are compared by longer runs.
_SHORT_TEXT = 50


def words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def runs(text_words: Sequence[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(text_words[first : first + length]) for first in range(len(text_words) - length + 1)]


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that lie in a run which the other has too. An empty text has 1."""
    shorter, longer = sorted((words(one), words(other)), key=len)
    if not shorter:
        return 1.0
    length = min(len(shorter), 2 if len(longer) <= _SHORT_TEXT else 3)
    in_longer = set(runs(longer, length))
    starts = (first for first, run in enumerate(runs(shorter, length)) if run in in_longer)
    return len({first + step for first in starts for step in range(length)}) / len(shorter)
