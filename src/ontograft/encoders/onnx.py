"""A sentence encoder on onnxruntime."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import ceil
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from tokenizers import Tokenizer

from ontograft._util.cache import BY_SENTENCE, Cache, Entry, digest, sentence_key
from ontograft._util.files import cached_until_changed
from ontograft._util.progress import track
from ontograft._util.workers import Executor, Item, Result, Threads, Tool, batched
from ontograft.arrays import Floats, Ints, unit
from ontograft.encoders.hub import checked_file, unloadable
from ontograft.encoders.network import FUSED_FINGERPRINT, Network
from ontograft.encoders.windows import special_ids, trigger_pieces, windows
from ontograft.model.mention import Mention

WINDOW = 128
TEXTS_A_BATCH, FEWEST_A_BATCH = 64, 8
# Raise it when a change to the code changes the states, so that cached ones are not taken for new. Saved projects
# check it, and then need a migration.
VERSION = 1
# English determiners and punctuation are up to a quarter of a record's pieces, and its mean state is as good without.
_SKIPPED_IN_RECORDS = re.compile(r"\b(?:an?|the|his|her|its|their)\b|[^\w\s]", re.IGNORECASE)


class Pieces(NamedTuple):
    """A text's word pieces: where each starts and ends, the number of its word, and its state."""

    offsets: Ints
    words: Sequence[int | None]
    states: Floats


class Encoder:
    """Runs one text at a time, on each of the executor's threads.

    An int8 model scales its activations over all that it is given, so in a batch a text's vector would depend on
    the other texts. Vectors of users' text are rounded to float16, so a cached one equals a fresh one.
    """

    def __init__(
        self, model: str, download: bool = True, executor: Executor | None = None, revision: str | None = None
    ) -> None:
        self.network = Network(model, download, revision)
        self._executor = executor or Threads()
        vocabulary, self.tokenizer_fingerprint = checked_file(
            model, "tokenizer.json", download=download, revision=self.network.revision
        )
        try:
            self.tokenizer = _load_tokenizer(vocabulary)
        except Exception as error:  # The library has no narrower base class for its errors.
            raise unloadable(model, str(vocabulary.parent), error) from error
        self.fingerprint = self.network.fingerprint
        self.identity = digest(VERSION, WINDOW, self.fingerprint, self.tokenizer_fingerprint)[:16]
        self.cache = Cache(f"{BY_SENTENCE}-{self.identity}")

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_executor": Threads()}

    @cached_property
    def width(self) -> int:
        return int(next(self.network.states([self.tokenizer.encode("a").ids])).shape[1])

    def triggers(self, mentions: Sequence[Mention]) -> Floats:
        """For each mention, the mean state of its trigger's pieces, as a unit vector."""

        def encode(missing: list[int]) -> Iterable[Entry]:
            by_text: dict[str, list[Mention]] = {}
            for mention in map(mentions.__getitem__, missing):
                by_text.setdefault(mention.text, []).append(bare(mention))
            batches = [[*chain(*some)] for some in _batches(list(by_text.values()))]
            return chain.from_iterable(self.map(_trigger_entries, batches, "Encoding sentences"))

        return self._unpacked(self.cache.through([_key(mention) for mention in mentions], encode))

    def records(self, texts: Sequence[str]) -> Floats:
        """For each text, the mean state of its pieces, as a unit vector. A long text is read whole."""

        def encode(missing: list[int]) -> Iterable[Entry]:
            batches = _batches([texts[row] for row in missing])
            return chain.from_iterable(self.map(_record_entries, batches, "Encoding records"))

        return self._unpacked(self.cache.through([_record_key(text) for text in texts], encode))

    def words(self, words: Sequence[str]) -> Floats:
        """A unit vector for each of some words from a user's text."""
        keys = [digest(word).encode() for word in words]

        def encode(missing: list[int]) -> Iterable[Entry]:
            vectors = self.embed([words[row] for row in missing], "Encoding words")
            return zip((keys[row] for row in missing), map(_packed, vectors), strict=True)

        return self._unpacked(Cache(f"words-{self.identity}").through(keys, encode))

    def embed(self, texts: Sequence[str], description: str = "Encoding") -> Floats:
        """A unit vector for each of some texts, which are not cached."""
        return unit(np.concatenate([*self.map(_mean_states, _batches(texts), description)]))

    def read(self, texts: Sequence[str]) -> list[Pieces]:
        """The state of every piece. A text longer than the window is read a window at a time."""
        opening, closing = special_ids(self.tokenizer)
        tokenised = [self.tokenizer.encode(text, add_special_tokens=False) for text in texts]
        parts = [batched(pieces.ids, WINDOW) or [[]] for pieces in tokenised]
        states = self.network.states([[*opening, *ids, *closing] for ids in chain(*parts)])
        return [
            Pieces(
                np.array(pieces.offsets, int).reshape(-1, 2),
                pieces.word_ids,
                np.concatenate([next(states)[len(opening) :][: len(ids)] for ids in text_parts]),
            )
            for pieces, text_parts in zip(tokenised, parts, strict=True)
        ]

    def map(
        self, work: Callable[..., Result], batches: Sequence[object], description: str, *tools: Tool
    ) -> Iterator[Result]:
        """`work(batch, encoder, *tools)` for each batch, wherever this encoder runs."""
        results = self._executor.map(work, batches, self, *tools)
        return track(results, description, len(batches), "batches") if len(batches) > 1 else results

    def _unpacked(self, values: list[bytes]) -> Floats:
        if not values:
            return np.empty((0, self.width), np.float32)
        return np.frombuffer(b"".join(values), "<f2").reshape(len(values), -1).astype(np.float32)


