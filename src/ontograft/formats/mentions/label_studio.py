"""Label Studio's tasks, from its JSON and JSON-MIN exports and for its import."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from ontograft.errors import InputError
from ontograft.formats.fields import Record, as_shape, as_text, plain_key
from ontograft.formats.mentions.grouping import by_text
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.mentions.plain import FIELDS, text_of
from ontograft.formats.reading import Context
from ontograft.formats.writing import Export


class _Region(Struct):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []
    taxonomy: list[list[str]] = []


class _Result(Struct):
    type: str = ""
    value: dict[str, Any] = {}
    id: str | int | None = None


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False


class _Task(Struct):
    data: dict[str, Any] = {}
    # An export may give only the numbers of its predictions.
    annotations: list[_Annotation] = []
    predictions: list[_Annotation | int] = []


def regions_of(record: Record) -> list[Any]:
    """The regions of a JSON-MIN task, under whatever key the project chose."""
    lists = (value for value in record.values() if isinstance(value, list))
    items = (item for value in lists for item in value if isinstance(item, Mapping))
    return [item for item in items if "labels" in item or ("taxonomy" in item and "start" in item)]


def from_row(row: Record) -> Record:
    """A row of the CSV export as the JSON-MIN task that it is: a cell holds its regions as JSON."""
    task: dict[Any, Any] = {"id" if plain_key(key) == "id" else key: cell for key, cell in row.items()} | {
        "annotations": []
    }
    for key, cell in row.items():
        if isinstance(cell, str) and cell.lstrip().startswith('[{"'):
            with suppress(msgspec.DecodeError, RecursionError):
                task[key] = msgspec.json.decode(cell)
    return task


def passages(record: Record, context: Context) -> Iterator[Passage]:
    task = as_shape(record, _Task, "Label Studio JSON")
    annotations = task.annotations or [item for item in task.predictions if isinstance(item, _Annotation)]
    if annotations and not task.annotations:
        context.note("Label Studio tasks without annotations were read from their predictions.")
    if regions := regions_of(record):
        annotations = [_Annotation([_Result("labels", dict(region)) for region in regions])]
    if not annotations:
        context.note("Label Studio tasks that nobody has annotated were passed over.")
        return
    data = task.data or record
    text = _text(data, context)
    document = as_text(data.get("document") or record.get("id"), "id")
    # Annotators who agree have marked one mention. JSON-MIN has a record for each of them.
    marked = context.task_spans.setdefault((document, hash(text)), set()) if regions and document else set()
    spans: list[Span] = []
    for annotation in annotations:
        if not annotation.was_cancelled:
            new = [
                span for span in _spans(annotation, text, context) if (span.start, span.end, span.type) not in marked
            ]
            marked.update((span.start, span.end, span.type) for span in new)
            spans += new
    yield Passage(text, spans, document)


def _spans(annotation: _Annotation, text: str, context: Context) -> Iterator[Span]:
    for result in annotation.result:
        if result.type == "hypertextlabels" or "startOffset" in result.value:
            cause = "The task is HTML or paragraphs, whose offsets do not count the characters of a text."
            raise InputError(cause, "Annotate with the Text tag.")
        if result.type == "relation":
            context.omit("relations")
        elif result.type not in ("labels", "taxonomy") or (result.type == "taxonomy" and "start" not in result.value):
            context.note("Label Studio results that label no span were passed over.", result.type)
        else:
            region = as_shape(result.value, _Region, "Label Studio JSON")
            # Label Studio escapes a line break in a region's own text.
            words = region.text if not region.text or region.text in text else region.text.replace("\\n", "\n")
            for label in region.labels or [" > ".join(path) for path in region.taxonomy] or [""]:
                yield Span(region.start, region.end, words, label, as_text(result.id, "id"))


def _text(data: Record, context: Context) -> str:
    """The project chooses the key, so a lone string is the text under any name."""
    strings = [value for value in data.values() if isinstance(value, str)]
    lone = len(strings) == 1 and "text" not in FIELDS.among(data, context)
    text = strings[0] if lone else text_of(data, context)
    if text.startswith(("/data/", "http://", "https://", "s3://", "gs://")) and len(text.split()) == 1:
        raise InputError("The task holds the address of its text, not the text.", "Put the text itself under `data`.")
    return text


def write(export: Export, stream: BinaryIO) -> None:
    """Types that ontograft assigned are predictions, and those that a file gave are annotations."""
    stream.write(b"[")
    for number, group in enumerate(by_text(export.mentions)):
        results = []
        for mention, score in group:
            labels = [export.label(mention.type)] if mention.type else []
            value = {"start": mention.start, "end": mention.end, "text": mention.trigger, "labels": labels}
            result = {"id": mention.id, "from_name": "label", "to_name": "text", "type": "labels", "value": value}
            results.append(result if score is None else result | {"score": score})
        first = group[0][0]
        task: dict[str, Any] = {"data": {"text": first.text} | ({"document": first.document} if first.document else {})}
        if export.from_project:
            task["predictions"] = [{"model_version": "ontograft", "result": results}]
        else:
            task["annotations"] = [{"result": results}]
        stream.write(b",\n"[number == 0 :] + msgspec.json.encode(task))
    stream.write(b"\n]\n")
