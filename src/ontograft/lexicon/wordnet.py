"""Reads the WordNet 3.0 files that tools/build_hook.py installs beside the package."""

import gzip
from bisect import bisect_left
from collections.abc import Container, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ontograft.errors import OntograftError

DATA_PACKAGE = "ontograft_wordnet"

# WordNet sorts its senses into numbered lexicographers' files. Of the nouns' files, acts, events, phenomena and
# processes are events as they stand, and states are close.
EVENT_FIELDS = {4, 11, 19, 22}
STATE_FIELD = 26
# Attributes, thoughts, messages, feelings, possessions and relations count where they derive from a verb.
DERIVED_FIELDS = {7, 9, 10, 12, 21, 24}
# The synsets of other nouns are not installed.
NOUN_FIELDS = {*EVENT_FIELDS, STATE_FIELD, *DERIVED_FIELDS}

_SENSE_KEY_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Synset(NamedTuple):
    """`key` is the part of speech and offset. `field` is the number of the lexicographer's file."""

    key: str
    field: int
    words: list[str]
    definition: str
    pointers: list[tuple[str, str, int, int]]  # symbol, target's key, source word and target word (from 1; 0 for all)


class Usage(NamedTuple):
    """One sense of a word. `tagged` counts its uses in WordNet's tagged corpus."""

    word: str
    key: str
    rank: int
    tagged: int


def synsets(part: str) -> Iterator[Synset]:
    """The synsets of `noun` or `verb`."""
    for line in _lines(f"data.{part}"):
        head, _, gloss = line.partition(" | ")
        fields = head.split()
        after_words = 4 + 2 * int(fields[3], 16)
        words = [word.partition("(")[0].replace("_", " ") for word in fields[4:after_words:2]]
        links = fields[after_words + 1 : after_words + 1 + 4 * int(fields[after_words])]
        pointers = [
            (links[at], _key(links[at + 2], links[at + 1]), int(links[at + 3][:2], 16), int(links[at + 3][2:], 16))
            for at in range(0, len(links), 4)
        ]
        yield Synset(_key(fields[2], fields[0]), int(fields[1]), words, gloss.split('"')[0].strip(" ;:\n"), pointers)


def usages(keys: Container[str]) -> Iterator[Usage]:
    """The words of the synsets with these keys."""
    for line in _lines("index.sense"):
        sense_key, offset, rank, tagged = line.split()
        word, _, position = sense_key.partition("%")
        if (key := _SENSE_KEY_POS[position[0]] + offset) in keys:
            yield Usage(word.replace("_", " "), key, int(rank), int(tagged))


def fields_of(word: str) -> Iterator[tuple[int, int]]:
    """For each of a word's senses: the number of its lexicographer's file, and its uses in the tagged corpus."""
    lines = _sense_lines()
    for line in lines[bisect_left(lines, f"{word}%") : bisect_left(lines, f"{word}&")]:
        yield int(line.split(":")[1]), int(line.split()[3])


@cache
def _sense_lines() -> list[str]:
    return sorted(_lines("index.sense"))


def irregular_forms(part: str) -> dict[str, list[str]]:
    """The base forms of each irregular `noun` or `verb` form."""
    lines = ([word.replace("_", " ") for word in line.split()] for line in _lines(f"{part}.exc"))
    return {form: bases for form, *bases in lines}


def _key(part_of_speech: str, offset: str) -> str:
    return part_of_speech.replace("s", "a") + offset


def _lines(name: str) -> list[str]:
    try:
        packed = (files(DATA_PACKAGE) / f"{name}.gz").read_bytes()
    except (ModuleNotFoundError, FileNotFoundError):
        raise OntograftError("WordNet's files are not installed.", "Install ontograft again with pip.") from None
    return gzip.decompress(packed).decode().splitlines()
