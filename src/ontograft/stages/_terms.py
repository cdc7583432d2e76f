"""TF-IDF on words and pairs of words. Terms are hashed, so that a saved state holds no text."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from scipy import sparse

from ontograft.arrays import Ints, State

# Chinese, Japanese and Thai put no spaces between words, so each of their characters is a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Combining marks, such as the vowel signs of Indic scripts, are not `\w`.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+")

# The forms of a word mostly share their first letters, in any language that inflects by endings.
STEM_LETTERS = 5
MOST_TERMS = 20_000
FEWEST_TEXTS = 2


def join(words: Sequence[str]) -> str:
    return re.sub(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", " ".join(words))


def stem(word: str) -> str:
    return word.casefold()[:STEM_LETTERS]


@lru_cache(100_000)
def _hash(word: str) -> int:
    return zlib.crc32(stem(word).encode())


@lru_cache(8192)
def hashes(text: str) -> Ints:
    """The hashes of a text's n words, and then of its n - 1 pairs of neighbours."""
    words = np.fromiter(map(_hash, WORD.findall(text)), np.uint32)
    return np.concatenate([words, words[:-1] * np.uint32(2654435761) + words[1:]])


def fit_vocabulary(texts: Sequence[str]) -> State:
    """The commonest terms, with their inverse document frequencies."""
    once_a_text = chain.from_iterable(set(hashes(text).tolist()) for text in texts)
    terms, counts = np.unique(np.fromiter(once_a_text, np.uint32), return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_TERMS, (counts >= FEWEST_TEXTS).sum())])
    return {"terms": terms[kept], "idf": (1 + np.log((1 + len(texts)) / (1 + counts[kept]))).astype(np.float32)}


def columns(vocabulary: State, terms: Ints) -> Ints:
    """Each term's column, or -1 if the vocabulary lacks it."""
    known = vocabulary["terms"]
    if not len(known):
        return np.full(len(terms), -1)
    positions = known.searchsorted(terms)
    return np.where(known.take(positions, mode="clip") == terms, positions, -1)


def tfidf(vocabulary: State, texts: Sequence[str]) -> sparse.csr_array:
    """A row of length 1 for each text, or of zeros if it has no term of the vocabulary."""
    terms = [hashes(text) for text in texts]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(of_text) for of_text in terms])
    cols = columns(vocabulary, np.concatenate([np.empty(0, np.uint32), *terms])).astype(np.int32)
    rows, cols = rows[cols >= 0], cols[cols >= 0]
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), (rows, cols)), (len(texts), len(vocabulary["terms"])))
    matrix.data = (1 + np.log(matrix.data)) * vocabulary["idf"][matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
