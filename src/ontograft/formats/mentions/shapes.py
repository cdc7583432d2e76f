"""One record, of JSON or of a table, by the reader of the annotation format that it has."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from reprlib import repr as brief
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats.fields import Record
from ontograft.formats.mentions import label_studio, plain, records
from ontograft.formats.mentions.offsets import Passage
from ontograft.formats.mentions.omissions import omissions
from ontograft.formats.reading import Context
from ontograft.model.mention import Mention
from ontograft.model.rows import pack_row

Placed = Iterator[tuple[str, Passage | Mention]]
# What `--from` may name. A shape is a module with `passages(record, context)`.
_NAMED_AS_MODULES = ("maven", "textee", "dygie", "rams", "wikievents", "duee", "doccano", "prodigy", "spacy")
SHAPES = {name: name for name in _NAMED_AS_MODULES} | {"oneie": "textee", "label-studio": "label_studio"}
# Keys that only one shape has. The first that a record holds decides.
_SHAPE_OF_KEY = {
    "evt_triggers": "rams",
    "event_list": "duee",
    "golden-event-mentions": "textee",
    "event_mentions": "textee",
    "doc_key": "dygie",
    "negative_triggers": "maven",
    "annotations": "label_studio",
    "predictions": "label_studio",
    "ents": "spacy",
    "spans": "prodigy",
    "_input_hash": "prodigy",
}


def read_record(where: str, record: Any, context: Context, shape: str | None = None) -> Placed:
    """`shape` is the one that the user or the file's syntax has named, if any."""
    if not isinstance(record, dict | Mapping):
        context.bad(InputError(f"{brief(record)} is not a record.", "Give an object with text, start and end."), where)
        return
    if context.unit is None and "plain" in (shape, shape_of(record)):
        records.choose_unit(record, context)
    if context.omissions is not None:
        for what in omissions(record, shape or shape_of(record), context):
            context.omit(what)
    row = pack_row(next(context.positions), record) if context.keeps_rows or context.unit == "record" else None
    try:
        passages = _passages(record, row, shape, context)
    except InputError as error:
        context.bad(error, where)
    else:
        yield from ((where, passage) for passage in passages)


def _passages(record: Record, row: bytes | None, shape: str | None, context: Context) -> Sequence[Passage | Mention]:
    if context.unit == "record":
        return [replace(records.from_row(record, context), row=row)]
    if shape is None and (mention := plain.as_written(record, context)):
        return [mention if row is None else replace(mention, row=row)]
    # A record of the named format may have a `start` of its own, such as a date.
    if plain.marks_trigger(record, context) and (shape is None or shape_of(record) == "plain"):
        shape = "plain"
    if (shape := shape or shape_of(record)) == "plain":
        return [replace(passage, row=row) for passage in plain.passages(record, context)]
    return list(reader(shape).passages(record, context))


def shape_of(record: Record) -> str:
    # A table may have a column of the same name, with a word or a number in it.
    present = (key for key in _SHAPE_OF_KEY if key in record)
    nested = (key for key in present if key == "_input_hash" or not isinstance(record[key], str | int | float))
    shape = _SHAPE_OF_KEY.get(next(nested, "doc_key" if "doc_key" in record and "sentences" in record else ""))
    if shape == "textee" and "sentences" in record:
        return "wikievents"
    if shape == "prodigy" and isinstance(record.get("spans"), Mapping):
        return "spacy"
    if shape:
        return shape
    if isinstance(record.get("content"), list):
        return "maven"
    if isinstance(record.get("data"), Mapping) or label_studio.regions_of(record):
        return "label_studio"
    return "doccano" if any(isinstance(record.get(key), list) for key in ("label", "labels", "entities")) else "plain"


@cache
def reader(name: str) -> ModuleType:
    return import_module(f"ontograft.formats.mentions.{name}")
