"""What a record says of a type, and the links that records make by naming parents."""

import re
from collections.abc import Iterable, Sequence
from reprlib import repr as brief
from typing import Any

from ontograft.errors import InputError
from ontograft.formats.fields import Fields, Record, as_text, is_missing, plain_key
from ontograft.formats.labels import spelling
from ontograft.formats.reading import Context, at
from ontograft.formats.trees.build import Node
from ontograft.formats.trees.levels import BLANKS
from ontograft.model.ontology import Status


class _TypeFields(Fields):
    def _search(self, keys: tuple[Any, ...], columns: tuple[tuple[str, str], ...]) -> tuple[dict[str, Any], set[str]]:
        """A scheme may put its own name before its headings, as in "ICD code" and "ICD title"."""
        matches, mapped = super()._search(keys, columns)
        free = {plain_key(key): key for key in keys if key not in matches.values()}
        schemes = [heading.removesuffix("code") for heading in free if heading.endswith("code")]
        if len(schemes) == 1 and not {"id", "name"} & {*matches, *mapped}:
            names = (schemes[0] + word for word in ("title", "name", "label", "codetitle", "description"))
            if name := next((name for name in names if name in free), None):
                matches |= {"id": free[f"{schemes[0]}code"], "name": free[name]}
        return matches, mapped


FIELDS = _TypeFields(
    id="child_id type_id identifier code curie iri uri event_code type_code",
    name="child child_name child_type label type_name event_type subtype type term title event pref_label subclass"
    " event_name event_title code_name code_title category theme topic",
    parent="parent_id parents parent_name parent_type parent_code broader is_a subclass_of supertype superclass",
    other_parents="",
    path="full_path hierarchy",
    definition="description def gloss event_description",
    synonyms="synonym aliases alt_labels",
    deprecated="obsolete is_obsolete retired",
    replaced_by="replacement superseded_by",
    synthetic="",
    new="",
    status="",
)
_FLAGS = dict.fromkeys(["true", "yes", "y", "t", "1", "x"], True) | dict.fromkeys(["false", "no", "n", "f", "0"], False)
_STATUSES: dict[str, Status] = {"proposed": "proposed", "accepted": "accepted"}
_LIST_ITEM = re.compile(r"(?:\\.|[^|])+", re.DOTALL)

Rows = Sequence[tuple[str, Record]]


def describe(name: str, where: str, record: Record, fields: Record, used: Iterable[Any] = ()) -> Node:
    """A type with what its record says, links aside. Its id is empty if the record has none."""
    value = {field: record.get(key) for field, key in fields.items()}.get
    status = _STATUSES.get(str(value("status")).lower())
    # Other tables have columns called Status and New too.
    flags = {field: _FLAGS.get(str(value(field)).strip().lower()) for field in ("synthetic", "new")}
    foreign = {field for field, reading in (flags | {"status": status}).items() if reading is None}
    known = {key for field, key in fields.items() if field not in foreign} | set(used)
    return Node(
        id=as_text(value("id"), "id") or "",
        name=name,
        where=where,
        definition=as_text(value("definition"), "definition"),
        synonyms=tuple(_as_list(value("synonyms"), "synonym")),
        deprecated=_as_flag(value("deprecated"), "deprecated")
        or str(value("status")).lower() in ("deprecated", "obsolete", "retired"),
        replaced_by=as_text(value("replaced_by"), "replacement"),
        synthetic=bool(flags["synthetic"]),
        new=bool(flags["new"]),
        status=status,
        extras=tuple(
            (str(key), _as_extra(cell)) for key, cell in record.items() if key not in known and not is_missing(cell)
        ),
    )


def linked(rows: Rows, fields: Record, context: Context) -> list[Node]:
    nodes = []
    links = []
    for where, record in rows:
        with at(where):
            value = {field: record.get(key) for field, key in fields.items()}.get
            name = as_text(value("name"), "name") or as_text(value("id"), "id")
            parent = value("parent")
            parents = _as_list(parent if isinstance(parent, list | tuple) else [parent], "parent")
            if name is None and (not parents or "id" in fields):
                raise InputError("The type has no name.", "Give it one, or remove the row.")
            node = describe(name or parents.pop(), where, record, {f: k for f, k in fields.items() if f != "path"})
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
    stated_links = {(spelling(node.name), written) for node, written in links}

    def parents_in(cell: str, where: str) -> list[str]:
        """A cell names several parents only if each is a type, and none is a child of the whole cell."""
        if cell in ids:
            return [cell]
        if ids.issuperset(several := _as_list(cell, "parent")):
            return several
        several = [part.strip() for part in re.split("[,;|]", cell)]
        if spelling(cell) in by_name or not all(
            spelling(part) in by_name and (spelling(part), cell) not in stated_links for part in several
        ):
            return [cell]
        context.note("A cell that lists several types was read as several parents.", f"{cell!r} at {where}")
        return several

    implied = []
    for node, written in links:
        for label in parents_in(written, node.where):
            matches = [label] if label in ids else list(by_name.get(spelling(label), ()))
            if len(matches) > 1:
                remedy = f"Give the parent's id: {', '.join(matches[:5])}."
                raise InputError(f"Several types are called {label!r}.", remedy, node.where)
            if not matches and label.lower() in (*BLANKS, "none", "null"):
                continue
            if not matches and "id" not in fields:
                # A table of links names its top types only as parents.
                implied.append(Node(label, label, node.where))
                ids.add(label)
                by_name[spelling(label)] = {label: None}
            node.parents.setdefault(matches[0] if matches else label, node.where)
    if "id" not in fields and links:
        linked = {id for node in nodes if node.parents for id in (node.id, *node.parents)}
        for node in (node for node in nodes if node.id not in linked):
            context.note("A row without a parent was read as a top type, and not as under the row above.", node.where)
    return implied + nodes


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
