"""The project's own JSON: a flat list of types under `types`."""

from typing import Any, BinaryIO

import msgspec

from ontograft.formats.writing import Export
from ontograft.ontology import DEFAULT_BASE, EventType


def write(export: Export, stream: BinaryIO) -> None:
    tree = export.ontology
    types = export.types if export.additions else list(tree.values())
    document: dict[str, Any] = {"types": [_record(type_, export) for type_ in types]}
    # A reader assumes the default base, so only other bases are stated.
    used = {id.partition(":")[0] for type_ in types for id in (type_.id, *type_.parents) if ":" in id}
    prefixes = {p: base for p, base in sorted(tree.prefixes.items()) if p in used and base != f"{DEFAULT_BASE}{p}_"}
    if prefixes:
        document["prefixes"] = prefixes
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
