"""Folds documents that copy one another, such as a wire story in forty papers."""

import re
from collections import Counter
from collections.abc import Sequence
from zlib import crc32

from ontograft.mention import Sentence

SHINGLE = 4
# A document or a sentence is a copy if an earlier document has this share of its runs of words.
COPIED_SHARE = 0.7
# Short reports may agree by chance, and each of them is a separate event.
FEWEST_SHINGLES = 6


def without_copies(sentences: Sequence[Sentence]) -> tuple[list[Sentence], int]:
    """The sentences that are left, and how many documents were copies. What a copy adds to its original is kept."""
    documents: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        documents.setdefault(sentence.document, []).append(sentence)
    first_seen: dict[int, str] = {}
    kept: list[Sentence] = []
    copies = 0
    for name in sorted(documents, key=lambda name: (-sum(len(own.text) for own in documents[name]), name)):
        shingles = [_shingles(sentence.text) for sentence in documents[name]]
        whole = set().union(*shingles)
        origins = Counter(first_seen[shingle] for shingle in whole if shingle in first_seen)
        if len(whole) >= FEWEST_SHINGLES and max(origins.values(), default=0) >= COPIED_SHARE * len(whole):
            copies += 1
            copied = (sum(shingle in first_seen for shingle in own) >= COPIED_SHARE * len(own) for own in shingles)
            kept += [sentence for sentence, is_copied in zip(documents[name], copied, strict=True) if not is_copied]
        else:
            kept += documents[name]
        for shingle in whole:
            first_seen.setdefault(shingle, name)
    return kept, copies


def _shingles(text: str) -> set[int]:
    words = re.findall(r"\w+", text.lower())
    runs = (" ".join(words[first : first + SHINGLE]).encode() for first in range(max(1, len(words) - SHINGLE + 1)))
    return {crc32(run) << 32 | crc32(run[::-1]) for run in runs}
