"""Finds the triggers in raw English text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import msgspec
import numpy as np
from msgspec.structs import replace

from ontograft._util.blas import one_blas_thread
from ontograft._util.cache import Cache, Entry, digest, sentence_key
from ontograft._util.progress import track
from ontograft._util.workers import batched
from ontograft.detection import head
from ontograft.detection.adaptation import Adaptation, adapt
from ontograft.detection.guidance import Guidance, glosses_of
from ontograft.detection.words import Words, words_of
from ontograft.encoders.onnx import TEXTS_A_BATCH, Encoder, bare, entries_from
from ontograft.lexicon.dictionary import Dictionary
from ontograft.lexicon.glosses import gloss_vectors
from ontograft.lexicon.modality import modality
from ontograft.model.mention import Mention, Sentence, content_id
from ontograft.stages.services import Services

SHARD = 10_000
# The labelled sentences that adapt the head: an even sample of so many.
MOST_LABELLED_TEXTS = 3000
# Raise it when a change to the code changes what is found, so that cached triggers are not taken for new.
VERSION = 3


@dataclass(frozen=True)
class TriggerFinder:
    """It adapts once, to the labelled mentions or else to the tree, so it is worth keeping.

    `services` has the default encoder.
    """

    labelled: Sequence[Mention]
    services: Services

    def find(self, sentences: Sequence[Sentence]) -> Iterator[Mention]:
        """Mentions in the order of their sentences. Their states are cached too, so `expand` reads nothing twice."""
        adaptation, detail = self._adapted
        for shard in track(batched(sentences, SHARD), "Finding triggers", unit="shards"):
            packed = _spans([sentence.text for sentence in shard], adaptation, detail, self.services)
            for sentence, spans in zip(shard, packed, strict=True):
                yield from (_placed(sentence, start, end) for start, end in msgspec.msgpack.decode(spans))

    @cached_property
    def _adapted(self) -> tuple[Adaptation | Guidance | None, str]:
        """The adaptation, and what sets its findings apart in the cache."""
        method = digest(VERSION, head.WEIGHTS.read_bytes(), self.services.dictionary.identity)
        adaptation = _adaptation(self.labelled, method, self.services)
        if adaptation is None and (glosses := glosses_of(self.services.detection_tree)):
            vectors = gloss_vectors(glosses, self.services.encoder, self.services.dictionary)
            return Guidance(vectors), digest(method, glosses)[:12]
        return adaptation, digest(method, adaptation)[:12]


def _spans(texts: list[str], adaptation: Adaptation | Guidance | None, detail: str, services: Services) -> list[bytes]:
    def detect(missing: list[int]) -> Iterable[Entry]:
        batches = [(some, adaptation, detail) for some in batched([texts[row] for row in missing], TEXTS_A_BATCH)]
        return chain.from_iterable(services.encoder.map(_detect, batches, "Reading sentences", services.dictionary))

    with one_blas_thread():
        return services.encoder.cache.through([sentence_key(text, detail) for text in texts], detect)


def _detect(
    batch: tuple[Sequence[str], Adaptation | Guidance | None, str], encoder: Encoder, dictionary: Dictionary
) -> list[Entry]:
    """The cache's entries for some texts: each one's spans, and the state of each span."""
    texts, adaptation, detail = batch
    read = encoder.read(texts)
    by_text: list[list[Mention]] = [[] for _ in texts]
    if any(pieces.words for pieces in read):
        words = words_of(texts, read, dictionary)
        scores, continues = head.tag(words)
        if adaptation is not None:
            scores = adaptation.scores(words, scores)
        for first, last in zip(*head.spans(words, scores, continues), strict=True):
            number = words.sentence[first]
            by_text[number].append(
                Mention("", texts[number], int(words.offsets[first, 0]), int(words.offsets[last, 1]))
            )
    entries: list[Entry] = []
    for text, pieces, mentions in zip(texts, read, by_text, strict=True):
        entries += entries_from(pieces, mentions)
        entries.append((sentence_key(text, detail), msgspec.msgpack.encode([(m.start, m.end) for m in mentions])))
    return entries


def _adaptation(labelled: Sequence[Mention], method: str, services: Services) -> Adaptation | None:
    by_text: dict[str, list[Mention]] = {}
    for mention in labelled:
        by_text.setdefault(mention.text, []).append(bare(mention))
    texts = sorted(by_text)[:: 1 + len(by_text) // MOST_LABELLED_TEXTS]
    chosen = [sorted(by_text[text], key=lambda mention: (mention.start, mention.end)) for text in texts]
    key, encoder = digest(method, chosen).encode(), services.encoder

    def fit(missing: list[int]) -> Iterator[Entry]:
        batches, marked, states = batched(chosen, TEXTS_A_BATCH), [], []
        results = encoder.map(_read_labelled, batches, "Reading labelled sentences", services.dictionary)
        for (words, entries), batch in zip(results, batches, strict=True):
            marked += [] if words is None else [(words, list(batch))]
            states += entries
        encoder.cache.put(states)
        fitted = adapt(marked, services.dictionary)
        yield key, b"" if fitted is None else np.append(fitted.direction, fitted.offset).astype("<f8").tobytes()

    if not chosen or not len(kept := np.frombuffer(Cache("adaptations").through([key], fit)[0], "<f8")):
        return None
    return Adaptation(kept[:-1].astype(np.float32), float(kept[-1]))


def _read_labelled(
    by_text: Sequence[list[Mention]], encoder: Encoder, dictionary: Dictionary
) -> tuple[Words | None, list[Entry]]:
    texts = [mentions[0].text for mentions in by_text]
    read = encoder.read(texts)
    words = words_of(texts, read, dictionary) if any(pieces.words for pieces in read) else None
    return words, [*chain.from_iterable(map(entries_from, read, by_text))]


def _placed(sentence: Sentence, start: int, end: int) -> Mention:
    span = Mention(content_id([sentence, start, end]), sentence.text, start, end)
    place = {"document": sentence.document, "offset": sentence.offset, "date": sentence.date, "source": sentence.source}
    return replace(span, modality=modality(span), **place)
