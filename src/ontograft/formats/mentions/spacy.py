"""What spaCy's `Doc.to_json()` writes."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.mentions.plain import text_of
from ontograft.formats.reading import Context


class _Span(Struct):
    start: int
    end: int
    label: str | None = None


class _Doc(Struct):
    ents: list[_Span] = []
    spans: dict[str, list[_Span]] = {}


def passages(record: Record, context: Context) -> Iterator[Passage]:
    doc = as_shape(record, _Doc, "spaCy JSON")
    if doc.spans and doc.ents:
        context.note("Where spaCy gives both, its span groups were read as the triggers and its entities were not.")
    marks = [mark for group in doc.spans.values() for mark in group] if doc.spans else doc.ents
    yield Passage(text_of(record, context), [Span(mark.start, mark.end, type=mark.label) for mark in marks])
