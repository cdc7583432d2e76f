"""One file of mentions or text, by the reader of its syntax."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from itertools import islice
from typing import Any

from ontograft.errors import InputError
from ontograft.formats import check_format
from ontograft.formats.file import STANDARD_INPUT, File, opened
from ontograft.formats.frames import numbered_records
from ontograft.formats.json_values import json_values
from ontograft.formats.mentions import label_studio, plain
from ontograft.formats.mentions.shapes import SHAPES, Placed, read_record, reader, shape_of
from ontograft.formats.reading import Context
from ontograft.formats.recognise import DOCUMENTS, syntax, unreadable
from ontograft.formats.tables import Table, no_header, views

SYNTAXES = {
    **dict.fromkeys(["jsonl", "json", *SHAPES], "json"),
    **dict.fromkeys(["csv", "tsv", "xlsx"], "table"),
    **dict.fromkeys(["brat", "brat-spans", "bionlp"], "standoff"),
    **{name: name for name in ("parquet", "conll", "ace", "ere")},
}
MARKDOWN = (".md", ".markdown")
PROSE = (".txt", ".text", *MARKDOWN)
_LIST_MARK = re.compile(r"\A(\w{1,3}[.)]|\W)\t")
_TEXT_KEYS = {"text", "data", "tokens", "words", "sentences", "content"}
_WRAPPERS = ("mentions", "data", "records", "rows", "items", "events")


def syntax_of(file: File) -> str:
    """Recognises a document's text as well as its annotations."""
    annotated = file.suffix == ".txt" and any(file.path.with_suffix(end).is_file() for end in (".ann", ".a2"))
    return "standoff" if annotated else syntax(file)


def holds_mentions(file: File, context: Context) -> bool:
    """Whether a file that may hold a tree or mentions holds mentions."""
    kind = syntax_of(file)
    if kind in ("json", "parquet"):
        try:
            first = next(_records(file, kind, Context(replace(context.reading, skip_bad=False))), ("", None))[1]
        except InputError:
            # A tree may be larger than a record. If the file is broken, its reader will say so.
            return False
        if not isinstance(first, Mapping):
            return False
        return plain.is_mention(first, context) or (shape_of(first) != "plain" and not _TEXT_KEYS.isdisjoint(first))
    if kind in ("table", "text"):
        table = plain.find(views(file), context)
        return table is not None and plain.has_trigger(table.header, context)
    return kind in SYNTAXES.values()


def check_for_text(file: File, kind: str, context: Context) -> None:
    """Refuse a table or a JSON file that is about something else. One of mentions with a bad record passes."""
    if kind == "table":
        _table(file, context)
    elif kind == "parquet" or file.suffix == ".json":
        for _, record in islice(_records(file, kind, Context(context.reading)), 1):
            if not isinstance(record, Mapping) or shape_of(record) == "plain":
                plain.text_of(record if isinstance(record, Mapping) else {}, context)


def _is_prose(file: File, kind: str, context: Context) -> bool:
    """Prose may look like YAML by chance, or have a line that reads like the header of a single column."""
    if file.suffix in MARKDOWN:
        return True
    if kind in (*SYNTAXES.values(), "foreign") or not (file.suffix in PROSE or (kind == "text" and not file.suffix)):
        return False
    if kind == "text" and (table := plain.find(views(file), context)):
        return len(plain.FIELDS.among(table.header, context)) < 2
    return "\t" not in _LIST_MARK.sub("", file.head.partition("\n")[0].strip())


def read_file(file: File, context: Context, name: str = "") -> Placed:
    chosen = context.reading.format and check_format(context.reading.format, SYNTAXES)
    kind = syntax_of(file)
    context.enter(None if str(file.path) == STANDARD_INPUT else file.path)
    if context.dates:
        context.dates.next_file()
    # The option speaks for every file of a job, so one that is unmistakable keeps its own syntax.
    if chosen and not (file.is_zip or kind in ("parquet", *DOCUMENTS) or file.head.startswith('{"')):
        kind = SYNTAXES[chosen]
    if kind in DOCUMENTS or (not chosen and _is_prose(file, kind, context)):
        if file.head.strip():
            kind = "markdown" if file.suffix in MARKDOWN else kind
            yield file.name, reader("raw").read(file, name or file.path.name, kind, context)
    elif file.suffix == ".sgm" and (annotations := file.path.with_suffix(".apf.xml")).is_file():
        with opened(annotations, context) as annotated:
            yield from read_file(annotated, context)
    elif kind in ("standoff", "conll", "ace", "ere"):
        yield from reader(kind).read(file, context)
    elif kind == "table" and "annotation_id" in file.head.lower() and '""start""' in file.head:
        for where, row in _records(file, kind, context):
            yield from read_record(where, label_studio.from_row(row), context)
    else:
        shape = "plain" if kind in ("table", "text") else SHAPES.get(chosen or "")
        for where, record in _records(file, kind, context):
            yield from read_record(where, record, context, shape)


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
    keys = [key for key in _WRAPPERS if isinstance(value.get(key), list)] if type(value) is dict else []
    is_wrapper = keys and "text" not in plain.FIELDS.among(value, context) and shape_of(value) == "plain"
    return list(value[keys[0]]) if is_wrapper else None
