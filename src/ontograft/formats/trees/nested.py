"""Trees in nested lists and mappings, from JSON, YAML or Python."""

from collections.abc import Iterator, Mapping
from reprlib import repr as brief
from typing import Any

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.fields import Record, as_text, plain_key
from ontograft.formats.labels import Path
from ontograft.formats.reading import Context, at
from ontograft.formats.trees import table
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.nesting import CODE
from ontograft.formats.trees.paths import Placed, from_labels, from_paths
from ontograft.formats.trees.type_records import FIELDS, describe

_CHILDREN = ("children", "subtypes", "narrower", "subclasses", "subcategories")
_WRAPPERS = ("types", "event_types", "tree", "ontology", "nodes")


class LocatedDict(dict[str, Any]):
    """A mapping that knows where in its file it starts."""

    where = ""

    @classmethod
    def of(cls, pairs: list[tuple[str, Any]], where: str) -> "LocatedDict":
        located = cls()
        located.where = where
        for key, value in pairs:
            if key in located:
                raise InputError(f"The key {key!r} occurs twice in one mapping.", "Merge or rename them.", where)
            located[key] = value
        return located


def from_value(value: Any, name: str, context: Context) -> ParsedTree:
    prefixes = {}
    if key := wrapper(value):
        if isinstance(stated := value.get("prefixes"), Mapping):
            prefixes = {str(prefix): str(base) for prefix, base in stated.items()}
        value = value[key]
    return ParsedTree(_nodes(value, name, context), prefixes)


def wrapper(value: Any) -> str | None:
    """The key under which a document holds its types, if it has one."""
    return next((key for key in _WRAPPERS if _is_nested(value.get(key))), None) if isinstance(value, Mapping) else None


def _nodes(value: Any, name: str, context: Context) -> list[Node]:
    if isinstance(value, Mapping) and _is_record(value, context):
        value = [value]
    if isinstance(value, list | tuple):
        places = [getattr(item, "where", f"{name}, record {number}") for number, item in enumerate(value, 1)]
        if all(isinstance(item, str) for item in value):
            labels = {str(as_text(item, "path")): at for item, at in zip(value, places, strict=True) if item.strip()}
            return from_labels(labels, context)
        if all(isinstance(item, list | tuple) and len(item) == 2 for item in value):
            value = [{"parent": parent, "child": child} for parent, child in value]
        flat = all(isinstance(item, Mapping) and not _children_key(item) for item in value)
        if flat and any(_is_record(item, context) for item in value):
            return table.from_records(zip(places, value, strict=True), context)
    elif isinstance(value, Mapping):
        if all(type(number) is int for number in value.values()):
            # A classifier's labels with their indexes.
            return _nodes(list(map(str, value)), name, context)
        if links := _links(value):
            where = getattr(value, "where", name)
            return table.from_records([(where, {"parent": parent, "child": child}) for parent, child in links], context)
        if all(isinstance(text, str) and CODE.fullmatch(str(code)) for code, text in value.items()):
            where = getattr(value, "where", name)
            return table.from_records([(where, {"id": code, "name": text}) for code, text in value.items()], context)
    else:
        raise InputError(f"{brief(value)} is not a tree.", "Give a list of types, or types nested by name.")
    return from_paths(_walk(value, (), name, context))


def _links(mapping: Record) -> list[tuple[Any, Any]]:
    """The links of a flat mapping from child to parent, or from parent to children. Empty for any other mapping."""
    if all(value is None or isinstance(value, str) for value in mapping.values()):
        links = [(parent, child) for child, parent in mapping.items()]
        parents = [parent for parent, _ in links if parent]
        # Otherwise the values are definitions.
        return links if len(set(parents)) < len(parents) or any(parent in mapping for parent in parents) else []
    if all(isinstance(value, list) and all(isinstance(child, str) for child in value) for value in mapping.values()):
        links = [(parent, child) for parent, children in mapping.items() for child in children]
        if any(child in mapping and child != parent for parent, child in links):
            return [(None, parent) for parent in mapping] + links
    return []


def _walk(value: Any, above: Path, where: str, context: Context, depth: int = 0) -> Iterator[Placed]:
    where = getattr(value, "where", where)
    if depth > limits.NESTING:
        raise limits.too_deep(where)
    if isinstance(value, list | tuple):
        for item in value:
            if isinstance(item, list | tuple):
                cause = "A list stands directly inside a list."
                raise InputError(cause, "Put children under their parent's name, or give (parent, child) pairs.", where)
            yield from _walk(item, above, where, context, depth)
    elif isinstance(value, Mapping):
        named = [(None, value)] if _is_record(value, context) else value.items()
        for key, content in named:
            if isinstance(content, str):
                content = {"definition": content}
            elif content is not None and not _is_nested(content):
                cause = f"{key!r} holds {brief(content)}, which is neither children nor a definition."
                raise InputError(
                    cause, "Give each type as its name with its children, or as a record with `name`.", where
                )
            elif key is not None and not _describes(content, context):
                content = {"children": content}
            fields = FIELDS.among(content, context)
            children = _children_key(content)
            with at(place := getattr(content, "where", where)):
                name = as_text(content.get(fields.get("name")), "name") or as_text(key, "name")
                if not (name := name or as_text(content.get(fields.get("id")), "id")):
                    raise InputError("A type has no name.", "Give it one.")
                node = describe(name, place, content, fields, [children])
            yield (*above, name), node
            yield from _walk(content.get(children), (*above, name), place, context, depth + 1)
    elif name := as_text(value, "name"):
        yield (*above, name), Node("", name, where)


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple)


def _children_key(record: Record) -> Any:
    return next((key for key in record if plain_key(key) in _CHILDREN), None)


def _is_record(mapping: Record, context: Context) -> bool:
    """Whether the keys are fields. Otherwise they are types, one of which may well be called Event or Title."""
    fields = FIELDS.among(mapping, context)
    keys = [fields[field] for field in ("id", "name", "path") if field in fields]
    keys += table.levels_of(list(mapping), fields, context)
    named = [key for key in keys if mapping[key] is not None and not _is_nested(mapping[key])]
    return bool(named) and (len(fields) > 1 or bool(_children_key(mapping)) or any(str(key).islower() for key in named))


def _describes(content: Any, context: Context) -> bool:
    """Whether what stands under a type's name is its fields, and not its children."""
    if not isinstance(content, Mapping):
        return False
    fields = FIELDS.among(content, context)
    return (
        bool(_children_key(content))
        or _is_record(content, context)
        or any(
            str(fields.get(field)).islower() for field in ("definition", "synonyms", "deprecated") if field in fields
        )
    )
