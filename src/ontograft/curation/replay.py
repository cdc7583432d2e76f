"""Works out today's state by replaying the log over what the machine found. To undo is to leave an entry out."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ontograft.arrays import Bools, Ints
from ontograft.curation.master import Conflict, Merger
from ontograft.curation.summaries import summary
from ontograft.curation.tree import Tree
from ontograft.model.groups import PILE, Groups
from ontograft.model.log import Entry
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Run
from ontograft.model.state import Draft
from ontograft.store.database import DamageError
from ontograft.views import Standing

# These entries tell of input, not of decisions, and cannot be undone.
EVENTS = ("add", "master", "forget")
_ENDINGS = ("reject", "merge", "retire")
# After one of these, the machine leaves the mentions that a new type had where they are.
_SETTLING = ("accept", "rename", "define", "move", "split", "check", *_ENDINGS)


class Rule(NamedTuple):
    """Mentions of the `source` type with one of these participants go where the group goes."""

    source: str
    words: tuple[str, ...]
    group: int


class Curation:
    """`done` and `undone` are the stacks of undo and redo. For each group: `decided` says that a decision placed it,
    and `by_rule` that its participants did and not its vector. `adopted` has the master's types that began as
    proposals, and `recognised` those of the latest master, by the proposals' ids.
    """

    def __init__(
        self, run: Run, trees: Sequence[Ontology], drafts: Sequence[Draft], log: Sequence[Entry], groups: Groups
    ) -> None:
        self.drafts = {draft.id: draft for draft in drafts}
        self.tree = Tree(trees[0])
        self.done, self.undone = _stacks(log)
        self.decided = np.zeros(len(groups), bool)
        self.by_rule = np.zeros(len(groups), bool)
        self.rules: list[Rule] = []
        self.deferred: set[str] = set()
        self.kept: set[str] = set()
        self.checks: dict[str, tuple[int, ...]] = {}
        self.conflicts: dict[str, Conflict] = {}
        self.recognised: dict[str, str] = {}
        self.adopted: set[str] = set()
        self.splits: dict[str, str] = {}
        self.summaries: dict[int, str] = {}
        self._run, self._trees, self._groups = run, trees, groups
        self._versions = pairwise(trees)
        self._settled_at: dict[str | None, int] = {}
        self._placed = [group.origin for group in groups.records]
        try:
            self._replay(log)
        except (KeyError, IndexError, StopIteration):
            raise DamageError("its log does not fit its types") from None

    @cached_property
    def ontology(self) -> Ontology:
        master = self._trees[-1]
        return self.tree.ontology(master.prefixes | {self._run.prefix: self._run.base_iri}, master.source)

    @cached_property
    def ids(self) -> list[str | None]:
        """What a type's code stands for. Code 0 is no type."""
        return [None, *self.tree.types]

    @cached_property
    def codes(self) -> dict[str | None, int]:
        return {id: code for code, id in enumerate(self.ids)}

    @cached_property
    def owners(self) -> Ints:
        """Each group's code. It may be that of a type which was rejected, or retired without a replacement."""
        heirs = {id: self.owner(id) for id in set(self._placed)}
        return np.array([self.codes[heirs[id]] for id in self._placed], np.intp)

    @cached_property
    def types(self) -> Ints:
        """Each group's code, as users see it."""
        return np.where(self.in_use[self.owners], self.owners, 0)

    @cached_property
    def in_use(self) -> Bools:
        """For each code, whether its type can have mentions."""
        return np.array(list(map(self.tree.in_use, self.ids)))

    @cached_property
    def successors(self) -> Ints:
        """For each code, that of the type which has its mentions today, even if that was rejected."""
        return np.array([self.codes[self.owner(id)] for id in self.ids], np.intp)

    @cached_property
    def heirs(self) -> Ints:
        """As `successors`, but as users see it."""
        return np.where(self.in_use[self.successors], self.successors, 0)

    @cached_property
    def free(self) -> Bools:
        """The groups of the pile that the machine may still move."""
        settled_at = {id: max(self._settled_at.get(own, 0) for own in (id, self.owner(id))) for id in set(self._placed)}
        groups = zip(self._groups.records, self._placed, strict=True)
        unsettled = [c.kind == PILE and c.size > 0 and settled_at[id] <= c.since for c, id in groups]
        free: Bools = np.array(unsettled, bool) & ~self.decided
        return free

    def owner(self, id: str | None) -> str | None:
        last = self.tree.last_heir(id)
        return None if self.tree.fates.get(last or "") == "void" else last

    def standing(self, id: str) -> Standing:
        type_, fate = self.tree.types[id], self.tree.fates.get(id)
        if fate or type_.deprecated:
            return "merged" if fate == "void" else fate or "retired"
        return "deferred" if id in self.deferred and type_.status == "proposed" else type_.status or "given"

    def _replay(self, log: Sequence[Entry]) -> None:
        made_later = {id for entry in log for id in entry.created}
        for draft in self.drafts.values():
            if draft.id not in made_later:
                self.tree.add(draft)
        followers: dict[int, list[int]] = {}
        for number, group in enumerate(self._groups.records):
            if group.follows is not None:
                followers.setdefault(group.since, []).append(number)
        in_force = {entry.number for entry in self.done}
        for entry in log:
            for id in entry.created:
                if id in self.drafts:
                    self.tree.add(self.drafts[id])
            self.summaries[entry.number] = summary(entry, self.tree, self.summaries)
            if entry.number in in_force:
                self._apply(entry)
            elif entry.kind == "master":
                self._take_master(entry)
            elif entry.kind not in EVENTS:
                for id in self.drafts.keys() & entry.created:
                    self.tree.end(id, "void", entry.type if entry.kind == "split" else None)
            for number in followers.get(entry.number, ()):
                if self.decided[leader := self._groups[number].follows]:
                    self._placed[number] = self._placed[leader or 0]
                    self.decided[number], self.by_rule[number] = True, self.by_rule[leader]

    def _apply(self, entry: Entry) -> None:
        tree, kind = self.tree, entry.kind
        id = entry.type or ""
        match kind:
            case "accept" | "create":
                tree.restore(id)
                tree.change(id, status="accepted")
            case "defer":
                tree.change(id, status="proposed")
                self.deferred.add(id)
            case "rename":
                tree.change(id, name=entry.text)
            case "define":
                tree.change(id, definition=entry.text or None)
            case "move":
                others = tuple(other for other in tree.types[id].other_parents if other != entry.target)
                tree.change(id, parent=entry.target, other_parents=others)
            case "reject":
                tree.end(id, "rejected", None)
            case "merge" | "retire":
                self._hand_over(id, entry.target, retire=kind == "retire" or not tree.types[id].new)
            case "split":
                self.splits[entry.created[0]] = id
                self.rules += [Rule(id, entry.words, groups[0]) for _, groups in entry.transfers if entry.words]
            case "keep":
                self.kept.add(entry.text)
                self.conflicts.pop(entry.text, None)
            case "check":
                self.checks[id] = entry.counts
        for target, groups in entry.transfers:
            for group in groups:
                self._placed[group] = target
            self.decided[list(groups)] = True
            self.by_rule[list(groups)] |= bool(entry.words)
        if kind in _SETTLING and (kind in _ENDINGS or tree.types[id].new):
            self._settled_at[id] = entry.number
        for key, conflict in list(self.conflicts.items()):
            if conflict.type == id and kind in (*conflict.settled_by, *_ENDINGS):
                del self.conflicts[key]

    def _hand_over(self, id: str, heir: str | None, retire: bool) -> None:
        tree, above, trail = self.tree, heir, set()
        while above is not None and above != id and above not in trail:
            trail.add(above)
            above = tree.host(tree.types[above].parent)
        if heir is not None and above == id:
            tree.change(heir, parent=tree.types[id].parent)
        tree.end(id, "retired" if retire else "merged", heir)

    def _take_master(self, entry: Entry) -> None:
        old, new = next(self._versions)
        iris = {id: self._run.base_iri + id.partition(":")[2] for id in self.drafts}
        merger = Merger(self.tree, old, new, self.drafts, iris, set(entry.words))
        merger.merge()
        self.recognised = merger.recognised
        self.adopted.update(merger.recognised.values())
        for key, conflict in list(self.conflicts.items()):
            ours, theirs = self.tree.types[conflict.type], new.get(conflict.type)
            agreed = theirs and getattr(ours, conflict.subject, 0) == getattr(theirs, conflict.subject, 1)
            if agreed or (theirs and conflict.subject == "removed") or conflict.subject == "clash":
                del self.conflicts[key]
        self.conflicts |= {
            conflict.key: conflict
            for conflict in merger.conflicts
            if conflict.subject != "clash" or conflict.key not in self.kept
        }


def _stacks(log: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    done: list[Entry] = []
    undone: list[Entry] = []
    for entry in log:
        if entry.kind == "undo" and done:
            undone.append(done.pop())
        elif entry.kind == "redo" and undone:
            done.append(undone.pop())
        elif entry.kind not in EVENTS:
            done.append(entry)
            undone.clear()
    return done, undone
