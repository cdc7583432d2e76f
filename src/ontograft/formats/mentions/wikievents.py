"""WikiEvents: TextEE's events, with token offsets that run across the document."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape
from ontograft.formats.mentions.offsets import Passage, from_sentences
from ontograft.formats.mentions.textee import Event
from ontograft.formats.reading import Context


class _Token(Struct, array_like=True):
    text: str


class _Sentence(Struct, array_like=True):
    tokens: list[_Token]


class _Document(Struct):
    sentences: list[_Sentence]
    event_mentions: list[Event]
    doc_id: str | None = None


def passages(record: Record, context: Context) -> Iterator[Passage]:
    document = as_shape(record, _Document, "WikiEvents")
    sentences = [[token.text for token in sentence.tokens] for sentence in document.sentences]
    yield from_sentences(sentences, [event.span() for event in document.event_mentions], document.doc_id)
