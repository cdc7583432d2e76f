"""Prodigy's tasks. Only what the annotator accepted is read."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ontograft.formats.fields import Record, as_shape, as_text
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.mentions.plain import text_of
from ontograft.formats.reading import Context

_Answer = Literal["accept", "reject", "ignore"]


class _Span(Struct):
    start: int
    end: int
    label: str | None = None
    text: str | None = None
    answer: _Answer = "accept"


class _Task(Struct):
    spans: list[_Span] | None = None
    answer: _Answer = "accept"


def passages(record: Record, context: Context) -> Iterator[Passage]:
    task = as_shape(record, _Task, "Prodigy")
    accepted = [span for span in task.spans or [] if span.answer == task.answer == "accept"]
    if len(accepted) < len(task.spans or []):
        context.note("Spans that were rejected or ignored in Prodigy were left out.")
    spans = [Span(span.start, span.end, span.text, span.label) for span in accepted]
    yield Passage(text_of(record, context), spans, as_text(record.get("id"), "id"))
