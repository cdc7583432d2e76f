"""Trees and edits of them, for the tests of exports and of diffs."""

import io
import random
from graphlib import TopologicalSorter
from pathlib import Path

from msgspec.structs import replace

from ontograft.formats import export
from ontograft.formats.file import File
from ontograft.formats.reading import Context, Reading
from ontograft.formats.trees import read_tree
from ontograft.model.ontology import EventType, Ontology

PREFIXES = {"E": "http://example.org/e/", "NEW": "http://example.org/new/NEW_"}


def written(format, tree, **options):
    export(format, tree, [], out := io.BytesIO(), **options)
    return out.getvalue()


def loaded(content, format="", **options):
    content = content.encode() if isinstance(content, str) else content
    context = Context(Reading(**options))
    return read_tree(File(Path(f"tree.{format}"), io.BytesIO(content), context), context)


def edited(tree, edits=None, added=(), without=()):
    """`edits` gives the new fields of types, by name. A parent or a replacement is given by name too."""
    ids = {type_.name: type_.id for type_ in [*tree.values(), *added]}
    types = {id: type_ for id, type_ in tree.items() if type_.name not in without}
    types |= {type_.id: replace(type_, parent=ids[type_.parent]) for type_ in added}
    for name, fields in (edits or {}).items():
        links = {field: ids[fields[field]] for field in ("parent", "replaced_by") if fields.get(field)}
        types[ids[name]] = replace(types[ids[name]], **fields | links)
    return Ontology(types.values(), PREFIXES | tree.prefixes, tree.source)


def random_tree(seed, size=12):
    rng = random.Random(seed)
    types = [EventType("E:0", "Event")]
    for number in range(1, size):
        first, *others = rng.sample([type_.id for type_ in types], min(len(types), rng.choice([1, 1, 1, 2])))
        definition = rng.choice([None, f'Says "{number}" ! é.'])
        synonyms = tuple(f"also {number}{letter}" for letter in "ab"[: rng.randrange(3)])
        types.append(EventType(f"E:{number}", f"Type{number}", first, tuple(others), definition, synonyms))
    return Ontology(types, PREFIXES)


def randomly_edited(tree, seed, remove=False):
    """Every kind of edit. A type's parents come before it in the order of the tree, so no edit makes a cycle."""
    rng = random.Random(seed)
    types = {}
    for id in _parents_first(tree):
        type_, live = tree[id], [t.id for t in types.values() if not t.deprecated and not t.synthetic]
        if live:
            is_leaf = not any(id in other.parents for other in tree.values()) if len(tree) < 100 else False
            if remove and is_leaf and rng.random() < 0.2:
                continue
            parents = rng.sample(live, min(len(live), rng.choice([1, 1, 2])))
            edits = [
                {"name": f"{type_.name} again {seed}"},
                {"definition": rng.choice([None, f"Now {{{seed}}} for {type_.name}."]) if len(tree) < 100 else "New."},
                {"parent": parents[0], "other_parents": tuple(parents[1:])},
                {"synonyms": (*type_.synonyms[1:], f"known as {seed}")},
                {"deprecated": not type_.deprecated, "replaced_by": None},
                {"deprecated": True, "replaced_by": parents[0]},
            ]
            for edit in edits:
                type_ = replace(type_, **edit) if rng.random() < 0.15 else type_
        types[id] = type_
        if live and rng.random() < 0.2:
            new = f"NEW:{seed + 1}{len(types):04}"
            types[new] = EventType(new, f"Novel {new[4:]}", rng.choice(live), definition="It is new.", new=True)
    return Ontology(types.values(), PREFIXES | tree.prefixes, tree.source)


def _parents_first(tree):
    return TopologicalSorter({id: type_.parents for id, type_ in tree.items()}).static_order()
