"""RAMS: token offsets with an inclusive end, counted across the document."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape
from ontograft.formats.labels import without_filler
from ontograft.formats.mentions.offsets import Passage, Span, from_sentences
from ontograft.formats.reading import Context


class _Label(Struct, array_like=True):
    type: str


class _Document(Struct):
    sentences: list[list[str]]
    evt_triggers: list[tuple[int, int, list[_Label]]]
    doc_key: str | None = None


def passages(record: Record, context: Context) -> Iterator[Passage]:
    document = as_shape(record, _Document, "RAMS")
    spans = [
        Span(start, last + 1, type=type_)
        for start, last, labels in document.evt_triggers
        for type_ in [without_filler(label.type) for label in labels] or [""]
    ]
    yield from_sentences(document.sentences, spans, document.doc_key)
