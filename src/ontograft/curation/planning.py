"""Checks an action against the project, and turns it into a log entry. Nothing is saved here."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from ontograft import actions
from ontograft.arrays import Ints, unit
from ontograft.curation import splitting, suggestions
from ontograft.curation.drafting import name_by_participants, new_draft
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.split_groups import split_groups
from ontograft.curation.tree import lies_under
from ontograft.errors import InputError
from ontograft.formats.fields import checked_text
from ontograft.model import log
from ontograft.model.groups import NAME, PILE, Group
from ontograft.model.log import Entry
from ontograft.model.ontology import EventType, name_key
from ontograft.stages.data import as_mention
from ontograft.stages.pipeline import Pipeline

LONGEST_NAME = 200

Plan = tuple[Snapshot, Entry]


def plan(snapshot: Snapshot, action: actions.Action, pipeline: Pipeline, who: str) -> Plan:
    """The entry, and the snapshot with any groups and drafts that the entry needs."""
    kind = type(action).__name__.lower()
    planner: Callable[[actions.Action], Plan | Entry] = getattr(_Planner(snapshot, pipeline, who), kind)
    planned = planner(action)
    return planned if isinstance(planned, tuple) else (snapshot, planned)


class _Planner:
    """A method for each action, by its name."""

    def __init__(self, snapshot: Snapshot, pipeline: Pipeline, who: str) -> None:
        self.snapshot, self.pipeline, self.who = snapshot, pipeline, who
        self.ontology = snapshot.ontology

    def accept(self, action: actions.Accept) -> Entry:
        id = self.snapshot.find_type(action.id, set_aside=True)
        comes_back = self.snapshot.curation.standing(id) in ("rejected", "retired")
        return log.Accepted(id if comes_back else self._new(action.id))

    def reject(self, action: actions.Reject) -> Entry:
        return log.Rejected(self._new(action.id))

    def defer(self, action: actions.Defer) -> Entry:
        return log.Deferred(self._new(action.id))

    def rename(self, action: actions.Rename) -> Entry:
        id = self._real(self.snapshot.find_type(action.id))
        return log.Renamed(id, self._free_name(action.name, id))

    def define(self, action: actions.Define) -> Entry:
        id = self._real(self.snapshot.find_type(action.id))
        return log.Defined(id, checked_text(action.text, "definition"))

    def move(self, action: actions.Move) -> Entry:
        id, parent = self._below_root(self.snapshot.find_type(action.id)), self._in_use(action.parent)
        if action.swap and id in (path := list(self.ontology.path(parent)))[:-1]:
            return log.Moved(id, parent, lifted=path[path.index(id) + 1])
        if lies_under(self.ontology, parent, id):
            name = self.snapshot.name
            cause = f"That would make a cycle: {name(parent)} is {name(id)} or lies under it."
            raise InputError(cause, "Choose another parent.")
        return log.Moved(id, parent)

    def merge(self, action: actions.Merge) -> Entry:
        id = self._below_root(self._in_use(action.id))
        return log.Merged(id, self._successor(id, action.into))

    def retire(self, action: actions.Retire) -> Entry:
        """A type that is retired already may still be given a replacement."""
        id = self.snapshot.find_type(action.id) if action.replaced_by else self._in_use(action.id)
        successor = None if action.replaced_by is None else self._successor(id, action.replaced_by)
        return log.Retired(self._below_root(id), successor)

    def split(self, action: actions.Split) -> Plan:
        id = self._in_use(action.id)
        name = None if action.name is None else self._free_name(action.name, None)
        parts = [checked_text(part, "part") for part in action.parts]
        positions, keys = splitting.chosen(self.snapshot, id, action.by, parts)
        source, by_participant = self.ontology[id], action.by in splitting.BY_WORD
        # A part of a given type, or of any type by its participant, is a narrower kind. A mixed proposal is two kinds.
        parent = source.parent if source.new and not by_participant and source.parent else id
        if by_participant:
            named = name or name_by_participants(self.snapshot, self.pipeline, source.name, keys)
            definition = f"{source.name} that involves {' or '.join(f'“{key}”' for key in keys)}."
            draft = replace(
                new_draft(self.snapshot, self.pipeline, positions[:0], parent, named), definition=definition
            )
        else:
            draft = new_draft(self.snapshot, self.pipeline, positions, parent, name)
        if parent != id and (first := self.snapshot.curation.drafts.get(id)):
            draft = replace(draft, confidence=first.confidence, likely_parents=first.likely_parents)
        after, groups = split_groups(self.snapshot, positions)
        entry = log.Split(draft.id, groups, id, named=bool(name), participants=keys if by_participant else ())
        return after.but(drafts=[*after.drafts, draft]), entry

    def create(self, action: actions.Create) -> Plan:
        name, parent = self._free_name(action.name, None), self._in_use(action.parent)
        source = None if action.take is None else self._in_use(action.take)
        positions = self._positions(action.like) if action.like else np.empty(0, np.intp)
        if source:
            positions = np.union1d(positions, self.snapshot.positions_of(source))
        draft = new_draft(self.snapshot, self.pipeline, positions, parent, name)
        if len(positions):
            after, groups = split_groups(self.snapshot, positions)
        else:
            vector = self.pipeline.embed([as_mention(EventType(draft.id, name))])
            after = self.snapshot.but(groups=self.snapshot.groups.copy())
            groups = tuple(after.groups.extend([Group(NAME, "", None, None, 0, len(after.log))], unit(vector)))
        return after.but(drafts=[*after.drafts, draft]), log.Created(draft.id, groups, parent, source)

    def retype(self, action: actions.Retype) -> Plan:
        snapshot = self.snapshot
        id = None if action.id is None else self._real(self._in_use(action.id))
        positions = self._positions(action.mentions)
        if action.alike:
            picked = np.unique(snapshot.index.group[positions])
            directions = snapshot.typed.directions
            uses = list(zip(snapshot.typed.keys, snapshot.curation.types, strict=True))
            near = (directions @ directions[picked].T).max(axis=1) >= snapshot.similarities.same_group
            wanted = {uses[group] for group in picked}
            alike = [group for group in np.flatnonzero(near & snapshot.curation.free).tolist() if uses[group] in wanted]
            positions = np.union1d(positions, snapshot.positions([*alike, *picked[~snapshot.curation.decided[picked]]]))
        after, groups = split_groups(snapshot, positions)
        return after, log.Retyped(id, groups, len(positions))

    def follow(self, action: actions.Follow) -> Plan:
        if (move := suggestions.suggested_move(self.snapshot, self.who)) is None:
            raise InputError("Your last decision suggests no further move.")
        after, groups = split_groups(self.snapshot, move.positions)
        return after, log.Followed(move.target, groups, len(move.positions))

    def keep(self, action: actions.Keep) -> Entry:
        """A key ends in the id of its type."""
        key = checked_text(action.key, "key")
        id = key.split(":", 2)[-1]
        if id not in self.snapshot.curation.codes and not key.endswith(":"):
            raise InputError(f"There is no question {action.key!r}.", "`ontograft show DIR --queue` lists them.")
        return log.Kept(key, id or None)

    def check(self, action: actions.Check) -> Entry:
        id, yes, no = self._in_use(action.id), set(action.yes), set(action.no)
        code = self.snapshot.curation.codes[id]
        if not yes | no or yes & no:
            raise InputError(f"A spot check needs one answer, yes or no, for each of its {self.snapshot.noun}s.")
        verdicts = {}
        mention_ids = sorted(yes | no)
        for mention_id, stored in zip(mention_ids, self.snapshot.find_mentions(mention_ids), strict=True):
            if self.snapshot.curation.types[stored.group] != code:
                cause = f"{self.snapshot.noun.title()} {mention_id!r} is not of {self.snapshot.name(id)}."
                raise InputError(cause, "Draw again.")
            verdicts[stored.row] = mention_id in yes
        return log.Checked(id, len(yes), len(no), int(self.snapshot.tally(PILE)[code]), verdicts)

    def reviewed(self, action: actions.Reviewed) -> Entry:
        return log.Reviewed()

    def undo(self, action: actions.Undo) -> Entry:
        curation = self.snapshot.curation
        if action.decision is not None:
            if action.decision not in curation.stacks.in_force:
                raise InputError(f"No decision number {action.decision} is in force.", "The history lists them.")
            return log.Undone(action.decision)
        if last := curation.stacks.last(self.who):
            return log.Undone(last.number)
        if last := curation.stacks.last():
            cause = f"{self.who} has no decision to undo. The last is by {last.who}: {curation.summaries[last.number]}."
            raise InputError(cause, f"To take that back, give its number: undo {last.number}.")
        raise InputError("There is nothing to undo.")

    def redo(self, action: actions.Redo) -> Entry:
        if (number := self.snapshot.curation.stacks.last_undone(self.who)) is None:
            raise InputError("There is nothing to redo.")
        decision, removals = self.snapshot.log[number - 1], self.snapshot.curation.tree.removals
        for id in log.named_types(decision).difference(log.new_types(decision)):
            if removals.get(id) == "void":
                raise InputError(f"That cannot be redone, since {self.snapshot.name(id)} is gone.", "Decide anew.")
        return log.Redone(number)

    def _successor(self, id: str, label: str) -> str:
        if (successor := self._real(self._in_use(label))) == id:
            raise InputError(f"{self.snapshot.name(id)} cannot take its own place.", "Choose another type.")
        return successor

    def _positions(self, ids: Sequence[str]) -> Ints:
        if not ids:
            raise InputError(f"No {self.snapshot.noun} was given.", "Give at least one id.")
        return np.searchsorted(self.snapshot.index.row, sorted({s.row for s in self.snapshot.find_mentions(ids)}))

    def _in_use(self, label: str) -> str:
        if self.ontology[id := self.snapshot.find_type(label)].deprecated:
            raise InputError(f"{self.snapshot.name(id)} is retired.", "Choose a type that is in use.")
        return id

    def _new(self, label: str) -> str:
        if not self.ontology[id := self._in_use(label)].new:
            cause = f"{self.snapshot.name(id)} is a type of the given tree, not a proposal."
            raise InputError(cause, "It can be renamed, defined, moved, merged, split or retired.")
        return id

    def _real(self, id: str) -> str:
        if self.ontology[id].synthetic:
            raise InputError("That root only holds the tree's tops together, and is no type.", "Choose another.")
        return id

    def _below_root(self, id: str) -> str:
        if id == self.ontology.root:
            raise InputError(f"{self.snapshot.name(id)} is the root, which stays where it is.")
        return id

    def _free_name(self, name: str, id: str | None) -> str:
        name = checked_text(name, "name", LONGEST_NAME)
        if not name_key(name):
            raise InputError("The name is empty.", "Give one with a letter or a digit.")
        for other in {*self.ontology.named(name), *({name} & self.ontology.keys())} - {id}:
            raise InputError(f"The name {name!r} is taken by {other}.", "Choose another, or merge the two.")
        return name
