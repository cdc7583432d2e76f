"""The file that a tree was read from, and what must change in it to give the tree as it is now."""

import io
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ontograft.formats.file import File
from ontograft.formats.reading import Context, Reading
from ontograft.formats.trees import read_tree
from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.writing import Export
from ontograft.model.ontology import EventType, Ontology, Source


@dataclass(frozen=True)
class Master:
    content: bytes
    added: list[EventType]
    edits: dict[str, Edit]


def master(export: Export, format: str) -> Master | None:
    """The input file, if it has this format and the export is to hold all of it."""
    tree, source = export.ontology, export.source(format)
    if source is None:
        return None
    if source.fingerprint == tree.fingerprint():
        return Master(source.content, export.new_types, {})
    reading = Reading(ontology_format=format, language=source.asked_language)
    given = read_tree(File(Path(), io.BytesIO(source.content)), Context(reading))
    edits = {
        type_.id: edit
        for type_ in export.types
        if type_.id in given and (edit := Edit(Term.of(given[type_.id], given), _in_whole(type_, tree, given)))
    }
    return Master(source.content, [type_ for type_ in export.types if type_.id not in given], edits)


def whole_tree(tree: Ontology, source: Source) -> Ontology:
    """A branch, as it is now, back in the tree that it was cut from."""
    given = Ontology(source.whole)
    types = dict(given)
    for type_ in tree.values():
        parents = _in_whole(type_, tree, given).parents if type_.id in given else type_.parents
        if type_.id != given.root:
            type_ = replace(type_, parent=next(iter(parents), given.root), other_parents=parents[1:])
        types[type_.id] = type_
    return Ontology(types.values(), tree.prefixes, source)


def _in_whole(type_: EventType, tree: Ontology, given: Ontology) -> Term:
    """A type keeps the parents that lie outside the branch in use."""
    after, before = Term.of(type_, tree), Term.of(given[type_.id], given)
    # A retired term that the file leaves without parents has a place in the project alone.
    if before.deprecated and after.deprecated and not before.parents and not tree.children(type_.id):
        return replace(after, parents=())
    return replace(after, parents=after.parents + tuple(id for id in before.parents if id not in tree))
