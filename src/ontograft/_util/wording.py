"""Compares texts by their words."""

import re
from collections.abc import Sequence

# A script without spaces counts a character as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
# Texts of more words share many pairs of them by chance, so they are compared by longer runs.
_SHORT_TEXT = 50
_PLACEHOLDER = re.compile(r"\[[^][]*\]|\b(?:X{2,}|REDACTED)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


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


def is_cut_extended_or_redacted(new: str, old: str) -> bool:
    """Whether words were only taken out, only put in, or names and numbers gave way to plain words or placeholders.

    Two reports that follow one formula differ otherwise: each has a place, a figure or an injury of its own.
    """
    new = _PLACEHOLDER.sub(" ", new)
    in_new, in_old = set(words(new)), set(words(old))
    lost = [word for word in WORD.findall(old) if word.casefold() not in in_new]
    gained = [word for word in WORD.findall(new) if word.casefold() not in in_old]
    return not lost or not gained or (not any(map(_is_plain, lost)) and all(map(_is_plain, gained)))


def share_a_sentence(one: str, other: str) -> bool:
    return not set(filter(None, _SENTENCE_END.split(one))).isdisjoint(_SENTENCE_END.split(other))


def _is_plain(word: str) -> bool:
    return word.isalpha() and word == word.lower()
