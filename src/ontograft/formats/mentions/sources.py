"""From files, folders and Python values to passages, each by the reader of its format."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from reprlib import repr as brief
from types import ModuleType
from typing import Any

from msgspec.structs import asdict
from msgspec.structs import replace as with_fields

from ontograft.errors import InputError
from ontograft.formats import check_format
from ontograft.formats.file import STANDARD_INPUT, File, opened
from ontograft.formats.frames import numbered_records
from ontograft.formats.json_values import json_values
from ontograft.formats.mentions import plain, records
from ontograft.formats.mentions.offsets import Passage
from ontograft.formats.mentions.omissions import omissions
from ontograft.formats.reading import Context
from ontograft.formats.recognise import DOCUMENTS, syntax, unreadable
from ontograft.formats.tables import Table, no_header, views
from ontograft.model.mention import Mention
from ontograft.model.rows import pack_row

Placed = Iterator[tuple[str, Passage | Mention]]

# What `--from` may name. A shape is a module with `passages(record, context)`.
SHAPES = {
    **{
        name: name for name in ("maven", "textee", "dygie", "rams", "wikievents", "duee", "doccano", "prodigy", "spacy")
    },
    "oneie": "textee",
    "label-studio": "label_studio",
}
SYNTAXES = {
    **dict.fromkeys(["jsonl", "json", *SHAPES], "json"),
    **dict.fromkeys(["csv", "tsv", "xlsx"], "table"),
    **dict.fromkeys(["brat", "brat-spans", "bionlp"], "standoff"),
    **{name: name for name in ("parquet", "conll", "ace", "ere")},
}
_MARKDOWN = (".md", ".markdown")
_PROSE = (".txt", ".text", *_MARKDOWN)
_LIST_MARK = re.compile(r"\A(\w{1,3}[.)]|\W)\t")
_TEXT_KEYS = {"text", "data", "tokens", "words", "sentences", "content"}
_WRAPPERS = dict.fromkeys(["mentions", "data", "records", "rows", "items", "events"])
# A key that only one shape has. The first that a record holds decides.
_TELLTALES = {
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


def read_passages(source: Any, name: str, context: Context) -> Placed:
    single = isinstance(source, str | os.PathLike | File | Mapping | Mention)
    for where, item in numbered_records([source] if single else source, name):
        if isinstance(item, str) and ("\n" in item or len(item) > 4096):
            raise InputError("A string is taken as a path, but this one is text.", "Give it as a record.", where)
        if isinstance(item, str | os.PathLike) and os.path.isdir(item):  # noqa: PTH112 (false for a name too long)
            yield from _folder(Path(item), context)
        elif isinstance(item, str | os.PathLike | File):
            with opened(item, context) as file:
                yield from _file(file, context)
        else:
            context.enter(None)
            yield from _record(where, _as_row(item) if isinstance(item, Mention) else item, context)


def _as_row(mention: Mention) -> dict[str, Any]:
    return {field: value for field, value in asdict(mention).items() if value is not None and field != "row"}


def holds_mentions(file: File, context: Context) -> bool:
    """Whether a file that may hold a tree or mentions holds mentions."""
    kind = _syntax(file)
    if kind in ("json", "parquet"):
        try:
            first = next(_records(file, kind, Context(replace(context.reading, skip_bad=False))), ("", None))[1]
        except InputError:
            # A tree may be larger than a record. If the file is broken, its reader will say so.
            return False
        if not isinstance(first, Mapping):
            return False
        return plain.is_mention(first, context) or (_shape(first) != "plain" and not _TEXT_KEYS.isdisjoint(first))
    if kind in ("table", "text"):
        table = plain.find(views(file), context)
        return table is not None and plain.has_trigger(table.header, context)
    return kind in SYNTAXES.values()


def _shape(record: Mapping[Any, Any]) -> str:
    # A table may have a column of the same name, with a word or a number in it.
    telltales = (key for key in _TELLTALES if key in record)
    nested = (key for key in telltales if key == "_input_hash" or not isinstance(record[key], str | int | float))
    shape = _TELLTALES.get(next(nested, "doc_key" if "doc_key" in record and "sentences" in record else ""))
    if shape == "textee" and "sentences" in record:
        return "wikievents"
    if shape == "prodigy" and isinstance(record.get("spans"), Mapping):
        return "spacy"
    if shape:
        return shape
    if isinstance(record.get("content"), list):
        return "maven"
    if isinstance(record.get("data"), Mapping) or _module("label_studio").regions_of(record):
        return "label_studio"
    return "doccano" if any(isinstance(record.get(key), list) for key in ("label", "labels", "entities")) else "plain"


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"ontograft.formats.mentions.{name}")


def _syntax(file: File) -> str:
    """Recognises a document's text as well as its annotations."""
    annotated = file.suffix == ".txt" and any(file.path.with_suffix(end).is_file() for end in (".ann", ".a2"))
    return "standoff" if annotated else syntax(file)


def _folder(folder: Path, context: Context) -> Placed:
    others, marked = [], False
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        if hidden or not path.is_file() or path.suffix in (".conf", ".dtd"):
            continue
        with ExitStack() as stack:
            try:
                file = stack.enter_context(opened(path, context))
                if (kind := _syntax(file)) not in SYNTAXES.values() or file.suffix in _MARKDOWN:
                    others.append(path)
                    continue
                _check_for_text(file, kind, context)
            except InputError as error:
                _pass_over(path, error, context)
                continue
            for where, passage in _file(file, context):
                marked = marked or isinstance(passage, Mention) or passage.spans is not None
                yield where, passage
    for path in others:
        if path in context.companions:
            continue
        try:
            with opened(path, context) as file:
                if (kind := _syntax(file)) == "foreign":
                    raise unreadable(file, "mentions")
                # Beside annotated files, a text file is more likely to be their read-me than a part of the pile.
                if context.raw is not None and not marked and (file.suffix in _PROSE or kind in DOCUMENTS):
                    yield from _file(file, context, path.relative_to(folder).as_posix())
                else:
                    context.note("A file that marks no triggers was passed over.", str(path))
        except InputError as error:
            _pass_over(path, error, context)


