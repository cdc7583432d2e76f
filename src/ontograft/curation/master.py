"""Merges a newer master tree with what the curator has done to the older one."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from textwrap import shorten

from msgspec.structs import replace

from ontograft import actions
from ontograft.curation.tree import Tree
from ontograft.model.ontology import EventType, Ontology, name_key
from ontograft.model.state import Draft
from ontograft.views import Answer

_SETTERS: dict[str, type[actions.Rename | actions.Move | actions.Define]] = {
    "name": actions.Rename,
    "parent": actions.Move,
    "definition": actions.Define,
}


@dataclass(frozen=True)
class Conflict:
    """It is open until it is kept, or a decision of a kind in `settled_by` is made on the type.

    `in_force` says what keeping it means, and `other_side` is the answer that brings about the other version.
    """

    type: str
    subject: str
    reason: str
    in_force: str
    other_side: Answer
    settled_by: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"conflict:{self.subject}:{self.type}"


@dataclass
class Merger:
    """Changes `tree` in place. `used` has the types that hold mentions, and `iris` the IRI of each new type's id."""

    tree: Tree
    old: Ontology
    new: Ontology
    drafts: Mapping[str, Draft]
    iris: Mapping[str, str]
    used: Collection[str | None]
    noun: str
    conflicts: list[Conflict] = field(default_factory=list)
    recognised: dict[str, str] = field(default_factory=dict)

    def merge(self) -> None:
        tree, local_types = self.tree, dict(self.tree.types)
        local_ids = self._matches()
        self._ids = {local_id: id for id, local_id in local_ids.items()}
        tree.types = {
            id: self._merged(incoming, local_types.get(local_ids.get(id, ""))) for id, incoming in self.new.items()
        }
        tree.types |= {id: type_ for id, type_ in local_types.items() if id not in self.new}
        for id, local_id in local_ids.items():
            self._inherit_fate(id, local_types[local_id])
        self._undo_cycles()
        self._removals(local_types)
        self.conflicts += self._clashes()

    def _matches(self) -> dict[str, str]:
        """For each of the master's types that the project has, its id here. A new id is matched by IRI, or by name."""
        tree = self.tree
        local_ids = {id: id for id in self.new if id in tree.types}
        unmatched = [
            type_ for id, type_ in tree.types.items() if id not in self.new and tree.removals.get(id) != "void"
        ]
        by_iri = {self.iris[type_.id]: type_.id for type_ in unmatched if type_.id in self.iris}
        local_ids |= {id: by_iri[id] for id in self.new if id in by_iri and id not in local_ids}
        by_name: dict[str, list[str]] = {}
        for type_ in unmatched:
            first = self.old.get(type_.id) or self.drafts.get(type_.id) or type_
            for key in {name_key(type_.name), name_key(first.name)}:
                by_name.setdefault(key, []).append(type_.id)
        taken = set(local_ids.values())
        for id, type_ in self.new.items():
            for name in (type_.name, *type_.synonyms):
                if id not in local_ids and len(namesakes := set(by_name.get(name_key(name), ())) - taken) == 1:
                    local_ids[id] = namesakes.pop()
                    taken.add(local_ids[id])
        if self.new.root not in local_ids and self.old.root not in taken:
            local_ids[self.new.root] = self.old.root
        return local_ids

    def _merged(self, incoming: EventType, local: EventType | None) -> EventType:
        """Each field as the side that changed it has it."""
        if local is None:
            return incoming
        base = self.old.get(local.id) or self.drafts.get(local.id) or local
        if local.new and self.tree.in_use(local.id):
            self.recognised[local.id] = incoming.id
            same_name = name_key(incoming.name) in (name_key(local.name), name_key(base.name))
            if local.status == "proposed" and not same_name:
                reason = f"The master's {incoming.name} has the id of the proposal {local.name}, and its {self.noun}s."
                parent = self._ids.get(local.parent or "", local.parent or "")
                apart = actions.Create(local.name, parent, take=incoming.id)
                answer = Answer(f"Keep {local.name} apart, with its {self.noun}s", apart)
                in_force = f"Leave the {self.noun}s with the master's {incoming.name}"
                self._conflict(incoming.id, "id", reason, in_force, answer, ("rename", "retype", "split", "create"))
        kept: dict[str, object] = {}
        for name, action in _SETTERS.items():
            before, local_value, other = (getattr(version, name) for version in (base, local, incoming))
            if name == "parent":
                before, local_value = (self._ids.get(id, id) for id in (before, local_value))
            if local_value in (before, other) or (name == "parent" and None in (local_value, other)):
                continue
            kept[name] = local_value
            if other != before and not (local.new and other is None):
                in_master, here = (self._value(name, value) for value in (other, local_value))
                reason = f"The master tree gives it {in_master}, and here it has {here}."
                answer = Answer(f"Give it {in_master}, as in the master", action(incoming.id, other or ""))
                in_force = f"Keep {here}, as it is here"
                self._conflict(incoming.id, name, reason, in_force, answer, (action.__name__.lower(),))
        if isinstance(base, EventType) and base.deprecated and not local.deprecated:
            kept |= {"deprecated": False, "replaced_by": None}
        return replace(incoming, **kept)

    def _inherit_fate(self, id: str, local: EventType) -> None:
        tree, incoming, before = self.tree, self.new[id], self.old.get(local.id)
        removal = tree.removals.pop(local.id, None)
        newly_retired = incoming.deprecated and not (before and before.deprecated)
        successor = self._ids.get(local.replaced_by or "", local.replaced_by)
        if local.id != id:
            tree.end(local.id, "merged", id)
        if removal in ("rejected", "merged"):
            reason = f"The master tree has {incoming.name}, which was {removal} here. It is back in use."
            label = f"Retire it in favour of {self._name(successor)}" if successor else "Retire it"
            answer = Answer(f"{label}, since it was {removal} here", actions.Retire(id, successor))
            self._conflict(id, "returned", reason, "Keep it in use, as in the master", answer)
        elif (
            removal == "retired" and (incoming.deprecated or not (before and before.deprecated)) and id != self.new.root
        ):
            tree.end(id, "retired", successor or incoming.replaced_by)
            if incoming.deprecated and incoming.replaced_by not in (None, tree.types[id].replaced_by):
                in_master, here = self._name(incoming.replaced_by), self._name(successor)
                reason = f"The master tree replaces it by {in_master!r}, and here it is replaced by {here!r}."
                action = actions.Retire(id, incoming.replaced_by)
                answer = Answer(f"Replace it by {in_master}, as in the master", action)
                self._conflict(id, "replacement", reason, f"Keep {here} as its replacement, as it is here", answer)
        elif newly_retired and id != self.new.root:
            tree.end(id, "retired", incoming.replaced_by)
            if local.id in self.used and incoming.replaced_by not in self.new:
                reason = f"The master tree retires it without a replacement, so its {self.noun}s have no type."
                answer = Answer(f"Use it again, with its {self.noun}s, as before", actions.Accept(id))
                self._conflict(id, "retired", reason, "Leave it retired, as in the master", answer, ("accept",))

    def _undo_cycles(self) -> None:
        """A move here and one in the master may together make a cycle."""
        tree = self.tree
        for id, incoming in self.new.items():
            trail, above = set(), tree.types[id].parent
            while tree.types[id].parent != incoming.parent and above in tree.types and above not in trail:
                trail.add(above)
                above = (tree.successor_in_use(above) if above in tree.removals else None) or tree.types[above].parent
            if id in trail:
                parent = tree.types[id].parent or ""
                here, in_master = self._name(parent), self._name(incoming.parent)
                reason = f"It was moved under {here} here, and the master tree puts {here} under it."
                answer = Answer(f"Put it under {here}, as it was here", actions.Move(id, parent, swap=True))
                self.conflicts = [c for c in self.conflicts if (c.type, c.subject) != (id, "parent")]
                in_force = f"Leave it under {in_master}, as in the master"
                self._conflict(id, "parent", reason, in_force, answer, ("move",))
                tree.change(id, parent=incoming.parent)

    def _removals(self, local_types: Mapping[str, EventType]) -> None:
        tree = self.tree
        built_on = {type_.parent for id, type_ in local_types.items() if type_.new and tree.in_use(id)}
        built_on |= {tree.types[id].parent for id in self.new}
        for id, before in self.old.items():
            if id in self._ids:
                continue
            if id == self.old.root:
                tree.end(id, "void", self.new.root)
            elif tree.in_use(id) and (id in self.used or id in built_on or local_types[id] != before):
                reason = f"The master tree no longer has it. It stays, since it has {self.noun}s, children or edits."
                answer = Answer("Retire it, since the master dropped it", actions.Retire(id))
                self._conflict(id, "removed", reason, "Keep it in use, as it is here", answer)
            else:
                tree.end(id, "void", local_types[id].replaced_by)

    def _clashes(self) -> Iterator[Conflict]:
        """Names that the curator or the machine gave, which the master now has for another type."""
        for id, type_ in self.tree.types.items():
            if self.tree.in_use(id) and (id not in self.new or self.new[id].name != type_.name):
                for other in self.new.named(type_.name)[:1]:
                    if self.tree.in_use(other) and name_key(self.tree.types[other].name) == name_key(type_.name):
                        reason = f"The master tree has another type of this name, {other}."
                        answer = Answer(f"Merge it into {other}", actions.Merge(id, other))
                        yield Conflict(id, "clash", reason, "Keep both, with one name", answer, ("rename",))

    def _conflict(
        self, id: str, subject: str, reason: str, in_force: str, other_side: Answer, settled_by: tuple[str, ...] = ()
    ) -> None:
        self.conflicts.append(Conflict(id, subject, reason, in_force, other_side, settled_by))

    def _value(self, field: str, value: str | None) -> str:
        if value is None:
            return f"no {field}"
        return f"the {field} {self._name(value) if field == 'parent' else shorten(value, 80, placeholder='…')!r}"

    def _name(self, id: str | None) -> str:
        type_ = self.new.get(id or "") or self.tree.types.get(id or "")
        return type_.name if type_ else id or ""
