"""doccano's exports, whose offsets count UTF-16 units."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape, as_text
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.mentions.plain import text_of
from ontograft.formats.reading import Context


class _Entity(Struct):
    start_offset: int
    end_offset: int
    label: str | int


class _Labels(Struct):
    label: list[tuple[int, int, str]] = []
    labels: list[tuple[int, int, str]] = []
    entities: list[_Entity | tuple[int, int, str]] = []


def passages(record: Record, context: Context) -> Iterator[Passage]:
    marks = as_shape(record, _Labels, "doccano")
    triples = [(m.start_offset, m.end_offset, str(m.label)) if isinstance(m, _Entity) else m for m in marks.entities]
    spans = [Span(start, end, type=label) for start, end, label in marks.label + marks.labels + triples]
    # Older versions keep the text under `data`.
    text = record["data"] if "text" not in record and isinstance(record.get("data"), str) else text_of(record, context)
    yield Passage(text, spans, as_text(record.get("id"), "id"), utf16=True)
