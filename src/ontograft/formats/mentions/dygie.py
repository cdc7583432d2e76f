"""DyGIE++: a trigger is one token, counted across the document."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape
from ontograft.formats.mentions.offsets import Passage, Span, from_sentences
from ontograft.formats.reading import Context


class _Trigger(Struct, array_like=True):
    token: int
    type: str


class _Event(Struct, array_like=True):
    trigger: _Trigger


class _Document(Struct):
    sentences: list[list[str]]
    doc_key: str | int
    events: list[list[_Event]] | None = None


def passages(record: Record, context: Context) -> Iterator[Passage]:
    document = as_shape(record, _Document, "DyGIE++")
    triggers = [event.trigger for sentence in document.events or [] for event in sentence]
    spans = [Span(trigger.token, trigger.token + 1, type=trigger.type) for trigger in triggers]
    passage = from_sentences(document.sentences, spans, str(document.doc_key))
    if document.events is None:
        passage.spans = None
    yield passage