def _check_for_text(file: File, kind: str, context: Context) -> None:
    """Refuse a table or a JSON file that is about something else. One of mentions with a bad record passes."""
    if kind == "table":
        _table(file, context)
    elif kind == "parquet" or file.suffix == ".json":
        for _, record in islice(_records(file, kind, Context(context.reading)), 1):
            if not isinstance(record, Mapping) or _shape(record) == "plain":
                plain.text_of(record if isinstance(record, Mapping) else {}, context)


def _pass_over(path: Path, error: InputError, context: Context) -> None:
    # A cause's first sentence is the same for many files, which then share one notice.
    cause, *details = error.cause.split(". ")
    context.note(f"A file was passed over: {cause}" + ("." if details else f" {error.remedy}"), str(path))


def _is_prose(file: File, kind: str, context: Context) -> bool:
    """Prose may look like YAML by chance, or have a line that reads like the header of a single column."""
    if file.suffix in _MARKDOWN:
        return True
    if kind in (*SYNTAXES.values(), "foreign") or not (file.suffix in _PROSE or (kind == "text" and not file.suffix)):
        return False
    table = plain.find(views(file), context) if kind == "text" else None
    return (
        len(plain.FIELDS.among(table.header, context)) < 2
        if table
        else "\t" not in _LIST_MARK.sub("", file.head.partition("\n")[0].strip())
    )


def _file(file: File, context: Context, name: str = "") -> Placed:
    chosen = context.reading.format and check_format(context.reading.format, SYNTAXES)
    kind = _syntax(file)
    context.enter(None if str(file.path) == STANDARD_INPUT else file.path)
    if context.dates:
        context.dates.next_file()
    # The option speaks for every file of a job, so one that is unmistakable keeps its own syntax.
    if chosen and not (file.is_zip or kind in ("parquet", *DOCUMENTS) or file.head.startswith('{"')):
        kind = SYNTAXES[chosen]
    if kind in DOCUMENTS or (not chosen and _is_prose(file, kind, context)):
        if file.head.strip():
            kind = "markdown" if file.suffix in _MARKDOWN else kind
            yield file.name, _module("raw").read(file, name or file.path.name, kind, context)
    elif file.suffix == ".sgm" and (annotations := file.path.with_suffix(".apf.xml")).is_file():
        yield from read_passages(annotations, file.name, context)
    elif kind in ("standoff", "conll", "ace", "ere"):
        yield from _module(kind).read(file, context)
    elif kind == "table" and "annotation_id" in file.head.lower() and '""start""' in file.head:
        for where, row in _records(file, kind, context):
            yield from _record(where, _module("label_studio").from_row(row), context)
    else:
        shape = "plain" if kind in ("table", "text") else SHAPES.get(chosen or "")
        for where, record in _records(file, kind, context):
            yield from _record(where, record, context, shape)


def _records(file: File, kind: str, context: Context) -> Iterator[tuple[str, Any]]:
    if kind == "json":
        for where, value in json_values(file, context):
            if (inner := _wrapped(value, context)) is None:
                yield where, value
            else:
                yield from numbered_records(inner, where)
    elif kind == "parquet":
        yield from import_module("ontograft.formats.parquet").records(file)
    elif kind not in ("table", "text"):
        raise unreadable(file, "mentions")
    elif file.head.strip():
        yield from _table(file, context).records(context)


def _table(file: File, context: Context) -> Table:
    if table := plain.find(candidates := views(file), context):
        return table
    raise no_header(candidates, file, "'text', alone or with 'start' and 'end' or 'trigger'")


def _wrapped(value: Any, context: Context) -> list[Any] | None:
    """The records of an object such as {"mentions": [...]}."""
    if (
        type(value) is dict
        and not _WRAPPERS.keys().isdisjoint(value)
        and "text" not in plain.FIELDS.among(value, context)
    ):
        for key in _WRAPPERS:
            if isinstance(value.get(key), list) and _shape(value) == "plain":
                return list(value[key])
    return None


def _record(where: str, record: Any, context: Context, shape: str | None = None) -> Placed:
    if context.unit is None and isinstance(record, Mapping) and (shape == "plain" or _shape(record) == "plain"):
        records.choose_unit(record, context)
    if context.omissions is not None and isinstance(record, Mapping):
        for what in omissions(record, shape or _shape(record), context):
            context.omit(what)
    keeps_row = (context.keeps_rows or context.unit == "record") and isinstance(record, Mapping)
    row = pack_row(next(context.positions), record) if keeps_row else None
    if (
        context.unit != "record"
        and shape is None
        and type(record) is dict
        and (mention := plain.as_written(record, context))
    ):
        yield where, mention if row is None else with_fields(mention, row=row)
        return
    try:
        if type(record) is not dict and not isinstance(record, Mapping):
            raise InputError(f"{brief(record)} is not a record.", "Give an object with text, start and end.")
        if context.unit == "record":
            yield where, with_fields(records.from_row(record, context), row=row)
            return
        # A record of the named format may have a `start` of its own, such as a date.
        if plain.marks_trigger(record, context) and (shape is None or _shape(record) == "plain"):
            shape = "plain"
        passages = list(_module(shape or _shape(record)).passages(record, context))
    except InputError as error:
        context.bad(error, where)
    else:
        for passage in passages:
            passage.row = row if (shape or _shape(record)) == "plain" else None
            yield where, passage
