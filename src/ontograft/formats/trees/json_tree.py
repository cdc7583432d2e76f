"""Trees in JSON. The project's own is a flat list of types under `types`."""

import json
import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any, BinaryIO

import msgspec

from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.json_values import broken, check_escapes
from ontograft.formats.reading import Context
from ontograft.formats.trees import obographs
from ontograft.formats.trees.build import ParsedTree
from ontograft.formats.trees.master import whole_tree
from ontograft.formats.trees.nested import LocatedDict, from_value, wrapper
from ontograft.formats.writing import Export
from ontograft.model.ontology import DEFAULT_BASE, EventType, Source

_STRUCTURE = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{}\n]')
_VALUE_START = re.compile(r"\S")


def read(file: File, context: Context) -> ParsedTree:
    values = list(_values(file))
    value: Any = values[0] if len(values) == 1 else values
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, Mapping) and first.keys() & {"@context", "@graph", "@id"}:
        linked: ParsedTree = import_module("ontograft.formats.trees.rdf").read(file, context)
        return linked
    if isinstance(value, Mapping) and "graphs" in value:
        return obographs.from_document(value, file)
    parsed = from_value(value, file.name, context)
    # The types carry their other keys, so an export needs only what stands beside them.
    used = (wrapper(value), "types", "prefixes")
    beside = {key: content for key, content in value.items() if key not in used} if used[0] else {}
    parsed.source = Source("json", msgspec.json.encode(beside) if beside else b"")
    return parsed


def _values(file: File) -> Iterator[Any]:
    text = file.text()
    check_escapes(text, 0, len(text), file.name)
    lines = iter(_object_lines(text, file.name))
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: LocatedDict.of(pairs, f"{file.name}:{next(lines)}"))
    position = 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise broken(error.msg, f"{file.name}:{error.lineno}") from None
        except ValueError:
            raise broken("a number is too long", file.name) from None
        yield value


def _object_lines(text: str, name: str) -> list[int]:
    """The line on which each object opens, in the order in which the decoder completes them."""
    line = 1
    opened: list[int] = []
    completed = []
    for match in _STRUCTURE.finditer(text):
        mark = match[0]
        if mark == "\n":
            line += 1
        elif mark in "[{":
            opened.append(line)
            if len(opened) > limits.NESTING:
                raise limits.too_deep(f"{name}:{line}")
        elif mark in "]}" and opened:
            start = opened.pop()
            if mark == "}":
                completed.append(start)
                # A type may take several objects to describe.
                limits.check_types(len(completed) // 10)
    return completed


def write(export: Export, stream: BinaryIO) -> None:
    source = export.source("json")
    if source and source.whole and export.replaces_master:
        export.ontology = whole_tree(export.ontology, source)
    tree = export.ontology
    types = export.types if export.additions else list(tree.values())
    document: dict[str, Any] = {"types": [_record(type_, export) for type_ in types]}
    # A reader assumes the default base, so only other bases are stated.
    used = {id.partition(":")[0] for type_ in types for id in (type_.id, *type_.parents) if ":" in id}
    prefixes = {p: base for p, base in sorted(tree.prefixes.items()) if p in used and base != f"{DEFAULT_BASE}{p}_"}
    if prefixes:
        document["prefixes"] = prefixes
    if source and source.content:
        document |= json.loads(source.content)
    stream.write(msgspec.json.format(msgspec.json.encode(document)) + b"\n")


def _record(type_: EventType, export: Export) -> dict[str, Any]:
    record = {
        "id": type_.id,
        "name": type_.name,
        "parent": next(iter(export.parents(type_)), None) if export.additions else type_.parent,
        "other_parents": type_.other_parents,
        "definition": type_.definition,
        "deprecated": type_.deprecated,
        "new": type_.new,
    }
    optional = {name: getattr(type_, name) for name in ("status", "synthetic", "synonyms", "replaced_by")}
    record |= {name: value for name, value in optional.items() if value}
    source = export.ontology.source
    return record | dict(type_.extras) if source and source.format == "json" else record
