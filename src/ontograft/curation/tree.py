"""All types that a project has ever had, and the tree that those in use make."""

from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from ontograft._util.graphs import reachable
from ontograft.errors import InputError
from ontograft.model.ontology import EventType, Ontology, Source
from ontograft.model.state import Draft

# A void type was made by a decision that is undone, or has left the master tree.
Removal = Literal["retired", "rejected", "merged", "void"]


class Tree:
    """A type that is removed keeps its record. Its children and mentions are led elsewhere when they are read,
    so that they come back with it.
    """

    def __init__(self, given: Ontology) -> None:
        self.types = dict(given)
        self.removals: dict[str, Removal] = {}

    def add(self, draft: Draft) -> None:
        self.types[draft.id] = EventType(
            draft.id, draft.name, draft.parent, definition=draft.definition, new=True, status="proposed"
        )

    def change(self, id: str, **fields: object) -> None:
        self.types[id] = replace(self.types[id], **fields)

    def end(self, id: str, removal: Removal, successor: str | None) -> None:
        self.removals[id] = removal
        self.change(id, replaced_by=successor, deprecated=removal == "retired")

    def restore(self, id: str) -> None:
        if self.removals.pop(id, None):
            self.change(id, replaced_by=None, deprecated=False)

    def in_use(self, id: str | None) -> bool:
        return id in self.types and id not in self.removals

    def last_successor(self, id: str | None) -> str | None:
        """The end of a type's line of successors: a type in use, or one that ended without any."""
        trail = set()
        while id in self.removals and id not in trail and (successor := self.types[id].replaced_by) in self.types:
            trail.add(id)
            id = successor
        return id if id in self.types else None

    def successor_in_use(self, id: str | None) -> str | None:
        """The type that has this one's mentions today."""
        return last if self.in_use(last := self.last_successor(id)) else None

    def adoptive_parent(self, id: str | None) -> str | None:
        """The type that has this one's children today."""
        trail = set()
        while id in self.removals:
            if id in trail:
                raise InputError(f"That would put {self.types[id].name} under itself.", "Move it elsewhere first.")
            trail.add(id)
            id = self.successor_in_use(id) or self.types[id].parent
        return id

    def standing_types(self) -> Iterable[EventType]:
        """The types of today's tree. A retired one stays in it, since others may rely on its id."""
        for id, type_ in self.types.items():
            if self.removals.get(id, "retired") != "retired":
                continue
            parent = self.adoptive_parent(type_.parent)
            if parent != type_.parent or id in self.removals or any(o in self.removals for o in type_.other_parents):
                others = (
                    other for other in map(self.adoptive_parent, type_.other_parents) if other not in (id, parent, None)
                )
                successor = type_.replaced_by
                successor = self.successor_in_use(successor) if successor in self.types else successor
                type_ = replace(type_, parent=parent, other_parents=tuple(dict.fromkeys(others)), replaced_by=successor)
            yield type_

    def ontology(self, prefixes: dict[str, str], source: Source | None) -> Ontology:
        return Ontology(self.standing_types(), prefixes, source)


def lies_under(ontology: Ontology, id: str, top: str) -> bool:
    """By any of its parents. A type lies under itself."""
    return top in reachable([id], lambda below: (parent for parent in ontology[below].parents if parent in ontology))


def accepted_part(ontology: Ontology) -> Ontology:
    """Without the proposals that await a decision. What was accepted under one of them moves up."""
    tree = Tree(ontology)
    for type_ in ontology.values():
        if type_.status == "proposed":
            tree.end(type_.id, "void", None)
        elif type_.replaced_by in ontology and ontology[type_.replaced_by or ""].status == "proposed":
            tree.change(type_.id, replaced_by=None)
    return tree.ontology(ontology.prefixes, ontology.source)


def under_one_top(master: Ontology, earlier: Ontology) -> Ontology:
    """OBO gives a retired term no parent, which would make it a second top. It keeps the place that it had."""
    tops = [id for id in master.children(master.root) if not master[id].deprecated or master.children(id)]
    if not master[master.root].synthetic or earlier[earlier.root].synthetic or len(tops) != 1:
        return master
    in_branch = set(master.descend(tops[0]))

    def placed(type_: EventType) -> EventType:
        if type_.parent != master.root:
            return type_
        before = earlier[type_.id].parent if type_.id in earlier else None
        return replace(type_, parent=None if type_.id in tops else before if before in in_branch else tops[0])

    return Ontology((placed(type_) for type_ in master.values() if not type_.synthetic), master.prefixes, master.source)
