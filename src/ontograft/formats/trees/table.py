"""Trees as records: parent and child, or id, name and parent, or a column for each level, or a path."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from reprlib import repr as brief
from typing import Any

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.delimited import unguard
from ontograft.formats.fields import Fields, Record, as_text, is_missing, listed, plain_key
from ontograft.formats.file import File
from ontograft.formats.labels import spelling, split_paths
from ontograft.formats.mentions import plain
from ontograft.formats.reading import Context, at
from ontograft.formats.tables import Table, View, find_table
from ontograft.formats.trees.build import Draft, Node
from ontograft.formats.trees.paths import Placed, from_paths
from ontograft.model.ontology import Source, Status

FIELDS = Fields(
    id="child_id type_id identifier code curie iri uri",
    name="child child_name child_type label type_name event_type subtype type term title event pref_label subclass",
    parent="parent_id parents parent_name parent_type parent_code broader is_a subclass_of supertype superclass",
    other_parents="",
    path="full_path hierarchy",
    definition="description def gloss",
    synonyms="synonym aliases alt_labels",
    deprecated="obsolete is_obsolete retired",
    replaced_by="replacement superseded_by",
    synthetic="",
    new="",
    status="",
)
EXPECTED = "'parent' and 'child', or 'id', 'name' and 'parent', or 'level 1', 'level 2' and so on, or 'path'"
_NUMBERED_LEVEL = re.compile(r"(?:level|lvl|l|tier|depth|category)(\d{1,3})(?:name|label)?")
_NAMED_LEVEL = re.compile(r"(?:event)?((?:sub)*)(?:event)?(type|category|class|topic)")
_FLAGS = dict.fromkeys(["true", "yes", "y", "t", "1", "x"], True) | dict.fromkeys(["false", "no", "n", "f", "0"], False)
_STATUSES: dict[str, Status] = {"proposed": "proposed", "accepted": "accepted"}
# What people and data frames put in a cell to mean that it is empty.
_BLANKS = ("-", "n/a", "#n/a", "nan")
_LIST_ITEM = re.compile(r"(?:\\.|[^|])+", re.DOTALL)

Rows = Iterable[tuple[str, Record]]


def find(candidates: list[View], context: Context) -> Table | None:
    def test(header: Sequence[str]) -> int:
        found = FIELDS.among(header, context)
        levels = levels_of(header, found)
        # One word that could head a column, such as Event, is likelier to be a type.
        if levels or "path" in found or (len(found) > 1 and found.keys() & {"id", "name"}):
            return len(found) + len(levels)
        return int("name" in found and "name" in context.reading.columns)

    return find_table(candidates, test, context)


def from_table(table: Table, file: File, context: Context) -> Draft:
    rows = list(limits.few_types(table.records(context)))
    if file.is_zip:
        return Draft(from_records(rows, context), source=Source("table", file.content(), sheet=table.view.sheet))
    rows = [(where, {key: cell and unguard(cell) for key, cell in row.items()}) for where, row in rows]
    return Draft(from_records(rows, context), source=Source("table", b""))


def from_records(records: Rows, context: Context) -> list[Node]:
    rows = list(limits.few_types(records))
    for where, record in rows:
        if not isinstance(record, Mapping):
            raise InputError(f"{brief(record)} is not a record.", f"Give each type the keys {EXPECTED}.", where)
    keys = list(dict.fromkeys(key for _, record in rows for key in record))
    found = FIELDS.among(keys, context)
    if "parent" not in found and plain.is_mention(keys, context):
        raise not_a_tree(rows[0][0])
    if levels := levels_of(keys, found):
        found = {field: key for field, key in found.items() if key not in levels and field != "name"}
        return from_paths(_by_level(rows, levels, found))
    if "path" in found and "parent" not in found:
        return from_paths(_by_path(rows, found))
    if rows and not found.keys() & {"name", "id"}:
        cause = f"The types need the fields {EXPECTED}. They have: {listed(keys)}."
        raise InputError(cause, "Rename them, or map them with --column FIELD=NAME.", rows[0][0])
    if "parent" not in found and len(rows) > 1:
        context.note("No field names a parent, so the types are a flat list. --column parent=NAME names one.")
    return _linked(rows, found, context)


def not_a_tree(where: str) -> InputError:
    return InputError("This holds mentions, not a tree.", "Give it as the pile or as --labelled.", where)


def levels_of(keys: Sequence[Any], found: Record) -> list[Any]:
    """The columns that hold a level each, from the top down."""
    if "parent" in found:
        return []
    numbered = {key: int(match[1]) for key in keys if (match := _NUMBERED_LEVEL.fullmatch(plain_key(key)))}
    named = {
        key: (match[2] == "type", len(match[1])) for key in keys if (match := _NAMED_LEVEL.fullmatch(plain_key(key)))
    }
    if numbered:
        return sorted(numbered, key=numbered.__getitem__)
    return sorted(named, key=named.__getitem__) if len(named) > 1 else []


def describe(name: str, where: str, record: Record, found: Record, used: Iterable[Any] = ()) -> Node:
    """A type with what its record says, links aside. Its id is empty if the record has none."""
    value = {field: record.get(key) for field, key in found.items()}.get
    status = _STATUSES.get(str(value("status")).lower())
    known = {key for field, key in found.items() if field != "status" or status} | set(used)
    return Node(
        id=as_text(value("id"), "id") or "",
        name=name,
        where=where,
        definition=as_text(value("definition"), "definition"),
        synonyms=tuple(_as_list(value("synonyms"), "synonym")),
        deprecated=_as_flag(value("deprecated"), "deprecated")
        or str(value("status")).lower() in ("deprecated", "obsolete", "retired"),
        replaced_by=as_text(value("replaced_by"), "replacement"),
        synthetic=_as_flag(value("synthetic"), "synthetic"),
        new=_as_flag(value("new"), "new"),
        status=status,
        extras=tuple(
            (str(key), _as_extra(cell)) for key, cell in record.items() if key not in known and not is_missing(cell)
        ),
    )


def _linked(rows: Rows, found: Record, context: Context) -> list[Node]:
    nodes = []
    links = []
    for where, record in rows:
        with at(where):
            value = {field: record.get(key) for field, key in found.items()}.get
            name = as_text(value("name"), "name") or as_text(value("id"), "id")
            parent = value("parent")
            parents = _as_list(parent if isinstance(parent, list | tuple) else [parent], "parent")
            if name is None and (not parents or "id" in found):
                raise InputError("The type has no name.", "Give it one, or remove the row.")
            node = describe(name or parents.pop(), where, record, {f: k for f, k in found.items() if f != "path"})
            node.id = node.id or node.name
            nodes.append(node)
            links += [(node, parent) for parent in parents + _as_list(value("other_parents"), "parent")]
    ids = {node.id for node in nodes}
    by_name: dict[str, dict[str, None]] = {}
    for node in nodes:
        for key in (spelling(node.id), spelling(node.name)):
            by_name.setdefault(key, {})[node.id] = None
    for node in nodes:
        if node.replaced_by and node.replaced_by not in ids:
            heirs = list(by_name.get(spelling(node.replaced_by), ()))
            node.replaced_by = heirs[0] if len(heirs) == 1 else node.replaced_by
    implied = []
    for node, written in links:
        several = _as_list(written, "parent")
        for label in several if written not in ids and ids.issuperset(several) else [written]:
            matches = [label] if label in ids else list(by_name.get(spelling(label), ()))
            if len(matches) > 1:
                remedy = f"Give the parent's id: {', '.join(matches[:5])}."
                raise InputError(f"Several types are called {label!r}.", remedy, node.where)
            if not matches and label.lower() in (*_BLANKS, "none", "null"):
                continue
            if not matches and "id" not in found:
                # A table of links names its top types only as parents.
                implied.append(Node(label, label, node.where))
                ids.add(label)
                by_name[spelling(label)] = {label: None}
            node.parents.setdefault(matches[0] if matches else label, node.where)
    return implied + nodes


def _by_level(rows: Rows, levels: list[Any], found: Record) -> Iterator[Placed]:
    """An empty cell left of a filled one repeats the cell above, as merged cells do."""
    above: list[str] = []
    for where, record in rows:
        with at(where):
            cells = [as_text(record.get(level), "name") for level in levels]
            filled = [index for index, cell in enumerate(cells) if cell and cell.lower() not in _BLANKS]
            if not filled:
                raise InputError("The row names no type.", "Fill in a level, or remove the row.")
            if filled[0] > len(above) or len(filled) <= filled[-1] - filled[0]:
                raise InputError("The row skips a level.", "Fill in the levels above its type.")
            above = above[: filled[0]] + [str(cells[index]) for index in filled]
            yield tuple(above), describe(above[-1], where, record, found, levels)


def _by_path(rows: list[tuple[str, Record]], found: Record) -> Iterator[Placed]:
    labels = []
    for where, record in rows:
        with at(where):
            if (label := as_text(record.get(found["path"]), "path")) is None:
                raise InputError("The path is empty.", "Fill it in, or remove the row.")
            labels.append(label)
    for (where, record), path in zip(rows, split_paths(labels)[1], strict=True):
        with at(where):
            yield path, describe(as_text(record.get(found.get("name")), "name") or path[-1], where, record, found)


def _as_list(value: Any, field: str) -> list[str]:
    """A list, or one cell whose items `|` separates."""
    if isinstance(value, str):
        value = [re.sub(r"\\([\\|])", r"\1", item) for item in _LIST_ITEM.findall(value)]
    items = value if isinstance(value, Iterable) else [value]
    return [text for item in items if (text := as_text(item, field))]


def _as_flag(value: Any, field: str) -> bool:
    flag = _FLAGS.get((as_text(value, field) or "no").lower())
    if flag is None:
        raise InputError(f"The field {field!r} holds {brief(value)}.", "Write true or false.")
    return flag


def _as_extra(value: Any) -> Any:
    return value if isinstance(value, str | int | float | list | dict) else str(value)
