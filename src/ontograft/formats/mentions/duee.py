"""DuEE: a trigger's words and where they start."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape, as_text
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.reading import Context


class _Event(Struct):
    trigger: str
    event_type: str | None = None
    trigger_start_index: int | None = None


class _Text(Struct):
    text: str
    id: str | int | None = None
    event_list: list[_Event] | None = None


def passages(record: Record, context: Context) -> Iterator[Passage]:
    line = as_shape(record, _Text, "DuEE")
    spans = None if line.event_list is None else list(map(_span, line.event_list))
    yield Passage(line.text, spans, as_text(line.id, "id"))


def _span(event: _Event) -> Span:
    start = event.trigger_start_index
    return Span(start, None if start is None else start + len(event.trigger), event.trigger, event.event_type)
