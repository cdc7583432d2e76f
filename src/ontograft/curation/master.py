"""Merges a newer master tree with what the curator has done to the older one."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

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
    """The curator's version stays in force until a decision of a kind in `settled_by` is made on the type."""

    type: str
    subject: str
    reason: str
    answers: tuple[Answer, ...]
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
    conflicts: list[Conflict] = field(default_factory=list)
    recognised: dict[str, str] = field(default_factory=dict)

    def merge(self) -> None:
        tree, ours = self.tree, dict(self.tree.types)
        twins = self._twins()
        self._ids = {own: id for id, own in twins.items()}
        tree.types = {id: self._merged(theirs, ours.get(twins.get(id, ""))) for id, theirs in self.new.items()}
        tree.types |= {id: type_ for id, type_ in ours.items() if id not in self.new}
        for id, own in twins.items():
            self._inherit_fate(id, ours[own])
        self._undo_cycles()
        self._removals(ours)
        self.conflicts += self._clashes()

    def _twins(self) -> dict[str, str]:
        """For each of the master's types that the project has, its id here. A new id is matched by IRI, or by name."""
        tree = self.tree
        twins = {id: id for id in self.new if id in tree.types}
        loose = [type_ for id, type_ in tree.types.items() if id not in self.new and tree.fates.get(id) != "void"]
        by_iri = {self.iris[type_.id]: type_.id for type_ in loose if type_.id in self.iris}
        twins |= {id: by_iri[id] for id in self.new if id in by_iri and id not in twins}
        by_name: dict[str, list[str]] = {}
        for type_ in loose:
            first = self.old.get(type_.id) or self.drafts.get(type_.id) or type_
            for key in {name_key(type_.name), name_key(first.name)}:
                by_name.setdefault(key, []).append(type_.id)
        taken = set(twins.values())
        for id, type_ in self.new.items():
            for name in (type_.name, *type_.synonyms):
                if id not in twins and len(found := set(by_name.get(name_key(name), ())) - taken) == 1:
                    twins[id] = found.pop()
                    taken.add(twins[id])
        if self.new.root not in twins and self.old.root not in taken:
            twins[self.new.root] = self.old.root
        return twins

    def _merged(self, theirs: EventType, mine: EventType | None) -> EventType:
        """Each field as the side that changed it has it."""
        if mine is None:
            return theirs
        base = self.old.get(mine.id) or self.drafts.get(mine.id) or mine
        if mine.new and self.tree.in_use(mine.id):
            self.recognised[mine.id] = theirs.id
            if mine.status == "proposed" and name_key(theirs.name) not in (name_key(mine.name), name_key(base.name)):
                reason = f"The master tree's {theirs.name} has the id of the proposal {mine.name}, and its mentions."
                self._conflict(theirs, "id", reason, "", None, ("rename", "retype", "split"))
        kept = {}
        for name, action in _SETTERS.items():
            before, own, other = (getattr(version, name) for version in (base, mine, theirs))
            if name == "parent":
                before, own = (self._ids.get(id, id) for id in (before, own))
            if own in (before, other) or (name == "parent" and None in (own, other)):
                continue
            kept[name] = own
            if other != before and not (mine.new and other is None):
                shown = [self._name(id) for id in (other, own)] if name == "parent" else [other, own]
                reason = f"The master tree gives it the {name} {shown[0]!r}, and here it has {shown[1]!r}."
                kind = action.__name__.lower()
                self._conflict(
                    theirs, name, reason, f"Take the master's {name}", action(theirs.id, other or ""), (kind,)
                )
        return replace(theirs, **kept)

    def _inherit_fate(self, id: str, mine: EventType) -> None:
        tree, theirs, before = self.tree, self.new[id], self.old.get(mine.id)
        fate = tree.fates.pop(mine.id, None)
        newly_retired = theirs.deprecated and not (before and before.deprecated)
        successor = self._ids.get(mine.replaced_by or "", mine.replaced_by)
        if mine.id != id:
            tree.end(mine.id, "merged", id)
        if fate in ("rejected", "merged"):
            reason = f"The master tree has {theirs.name}, which was {fate} here. It is back, with its mentions."
            self._conflict(theirs, "returned", reason, "Retire it", actions.Retire(id, successor))
        elif fate == "retired" and (theirs.deprecated or not (before and before.deprecated)) and id != self.new.root:
            tree.end(id, "retired", successor or theirs.replaced_by)
            if theirs.deprecated and theirs.replaced_by not in (None, tree.types[id].replaced_by):
                names = self._name(theirs.replaced_by), self._name(successor)
                reason = "The master tree replaces it by {!r}, and here it is replaced by {!r}.".format(*names)
                self._conflict(
                    theirs, "replacement", reason, "Take the master's", actions.Retire(id, theirs.replaced_by)
                )
        elif newly_retired and id != self.new.root:
            tree.end(id, "retired", theirs.replaced_by)
            if mine.id in self.used and theirs.replaced_by not in self.new:
                reason = "The master tree retires it without a replacement, so its mentions have no type."
                self._conflict(theirs, "retired", reason, "", None)

    def _undo_cycles(self) -> None:
        """Two moves, each harmless on its own side, may close a circle together."""
        tree = self.tree
        for id, theirs in self.new.items():
            trail, above = set(), tree.types[id].parent
            while tree.types[id].parent != theirs.parent and above in tree.types and above not in trail:
                trail.add(above)
                above = (tree.heir(above) if above in tree.fates else None) or tree.types[above].parent
            if id in trail:
                mine = self._name(tree.types[id].parent)
                reason = (
                    f"It was moved under {mine} here, which the master tree puts under it. It has the master's place."
                )
                self.conflicts = [c for c in self.conflicts if (c.type, c.subject) != (id, "parent")]
                self._conflict(theirs, "parent", reason, "", None, ("move",))
                tree.change(id, parent=theirs.parent)

    def _removals(self, ours: Mapping[str, EventType]) -> None:
        tree = self.tree
        built_on = {type_.parent for id, type_ in ours.items() if type_.new and tree.in_use(id)}
        built_on |= {tree.types[id].parent for id in self.new}
        for id, before in self.old.items():
            if id in self._ids:
                continue
            if id == self.old.root:
                tree.end(id, "void", self.new.root)
            elif tree.in_use(id) and (id in self.used or id in built_on or ours[id] != before):
                reason = "The master tree no longer has it. It stays here, since it has mentions, children or edits."
                self._conflict(ours[id], "removed", reason, "Retire it", actions.Retire(id))
            else:
                tree.end(id, "void", ours[id].replaced_by)

    def _clashes(self) -> Iterator[Conflict]:
        """Names that the curator or the machine gave, which the master now has for another type."""
        for id, type_ in self.tree.types.items():
            if self.tree.in_use(id) and (id not in self.new or self.new[id].name != type_.name):
                for other in self.new.named(type_.name)[:1]:
                    if self.tree.in_use(other) and name_key(self.tree.types[other].name) == name_key(type_.name):
                        reason = f"The master tree has another type of this name, {other}."
                        answer = Answer(f"Merge it into {other}", actions.Merge(id, other))
                        yield Conflict(id, "clash", reason, (answer,), ("rename",))

    def _conflict(
        self,
        type_: EventType,
        subject: str,
        reason: str,
        label: str,
        action: actions.Action | None,
        settled_by: tuple[str, ...] = (),
    ) -> None:
        answers = () if action is None else (Answer(label, action),)
        self.conflicts.append(Conflict(type_.id, subject, reason, answers, settled_by))

    def _name(self, id: str | None) -> str:
        type_ = self.new.get(id or "") or self.tree.types.get(id or "")
        return type_.name if type_ else id or ""
