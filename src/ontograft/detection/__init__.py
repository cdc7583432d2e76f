"""Finds the triggers in raw English text."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ontograft.concepts.modality import modality
from ontograft.detection import head
from ontograft.detection.adaptation import Adaptation, adapt
from ontograft.detection.words import Words, words_of
from ontograft.encoders.onnx import Pieces
from ontograft.mention import Mention, Sentence, content_id
from ontograft.progress import track
from ontograft.services import Services

SHARD = 500
# The labelled sentences that adapt the head: an even sample of so many.
MOST_LABELLED_TEXTS = 3000


def find_triggers(sentences: Sequence[Sentence], labelled: Sequence[Mention], services: Services) -> list[Mention]:
    """Mentions in the order of their sentences. The encoder remembers their states, so `expand` reads nothing twice."""
    adaptation = _adapt(labelled, services)
    rows_by_text: dict[str, list[int]] = {}
    for row, sentence in enumerate(sentences):
        rows_by_text.setdefault(sentence.text, []).append(row)
    texts = list(rows_by_text)
    found: list[tuple[int, Mention]] = []
    for read, words, shard in _shards(texts, services):
        scores, continues = head.tag(words)
        if adaptation is not None:
            scores = adaptation.scores(words, scores)
        for first, last in zip(*head.spans(words, scores, continues), strict=True):
            number = words.sentence[first]
            span = Mention("", shard[number], int(words.offsets[first, 0]), int(words.offsets[last, 1]))
            services.encoder.remember(span, read[number])
            found += [(row, _placed(span, sentences[row])) for row in rows_by_text[span.text]]
    # The same document may have been given twice.
    return list(dict.fromkeys(mention for _, mention in sorted(found, key=lambda pair: pair[0])))


def _adapt(labelled: Sequence[Mention], services: Services) -> Adaptation | None:
    by_text: dict[str, list[Mention]] = {}
    for mention in labelled:
        by_text.setdefault(mention.text, []).append(mention)
    marked = []
    for read, words, shard in _shards(sorted(by_text)[:: 1 + len(by_text) // MOST_LABELLED_TEXTS], services):
        for text, pieces in zip(shard, read, strict=True):
            for mention in by_text[text]:
                services.encoder.remember(mention, pieces)
        marked.append((words, [by_text[text] for text in shard]))
    return adapt(marked, services.dictionary)


def _shards(texts: Sequence[str], services: Services) -> Iterator[tuple[list[Pieces], Words, Sequence[str]]]:
    for first in track(range(0, len(texts), SHARD), "Finding triggers", unit="shards"):
        shard = texts[first : first + SHARD]
        read = services.encoder.read(shard)
        if any(pieces.words for pieces in read):
            yield read, words_of(shard, read, services.dictionary), shard


def _placed(span: Mention, sentence: Sentence) -> Mention:
    id = content_id([sentence, span.start, span.end])
    place = {"document": sentence.document, "offset": sentence.offset, "date": sentence.date, "source": sentence.source}
    return replace(span, id=id, modality=modality(span), **place)
