"""TextEE and OneIE, and the JSON that ACE is often converted to: a sentence a record, with token offsets."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

import msgspec
from msgspec import Struct

from ontograft.formats.fields import Record, as_shape, as_text
from ontograft.formats.mentions.grouping import by_text
from ontograft.formats.mentions.offsets import Passage, Span, from_tokens
from ontograft.formats.reading import Context
from ontograft.formats.writing import Export

_OTHER_NAMES = {"golden-event-mentions": "event_mentions", "words": "tokens", "sentence": "text"}
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\S")


class _Trigger(Struct):
    start: int
    end: int
    text: str | None = None


class Event(Struct):
    trigger: _Trigger
    event_type: str | None = None
    id: str | int | None = None

    def span(self) -> Span:
        return Span(self.trigger.start, self.trigger.end, self.trigger.text, self.event_type, as_text(self.id, "id"))


class _Sentence(Struct):
    tokens: list[str]
    event_mentions: list[Event]
    text: str | None = None
    doc_id: str | int | None = None


def passages(record: Record, context: Context) -> Iterator[Passage]:
    renamed = {name: record[other] for other, name in _OTHER_NAMES.items() if other in record}
    sentence = as_shape({**renamed, **record}, _Sentence, "TextEE")
    spans = [event.span() for event in sentence.event_mentions]
    yield from_tokens(sentence.tokens, spans, sentence.text, as_text(sentence.doc_id, "doc_id"))


def write(export: Export, stream: BinaryIO) -> None:
    for number, group in enumerate(by_text(export.mentions)):
        text = group[0][0].text
        # A trigger may be part of a word, so tokens also end at its edges.
        cuts = sorted({0, len(text), *(edge for mention, _ in group for edge in (mention.start, mention.end))})
        tokens = [token for start, end in pairwise(cuts) for token in _TOKEN.finditer(text, start, end)]
        starts = {token.start(): index for index, token in enumerate(tokens)}
        ends = {token.end(): index for index, token in enumerate(tokens, 1)}
        events: list[dict[str, object]] = [
            {
                "id": mention.id,
                "event_type": mention.type,
                "trigger": {"text": mention.trigger, "start": starts[mention.start], "end": ends[mention.end]},
                "arguments": [],
            }
            for mention, _ in group
            # A conversion keeps a pile's triggers, which have no types yet.
            if mention.type or not export.from_project
        ]
        if len(events) < len(group):
            export.note("An event in TextEE needs a type, so mentions without one were left out.")
        document = group[0][0].document or f"text{number}"
        line = {"doc_id": document, "wnd_id": f"{document}_{number}", "text": text, "tokens": [t[0] for t in tokens]}
        stream.write(msgspec.json.encode(line | {"entity_mentions": [], "event_mentions": events}) + b"\n")
