"""Folds documents that copy one another, such as a wire story in forty papers."""

import re
from array import array
from collections.abc import Collection, Iterable
from itertools import accumulate, pairwise

import numpy as np

from ontograft.arrays import Ints
from ontograft.model.mention import Sentence

SHINGLE_WORDS = 4
# A document or a sentence is a copy if an earlier document has this share of its runs of words.
COPIED_SHARE = 0.7
# Short reports may agree by chance, and each of them is a separate event.
FEWEST_SHINGLES = 6
# The shingles are sorted in so many parts, one after another, to save memory.
_PARTS = 16
_WORD = re.compile(r"\w+")


def without_copies(
    sentences: Iterable[Sentence], originals: Collection[str] = ()
) -> tuple[list[Sentence], dict[str, str]]:
    """The sentences that are left, and each copy's original. What a copy adds to its original is kept.

    The longer of two documents is the original, unless the other is one of the given `originals`.
    """
    by_name: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        by_name.setdefault(sentence.document, []).append(sentence)
    names = sorted(by_name, key=lambda name: (name not in originals, -sum(len(s.text) for s in by_name[name]), name))
    documents = [by_name[name] for name in names]
    hashes, edges = array("q"), array("q", [0])
    for document in documents:
        for sentence in document:
            hashes.extend(_shingles(sentence.text))
            edges.append(len(hashes))
    firsts = list(accumulate(map(len, documents), initial=0))
    shingles, starts = np.asarray(hashes), np.asarray(edges)[firsts]
    owners = np.repeat(np.arange(len(documents), dtype=np.int32), np.diff(starts))
    origins = _first_owners(shingles, owners)
    is_old = origins != owners

    kept: list[Sentence] = []
    copies: dict[str, str] = {}
    for name, document, first, (start, end) in zip(names, documents, firsts, pairwise(starts), strict=False):
        may_be_copy = name not in originals and is_old[start:end].any()
        original = _original(shingles[start:end], origins[start:end], owners[start]) if may_be_copy else None
        if original is not None:
            copies[name] = names[original]
            shares = (is_old[a:b] for a, b in pairwise(edges[first : first + len(document) + 1]))
            kept += [s for s, old in zip(document, shares, strict=True) if old.sum() < COPIED_SHARE * len(old)]
        else:
            kept += document
    return kept, copies


def _original(shingles: Ints, origins: Ints, document: int) -> int | None:
    distinct = origins[np.unique(shingles, return_index=True)[1]]
    others, counts = np.unique(distinct[distinct != document], return_counts=True)
    is_copy = len(distinct) >= FEWEST_SHINGLES and counts.max() >= COPIED_SHARE * len(distinct)
    return int(others[counts.argmax()]) if is_copy else None


def _first_owners(shingles: Ints, owners: Ints) -> Ints:
    """For each shingle, the first document that has it."""
    origins = np.empty_like(owners)
    parts = shingles.astype(np.uint8) % _PARTS
    for part in range(_PARTS):
        rows = np.flatnonzero(parts == part)
        _, first, back = np.unique(shingles[rows], return_index=True, return_inverse=True)
        origins[rows] = owners[rows[first]][back]
    return origins


def _shingles(text: str) -> set[int]:
    """Python's hashes differ between processes, but only their equality counts."""
    words = _WORD.findall(text.lower())
    runs = zip(*(words[first:] for first in range(SHINGLE_WORDS)), strict=False)
    return set(map(hash, runs)) or {hash(tuple(words))}
