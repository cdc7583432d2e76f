"""From what a file states to a checked tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any
from unicodedata import normalize

from msgspec.structs import replace

from ontograft._util.graphs import reachable
from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.reading import Context, at
from ontograft.model.ontology import EventType, Ontology, Source, Status, local_name


@dataclass(slots=True)
class Node:
    """A type as a file states it. `parents` has the place where each link is made."""

    id: str
    name: str
    where: str
    parents: dict[str, str] = field(default_factory=dict)
    definition: str | None = None
    synonyms: tuple[str, ...] = ()
    deprecated: bool = False
    replaced_by: str | None = None
    synthetic: bool = False
    new: bool = False
    status: Status | None = None
    extras: tuple[tuple[str, Any], ...] = ()


@dataclass
class ParsedTree:
    """What a reader returns. `source` is set by formats that can say more than a tree holds."""

    nodes: Iterable[Node]
    prefixes: Mapping[str, str] = field(default_factory=dict)
    source: Source | None = None
    imports: Iterable[str] = ()


def build(parsed: ParsedTree, name: str, context: Context, *, add_root: bool = False) -> Ontology:
    nodes = _index(parsed.nodes, name)
    if imports := ", ".join(islice(parsed.imports, 10)):
        context.note(f"The ontology imports other files, which were not fetched: {imports}.")
    _declare_parents(nodes, context)
    for node in nodes.values():
        if where := node.parents.pop(node.id, None):
            context.note("A link from a type to itself was passed over.", f"{node.name!r} at {where}")
    _check_links(nodes)
    types = [_as_type(node, nodes) for node in nodes.values()]
    tops = [type_ for type_ in types if type_.parent is None]
    if len(tops) > 1 or add_root:
        root = next((top for top in tops if top.synthetic), None)
        if root is None:
            id = "root"
            while id in nodes:
                id += "_"
            types.insert(0, root := EventType(id, "root", synthetic=True))
        types = [replace(t, parent=root.id) if t.parent is None and t is not root else t for t in types]
    tree = Ontology(types, parsed.prefixes)
    if context.reading.root is not None:
        with at(name):
            tree = branch(tree, context.reading.root)
        if parsed.source and parsed.source.format in ("table", "json"):
            parsed.source = replace(parsed.source, whole=tuple(replace(t, new=False, status=None) for t in types))
    if parsed.source:
        tree.source = replace(parsed.source, fingerprint=tree.fingerprint(), is_branch=context.reading.root is not None)
    return tree


def branch(tree: Ontology, label: str) -> Ontology:
    """A type and all below it, through any of their parents."""
    try:
        top = tree.find(label)
    except InputError as error:
        raise InputError(f"--root: {error.cause}", error.remedy) from None
    below: dict[str, list[str]] = {}
    for type_ in tree.values():
        for parent in type_.parents:
            below.setdefault(parent, []).append(type_.id)
    kept = set(reachable([top], lambda id: below.get(id, [])))
    types = []
    for type_ in tree.values():
        if type_.id in kept:
            parents = [id for id in type_.parents if id in kept]
            types.append(replace(type_, parent=next(iter(parents), None), other_parents=tuple(parents[1:])))
    return Ontology(types, tree.prefixes)


def _index(stated: Iterable[Node], name: str) -> dict[str, Node]:
    """A type may be stated once for each of its parents."""
    nodes: dict[str, Node] = {}
    for node in stated:
        first = nodes.setdefault(node.id, node)
        limits.check_types(len(nodes))
        if first is node:
            continue
        if first.name != node.name or len({first.definition, node.definition} - {None}) > 1:
            cause = f"Two types have the id {node.id!r}; the other is at {first.where}."
            raise InputError(cause, "Give each type its own id.", node.where)
        for parent, where in node.parents.items():
            first.parents.setdefault(parent, where)
        first.definition = first.definition or node.definition
        first.synonyms += node.synonyms
        first.deprecated |= node.deprecated
        first.replaced_by = first.replaced_by or node.replaced_by
        first.extras += tuple(extra for extra in node.extras if extra not in first.extras)
    if not nodes:
        raise InputError("The file holds no types.", "Check that it is the right file and format.", name)
    return nodes


def _declare_parents(nodes: dict[str, Node], context: Context) -> None:
    # An accent may be a part of its letter in one place and follow it in another, and the two ids look the same.
    by_look = {normalize("NFC", id): id for id in nodes}
    for node in list(nodes.values()):
        links, node.parents = node.parents, {}
        for stated, where in links.items():
            parent = stated if stated in nodes else by_look.setdefault(normalize("NFC", stated), stated)
            node.parents.setdefault(parent, where)
            if parent not in nodes:
                nodes[parent] = Node(parent, local_name(parent), where)
                context.note("A parent that is never declared was added as a top type.", f"{parent!r} at {where}")


def _check_links(nodes: dict[str, Node]) -> None:
    depths: dict[str, int] = {}
    try:
        for id in TopologicalSorter({id: node.parents for id, node in nodes.items()}).static_order():
            depths[id] = 1 + max((depths[parent] for parent in nodes[id].parents), default=0)
            if depths[id] > limits.NESTING:
                raise limits.too_deep(nodes[id].where)
    except CycleError as error:
        cycle = error.args[1]
        names = [nodes[id].name for id in cycle]
        shown = " > ".join(names if len(names) < 20 else [*names[:9], "…", *names[-9:]])
        where = nodes[cycle[-1]].parents[cycle[-2]]
        raise InputError(f"The tree has a cycle: {shown}.", "Remove one of these links.", where) from None


def _as_type(node: Node, nodes: dict[str, Node]) -> EventType:
    """A type is shown under the first of its parents that is not deprecated."""
    parents = sorted(node.parents, key=lambda id: nodes[id].deprecated)
    return EventType(
        id=node.id,
        name=node.name,
        parent=next(iter(parents), None),
        other_parents=tuple(parents[1:]),
        definition=node.definition or None,
        synonyms=tuple(dict.fromkeys(node.synonyms)),
        deprecated=node.deprecated,
        synthetic=node.synthetic and not parents,
        new=node.new,
        status=node.status,
        replaced_by=node.replaced_by,
        extras=node.extras,
    )
