"""Trees whose types are known by their place: lists of paths, and the layouts that reduce to one."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ontograft.formats import limits
from ontograft.formats.labels import Path, spelling, split_paths
from ontograft.formats.reading import Context
from ontograft.formats.trees.build import Node, ParsedTree, build
from ontograft.model.ontology import Ontology

Placed = tuple[Path, Node]


def from_paths(placed: Iterable[Placed], separator: str | None = None) -> list[Node]:
    """Link the types, and make those that a path only passes through.

    A type without an id takes its name, or its whole path if names repeat or `separator` is given.
    """
    stated: list[Placed] = []
    first: dict[Path, Node] = {}
    spelt: dict[tuple[Path, str], Path] = {}  # a parent is retyped for each child, and not always alike
    for path, node in limits.few_types(placed):
        if len(path) > limits.NESTING:
            raise limits.too_deep(node.where)
        if path[:-1] not in first:
            above: Path = ()
            for name in path[:-1]:
                exact = (*above, name)
                above = exact if exact in first else spelt.setdefault((above, spelling(name)), exact)
                if above not in first:
                    first[above] = Node("", name, node.where)
            path = (*above, path[-1])
        spelt.setdefault((path[:-1], spelling(path[-1])), path)
        if path in first and not (node.id and first[path].id):
            node.id = first[path].id = node.id or first[path].id
        first.setdefault(path, node)
        stated.append((path, node))
    names = Counter(path[-1] for path in first)
    placements = [*first.items(), *((path, node) for path, node in stated if first[path] is not node)]
    for path, node in placements:
        node.id = node.id or ((separator or "/").join(path) if separator or names[path[-1]] > 1 else path[-1])
        if len(path) > 1:
            node.parents = {first[path[:-1]].id: node.where} | node.parents
    return [node for _, node in placements]


def from_labels(
    labels: Mapping[str, str], context: Context, definitions: Mapping[str, str] | None = None, are_paths: bool = False
) -> list[Node]:
    """The tree that labels spell out. Each is given with its place, and stays its type's id."""
    separator, paths = split_paths(list(labels), are_paths)
    if separator and not are_paths and separator.strip() in "/:|\\-":
        example = next((label for label, path in zip(labels, paths, strict=True) if len(path) > 1), "")
        context.note(f"Names were read as paths, whose levels {separator.strip()!r} separates.", repr(example[:60]))
    nodes = (
        Node("", path[-1], where, definition=(definitions or {}).get(label))
        for (label, where), path in zip(labels.items(), paths, strict=True)
    )
    return from_paths(zip(paths, nodes, strict=True), separator)


def tree_of_labels(labels: Mapping[str, str], context: Context) -> Ontology:
    """The tree of some mentions' labels, whatever order they came in."""
    return build(ParsedTree(from_labels(dict(sorted(labels.items())), context)), "labels", context, add_root=True)