def bare(mention: Mention) -> Mention:
    """All that a worker needs to know of a mention."""
    return Mention("", mention.text, mention.start, mention.end)


def entries_from(pieces: Pieces, mentions: Iterable[Mention]) -> Iterator[Entry]:
    """What `triggers` would cache for mentions in a text that was read, unless they need windows of their own."""
    if len(pieces.offsets) <= WINDOW:
        starts, ends = pieces.offsets.T.tolist()
        for mention in mentions:
            first, end = trigger_pieces(starts, ends, mention)
            if end <= len(starts):
                yield _entry(mention, pieces.states[first:end])


def _batches(texts: Sequence[Item]) -> list[Sequence[Item]]:
    """A small job has small batches, so that it uses every core, and to its end."""
    return batched(texts, min(TEXTS_A_BATCH, max(FEWEST_A_BATCH, len(texts) // 200)))


@cached_until_changed
def _load_tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _trigger_entries(mentions: list[Mention], encoder: Encoder) -> list[Entry]:
    text_windows = list(windows(encoder.tokenizer, mentions, WINDOW))
    read = zip(text_windows, encoder.network.states([window.ids for window in text_windows]), strict=True)
    return [_entry(mentions[row], states[first:end]) for window, states in read for row, first, end in window.triggers]


def _record_entries(texts: Sequence[str], encoder: Encoder) -> list[Entry]:
    opening, closing = special_ids(encoder.tokenizer)
    is_english = encoder.fingerprint == FUSED_FINGERPRINT
    shortened = [_SKIPPED_IN_RECORDS.sub(" ", normalize("NFC", text)) for text in texts] if is_english else texts
    tokenised = (np.array(encoder.tokenizer.encode(text, add_special_tokens=False).ids, int) for text in shortened)
    # Windows of equal length, so that the last one is not a few pieces without context.
    by_text = [np.array_split(ids, ceil(len(ids) / WINDOW) or 1) for ids in tokenised]
    states = encoder.network.states([[*opening, *ids.tolist(), *closing] for ids in chain(*by_text)])
    sums = [np.sum([next(states)[len(opening) :][: len(ids)].sum(axis=0) for ids in parts], 0) for parts in by_text]
    return [(_record_key(text), _packed(unit(total))) for text, total in zip(texts, sums, strict=True)]


def _record_key(text: str) -> bytes:
    return sentence_key(text, "record")


def _mean_states(texts: Sequence[str], encoder: Encoder) -> Floats:
    read = encoder.network.states([encoder.tokenizer.encode(text).ids[:WINDOW] for text in texts])
    return np.array([states.mean(axis=0) for states in read])


def _key(mention: Mention) -> bytes:
    return sentence_key(mention.text, f"{mention.start}:{mention.end}")


def _entry(mention: Mention, states: Floats) -> Entry:
    return _key(mention), _packed(unit(states.mean(axis=0)))


def _packed(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()
