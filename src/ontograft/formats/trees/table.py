"""Trees as records, whose hierarchy lies in parents, levels, paths, codes or the order of the rows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from reprlib import repr as brief
from typing import Any

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.delimited import unguard
from ontograft.formats.fields import Fields, Record, as_text, is_missing, listed
from ontograft.formats.file import File
from ontograft.formats.labels import split_paths
from ontograft.formats.mentions import plain
from ontograft.formats.reading import Context, at
from ontograft.formats.tables import Table, View, find_table
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.levels import NAME_THE_LEVELS, level_paths, named_levels, usual_levels
from ontograft.formats.trees.nesting import CODE, are_level_numbers, link_by_codes, link_by_depths
from ontograft.formats.trees.paths import Placed, from_paths
from ontograft.formats.trees.type_records import FIELDS, Rows, describe, linked
from ontograft.model.ontology import Source

_DEPTH = Fields(level="depth hierarchy_level level_number lvl tier indent")
EXPECTED = "'parent' and 'child', or 'id' and 'name', or 'level 1', 'level 2' and so on, or 'path'"
_INDENT = re.compile(r"\A(?:\s|[-–—•]++(?= ))++")


def find(candidates: list[View], context: Context) -> Table | None:
    def test(header: Sequence[str]) -> int:
        fields = FIELDS.among(header, context)
        levels = levels_of(header, fields, context)
        count = len({*fields.values(), *levels, *_DEPTH.among(header, context).values()})
        # One word that could head a column, such as Event, is likelier to be a type.
        if levels or "path" in fields or (count > 1 and fields.keys() & {"id", "name"}):
            return count
        return int("name" in fields and "name" in context.reading.columns)

    return find_table(candidates, test, context)


def from_table(table: Table, file: File, context: Context) -> ParsedTree:
    if not file.is_zip:
        # Counting rows takes a fraction of the time that reading them does.
        filled = (None for _, cells in table.view.rows() if "".join(cells).strip())
        limits.check_types(len(list(islice(filled, table.position + 1, table.position + 2 + limits.TYPES))))
    rows = list(limits.few_types(table.records(context)))
    if file.is_zip:
        return ParsedTree(from_records(rows, context), source=Source("table", file.content(), sheet=table.view.sheet))
    rows = [(where, {key: cell and unguard(cell) for key, cell in row.items()}) for where, row in rows]
    return ParsedTree(from_records(rows, context), source=Source("table", b""))


def from_records(records: Iterable[tuple[str, Record]], context: Context) -> list[Node]:
    rows = list(limits.few_types(records))
    for where, record in rows:
        if not isinstance(record, Mapping):
            raise InputError(f"{brief(record)} is not a record.", f"Give each type the keys {EXPECTED}.", where)
    keys = list(dict.fromkeys(key for _, record in rows for key in record))
    fields = FIELDS.among(keys, context)
    if "parent" not in fields and _are_mentions(keys, fields, context):
        raise not_a_tree(rows[0][0])
    levels = levels_of(keys, fields, context)
    if len(levels) > 1 or named_levels(keys, context) or (levels and not fields.keys() & {"name", "id"}):
        return _by_level(rows, keys, levels, context)
    if "path" in fields and "parent" not in fields:
        return from_paths(_by_path(rows, fields))
    if rows and not fields.keys() & {"name", "id"}:
        cause = f"The types need the fields {EXPECTED}. They have: {listed(keys)}."
        raise InputError(cause, f"Rename them, or map them with --column FIELD=NAME. {NAME_THE_LEVELS}", rows[0][0])
    if fields.keys() & {"parent", "other_parents"} or len(rows) < 2:
        return linked(rows, fields, context)
    return _without_parents(rows, keys, fields, context)


def _are_mentions(keys: Sequence[Any], fields: Record, context: Context) -> bool:
    """Mentions may come without their text or their trigger, as some of ontograft's exports do."""
    return (
        plain.is_mention(keys, context)
        or ("text" in keys and "name" not in fields)
        or {"start", "end", "type"} <= set(keys)
        or {"type_id", "score"} <= set(keys)
    )


def not_a_tree(where: str) -> InputError:
    return InputError("This holds mentions, not a tree.", "Give it as the pile or as --labelled.", where)


def levels_of(keys: Sequence[Any], fields: Record, context: Context) -> list[Any]:
    """The columns that hold a level each, from the top down. One alone needs a column of names or ids beside it."""
    if levels := named_levels(keys, context):
        return levels
    if "parent" in fields or "parent" in context.reading.columns:
        return []
    levels = usual_levels(keys, fields)
    has_types = any(fields.get(field) not in (None, *levels) for field in ("name", "id"))
    is_numbered = any(character.isdigit() for key in levels for character in str(key))
    return levels if len(levels) > 1 or has_types or is_numbered else []


