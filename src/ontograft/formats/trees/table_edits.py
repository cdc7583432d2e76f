"""A master table with the edits applied to its cells. Its title, layout and other cells stay as they are."""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path

from ontograft.errors import InputError
from ontograft.formats.fields import as_text, is_missing, plain_key
from ontograft.formats.file import File
from ontograft.formats.reading import Context, Reading
from ontograft.formats.tables import Table, views
from ontograft.formats.trees import read_tree, table
from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.trees.type_records import FIELDS
from ontograft.formats.xlsx_edits import Cells
from ontograft.model.ontology import EventType, Ontology, Source

# What every row is made to state, in the order of trial. Levels or codes imply ids and parents, but not all edits.
_RESTATED = (set[str](), {"id", "levels"}, {"id", "name", "parent", "levels"})


def fields_of(type_: EventType, tree: Ontology) -> dict[str, str]:
    """A type's cells, by the names that ontograft gives the columns."""
    parents = Term.of(type_, tree).parents
    return {
        "id": type_.id,
        "name": type_.name,
        "parent": "".join(parents[:1]),
        "other_parents": _joined(parents[1:]),
        "definition": type_.definition or "",
        "synonyms": _joined(type_.synonyms),
        "deprecated": str(type_.deprecated).lower(),
        "replaced_by": type_.replaced_by or "",
        "new": str(type_.new).lower(),
        "status": type_.status or "",
    }


def edited(
    tree: Ontology, source: Source, format: str, with_cells: Callable[[File, Table, dict[str, Cells]], bytes | None]
) -> bytes | None:
    """The master's content after the fewest changes that make it read as `tree`, or None if none do."""

    def as_file(content: bytes) -> File:
        return File(Path(f"master.{format}"), io.BytesIO(content), context)

    context = Context(Reading(columns=dict(source.columns), encoding=source.encoding))
    file = as_file(source.content)
    with suppress(InputError):
        if master_table := table.find(views(file, indented=True), context):
            given = read_tree(file, context)
            # A row also stands for the parents that it only names. They come before its own type.
            owners = {node.where: node.id for node in table.from_table(master_table, file, context).nodes}
            for restated in _RESTATED:
                sheets = [_Sheet(part, owners, context) for part in (master_table, *master_table.continued)]
                _edit(sheets, given, tree, restated)
                content = with_cells(file, master_table, {sheet.name: sheet.cells for sheet in sheets if sheet.cells})
                with suppress(InputError):
                    if content and _are_same(read_tree(as_file(content), context), tree):
                        return content
    return None


def _are_same(one: Ontology, other: Ontology) -> bool:
    ones, others = ({id: Term.of(t, tree) for id, t in tree.items() if not t.synthetic} for tree in (one, other))
    return ones.keys() == others.keys() and not any(Edit(term, others[id]) for id, term in ones.items())


def _edit(sheets: list["_Sheet"], given: Ontology, tree: Ontology, restated: set[str]) -> None:
    blank = fields_of(EventType("", ""), tree)
    # A table of links may name a type only as a parent, until it has a column of ids.
    has_links_alone = "parent" in sheets[0].columns and "id" not in sheets[0].columns
    gains_ids = has_links_alone and any(type_.id != type_.name and not type_.synthetic for type_ in tree.values())
    for type_ in (type_ for type_ in tree.values() if not type_.synthetic):
        after = fields_of(type_, tree)
        before = fields_of(given[type_.id], given) if type_.id in given else blank
        changed = {field for field in after if after[field] != before[field]}
        homes = [sheet for sheet in sheets if type_.id in sheet.rows]
        if not homes and (changed or gains_ids or "parent" in restated or (restated and type_.id != type_.name)):
            homes = [next((sheet for sheet in sheets if type_.parent in sheet.rows), sheets[0])]
            homes[0].append(type_.id)
            changed = {field for field in after if after[field] != blank[field]}
        changed |= {"id"} if "name" in changed else set()
        if changed & {"parent", "other_parents"} and sum(len(sheet.rows[type_.id]) for sheet in homes) > 1:
            changed |= {"parent", "other_parents"}
        for sheet in homes:
            fields = changed | restated
            if sheet.levels and fields & {"name", "parent", "levels"}:
                sheet.set_levels(
                    type_.id, [tree[id].name for id in (tree.root, *tree.path(type_.id)) if not tree[id].synthetic]
                )
                fields -= {"name", "parent"} - restated
            sheet.set_fields(type_.id, {field: text for field, text in after.items() if field in fields})


class _Sheet:
    """One sheet of the table, and the changes to its cells."""

    def __init__(self, part: Table, owners: dict[str, str], context: Context) -> None:
        header, (places, self.grid) = part.header, zip(*part.view.rows(), strict=True)
        filled = [(row, col) for row, cells in enumerate(self.grid) for col, c in enumerate(cells) if not is_missing(c)]
        self.height, self.width = (1 + max(indices) for indices in zip(*filled, strict=True))
        self.name, self.header_row = part.view.sheet or "", places.index(part.where)
        levels = table.levels_of(header, FIELDS.among(header, context), context)
        self.levels = [header.index(key) for key in levels]
        keys = FIELDS.among([key for key in header if key not in levels], context)
        self.columns = {field: header.index(key) for field, key in keys.items()}
        self.has_column_of_leaves = "name" in keys
        self.taken_headings = {plain_key(name) for name in header}
        self.rows: dict[str, list[int]] = {}
        for row, where in enumerate(places):
            if where in owners:
                self.rows.setdefault(owners[where], []).append(row)
        self.cells: dict[tuple[int, int], str] = {}

    def append(self, id: str) -> None:
        self.rows[id], self.height = [self.height], self.height + 1

    def set_levels(self, id: str, names: list[str]) -> None:
        if self.has_column_of_leaves:
            self.set_fields(id, {"name": names.pop()})
        for column, name in zip(self.levels, chain(names, repeat("")), strict=False):
            self._set_cell(self.rows[id][0], column, name)

    def set_fields(self, id: str, texts: dict[str, str]) -> None:
        for field, text in texts.items():
            if text and field not in self.columns:
                self.columns[field], self.width = self.width, self.width + 1
                headings = (field, *FIELDS.names[field])
                heading = next((name for name in headings if plain_key(name) not in self.taken_headings), field)
                self.cells[self.header_row, self.columns[field]] = heading
            for row in self.rows[id] if field in self.columns else ():
                self._set_cell(row, self.columns[field], text)

    def _set_cell(self, row: int, column: int, text: str) -> None:
        old = self.grid[row][column] if row < len(self.grid) and column < len(self.grid[row]) else None
        # A number that reads as this text stays a number.
        if (as_text(old, "cell") or "") != text:
            self.cells[row, column] = text


def _joined(items: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", item) for item in items)
