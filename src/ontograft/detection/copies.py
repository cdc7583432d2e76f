"""Folds documents that copy one another, such as a wire story in forty papers."""

import re
from array import array
from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np

from ontograft.arrays import Ints
from ontograft.model.mention import Sentence

SHINGLE = 4
# A document or a sentence is a copy if an earlier document has this share of its runs of words.
COPIED_SHARE = 0.7
# Short reports may agree by chance, and each of them is a separate event.
FEWEST_SHINGLES = 6
# The shingles are sorted in so many parts, one after another, to save memory.
_PARTS = 16
_WORD = re.compile(r"\w+")


def without_copies(sentences: Iterable[Sentence]) -> tuple[list[Sentence], int]:
    """The sentences that are left, and how many documents were copies. What a copy adds to its original is kept."""
    by_name: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        by_name.setdefault(sentence.document, []).append(sentence)
    documents = sorted(by_name.values(), key=lambda own: (-sum(len(s.text) for s in own), own[0].document))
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
    copies = 0
    for document, first, (start, end) in zip(documents, firsts, pairwise(starts), strict=False):
        if is_old[start:end].any() and _is_copy(shingles[start:end], origins[start:end], owners[start]):
            copies += 1
            shares = (is_old[a:b] for a, b in pairwise(edges[first : first + len(document) + 1]))
            kept += [s for s, old in zip(document, shares, strict=True) if old.sum() < COPIED_SHARE * len(old)]
        else:
            kept += document
    return kept, copies


def _is_copy(shingles: Ints, origins: Ints, document: int) -> bool:
    distinct = origins[np.unique(shingles, return_index=True)[1]]
    most = np.unique(distinct[distinct != document], return_counts=True)[1].max()
    return len(distinct) >= FEWEST_SHINGLES and bool(most >= COPIED_SHARE * len(distinct))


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
    runs = zip(*(words[first:] for first in range(SHINGLE)), strict=False)
    return set(map(hash, runs)) or {hash(tuple(words))}