def _without_parents(rows: Rows, keys: list[Any], fields: Record, context: Context) -> list[Node]:
    """A list of types. Its codes, level numbers, indentation or one column of categories may still nest them."""
    named = _with_name(rows, fields, context)
    nodes = []
    for where, record in rows:
        with at(where):
            name = as_text(record.get(named["name"]), "name") or as_text(record.get(named.get("id")), "id")
            nodes.append(describe(name or "", where, record, named))
    if "parent" not in context.reading.columns:
        if all(node.name for node in nodes) and (nested := _nested(nodes, rows, keys, named, context)):
            return nested
        levels = levels_of(keys, fields, context)
        if levels and (fields.get("name") not in levels or len({node.name for node in nodes}) < len(nodes)):
            return _by_level(rows, keys, levels, context)
        remedy = "--column parent=NAME names one, and --ontology-format codes nests the types by their codes."
        context.note(f"No field names a parent, so the types are a flat list. {remedy} {NAME_THE_LEVELS}")
    return linked(rows, named, context)


def _with_name(rows: Rows, fields: Record, context: Context) -> Record:
    """Without a column of names, a code such as 141 is named by its description, and any other id by itself."""
    if "name" in fields:
        return fields
    if "definition" in fields and all(CODE.fullmatch(str(record.get(fields["id"])).strip()) for _, record in rows):
        context.note(f"The names were read from {fields['definition']!r}. --column name=NAME gives another column.")
        return {"name" if field == "definition" else field: key for field, key in fields.items()}
    return {**fields, "name": fields["id"]}


def _nested(nodes: list[Node], rows: Rows, keys: list[Any], fields: Record, context: Context) -> list[Node]:
    if all(node.id for node in nodes) and link_by_codes(nodes, context):
        return nodes
    depth_key = _DEPTH.among(keys, context).get("level")
    numerals = [re.fullmatch(r"\D{0,9}(\d{1,3})(\.0)?\s*", str(record.get(depth_key))) for _, record in rows]
    depths = [int(numeral[1]) for numeral in numerals if numeral]
    if len(depths) == len(rows) and are_level_numbers(depths):
        context.note(f"The types were nested by the numbers in {depth_key!r}. --column parent= keeps them flat.")
        return link_by_depths(nodes, depths)
    cells = (str(record.get(fields["name"])).expandtabs(4) for _, record in rows)
    indents = [len(cell) - len(_INDENT.sub("", cell)) for cell in cells]
    # One space before one name is a slip.
    if indents[0] <= min(indents) + 1 and sum(indents) - min(indents) * len(indents) > 1:
        context.note("The types were nested by the indentation of their names. --column parent= keeps them flat.")
        for node in nodes:
            node.name = _INDENT.sub("", node.name)
        return link_by_depths(nodes, indents)
    return []


def _by_level(rows: Rows, keys: list[Any], levels: list[Any], context: Context) -> list[Node]:
    fields: Record = FIELDS.among([key for key in keys if key not in levels], context)
    are_named = bool(named_levels(keys, context))
    # Beside numbered or named levels, a heading such as Type is not that of the leaves.
    if "name" not in context.reading.columns and usual_levels([fields.get("name")], {}):
        fields = {field: key for field, key in fields.items() if field != "name"}
    fill_down = not is_missing(rows[0][1].get(levels[0]))
    leaf = fields.get("name")
    paths = list(level_paths(rows, levels, leaf, fill_down and (not leaf or keys.index(levels[0]) < keys.index(leaf))))
    if not leaf and not are_named and "id" in fields and len(set(paths)) < len(paths):
        fields = _with_name(rows, fields, context)
        paths = list(level_paths(rows, levels, leaf := fields["name"], fill_down))
    placed = []
    for path, (where, record) in zip(paths, rows, strict=True):
        with at(where):
            placed.append((path, describe(path[-1], where, record, fields, levels)))
    if not are_named:
        _check_other_columns(placed, [*levels, leaf], context)
    return from_paths(placed)


def _check_other_columns(placed: list[Placed], levels: list[Any], context: Context) -> None:
    """A column that tells rows of one path apart may be a level whose heading is unusual."""
    extras_by_path: dict[tuple[str, ...], dict[str, Any]] = {}
    for path, node in placed:
        earlier = extras_by_path.setdefault(path, {})
        if differing := [key for key, cell in node.extras if earlier.setdefault(key, cell) != cell]:
            cause = f"Rows with the same {listed(levels)} differ in {listed(differing)}, which may be a level too."
            raise InputError(cause, NAME_THE_LEVELS, node.where)
    others = {key: None for extras in extras_by_path.values() for key in extras}
    if others or levels[-1]:
        unused = f", and not from {listed(others)}" if others else ""
        context.note(f"The levels were read from {listed(levels)}{unused}. {NAME_THE_LEVELS}")


def _by_path(rows: Rows, fields: Record) -> Iterator[Placed]:
    labels = []
    for where, record in rows:
        with at(where):
            if (label := as_text(record.get(fields["path"]), "path")) is None:
                raise InputError("The path is empty.", "Fill it in, or remove the row.")
            labels.append(label)
    for (where, record), path in zip(rows, split_paths(labels, are_paths=True)[1], strict=True):
        with at(where):
            yield path, describe(as_text(record.get(fields.get("name")), "name") or path[-1], where, record, fields)
