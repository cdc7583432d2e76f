"""A tree in YAML. Every scalar stays text, so `007` and `no` keep their spelling."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import yaml

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.reading import Context
from ontograft.formats.trees import obographs
from ontograft.formats.trees.build import ParsedTree
from ontograft.formats.trees.nested import LocatedDict, from_value


def read(file: File, context: Context) -> ParsedTree:
    events = yaml.parse(file.text(limits.YAML_FILE), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        documents = [_value(next(events), events, file.name) for e in events if isinstance(e, yaml.DocumentStartEvent)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"This is not valid YAML: {getattr(error, 'problem', None) or error}."
        remedy = "Indent with spaces, and put quotes around a name that holds a colon."
        raise InputError(cause, remedy, f"{file.name}:{mark.line + 1}" if mark else file.name) from None
    value = documents[0] if len(documents) == 1 else documents
    if isinstance(value, dict) and "graphs" in value:
        # An export edits its source as JSON, so this one is not kept.
        return replace(obographs.from_document(value, file), source=None)
    return from_value(value, file.name, context)


def _value(event: Any, events: Iterator[Any], name: str, depth: int = 0) -> Any:
    where = f"{name}:{event.start_mark.line + 1}"
    if depth > limits.NESTING:
        raise limits.too_deep(where)
    if isinstance(event, yaml.AliasEvent):
        # A few lines of aliases can stand for billions of types.
        raise InputError(f"The alias *{event.anchor} is not read.", "Write out what it stands for.", where)
    if isinstance(event, yaml.ScalarEvent):
        return None if not event.style and event.value in ("", "~", "null") else event.value
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_value(inner, events, name, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    if not all(isinstance(key, str) for key in items[::2]):
        raise InputError("A key is empty or is not text.", "Put quotes around the name.", where)
    return LocatedDict.of(list(zip(items[::2], items[1::2], strict=True)), where)
