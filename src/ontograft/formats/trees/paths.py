"""Trees whose types are known by their place: lists of paths, and the layouts that reduce to one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ontograft.formats import limits
from ontograft.formats.trees.build import Node

Path = tuple[str, ...]
Placed = tuple[Path, Node]

_SEPARATORS = ("->", ">", "→", "»", "::", ":", "\\", "|", "/", ".")
_IDENTIFIER = re.compile(r"\w+://.*|[A-Za-z]\w*:\d+")
_FILLER = re.compile(r"([.:/])n/a(\1n/a)*$", re.IGNORECASE)


def from_paths(placed: Iterable[Placed], separator: str | None = None) -> list[Node]:
    """Link the types, and make those that a path only passes through.

    A type without an id takes its name, or its whole path if names repeat or `separator` is given.
    """
    stated: list[Placed] = []
    first: dict[Path, Node] = {}
    for path, node in placed:
        if len(path) > limits.NESTING:
            raise limits.too_deep(node.where)
        missing = len(path) - 1
        while missing and path[:missing] not in first:
            missing -= 1
        for depth in range(missing + 1, len(path)):
            first[path[:depth]] = Node("", path[depth - 1], node.where)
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


def from_labels(labels: Mapping[str, str]) -> list[Node]:
    """The tree that labels spell out. Each is given with its place, and stays its type's id."""
    separator, paths = split_paths(list(labels))
    placed = [(path, Node("", path[-1], where)) for where, path in zip(labels.values(), paths, strict=True)]
    return from_paths(placed, separator)


def split_paths(labels: Sequence[str]) -> tuple[str | None, list[Path]]:
    """The separator that the labels use, as they space it, and each label's parts."""
    labels = [without_filler(label) for label in labels]
    mark = _separator(labels)
    if mark is None:
        return None, [(label,) for label in labels]
    spaced = f" {mark} " if any(f" {mark} " in label for label in labels) else mark
    # Where the separator is spaced, the same mark without spaces belongs to a name.
    splitter = spaced if mark in "/.:" else mark
    return spaced, [tuple(filter(None, map(str.strip, label.split(splitter)))) or (label,) for label in labels]


def without_filler(label: str) -> str:
    """`n/a` pads a path to a fixed depth, and is no type."""
    return _FILLER.sub("", label) or label


def _separator(labels: Sequence[str]) -> str | None:
    if all(_IDENTIFIER.fullmatch(label) for label in labels):
        return None
    # DuEE's labels. Elsewhere a hyphen belongs to a name, as in Arrest-Jail.
    if all(label.count("-") == 1 and re.search("[\u4e00-\u9fff]", label) for label in labels):
        return "-"
    known = set(labels)
    for mark in _SEPARATORS:
        tops = [label.partition(mark)[0].strip() for label in labels if mark in label]
        if tops and (2 * len(tops) > len(labels) or known.intersection(tops) or len(set(tops)) < len(tops)):
            return mark
    return None
