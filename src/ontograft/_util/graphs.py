"""Walks links that may form cycles."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node")


def reachable(starts: Iterable[Node | None], links: Callable[[Node], Iterable[Node | None]]) -> Iterator[Node]:
    """The starts and all that their links lead to, each once, breadth first. None is no node."""
    waiting, seen = list(starts), set[Node]()
    for node in waiting:
        if node is not None and node not in seen:
            seen.add(node)
            yield node
            waiting += links(node)
