"""Works out today's state by replaying the log over what the machine found. To undo is to leave an entry out."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ontograft._util.graphs import reachable
from ontograft.arrays import Bools, Ints
from ontograft.curation.footprints import Footprint
from ontograft.curation.master import Conflict, Merger
from ontograft.curation.stacks import Stacks
from ontograft.curation.summaries import Summariser
from ontograft.curation.tree import Tree
from ontograft.model import log
from ontograft.model.groups import PILE, Groups
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import NOUNS, Run
from ontograft.model.state import Draft
from ontograft.store.database import DamageError
from ontograft.views import Standing


class Rule(NamedTuple):
    """Mentions of the `source` type with one of these participants go where the group goes."""

    source: str
    words: tuple[str, ...]
    group: int


class Curation:
    """For each group, `decided_at` is the number of the last decision that placed it, or 0, and `by_rule` says
    that its participants did and not its vector. `adopted` has the master's types that began as proposals, and
    `recognised` those of the latest master, by the proposals' ids.
    """

    def __init__(
        self, run: Run, trees: Sequence[Ontology], drafts: Sequence[Draft], entries: Sequence[log.Entry], groups: Groups
    ) -> None:
        self.drafts = {draft.id: draft for draft in drafts}
        self.tree = Tree(trees[0])
        self.decided_at = np.zeros(len(groups), np.intp)
        self.by_rule = np.zeros(len(groups), bool)
        self.rules: list[Rule] = []
        self.deferred: set[str] = set()
        self.kept: set[str] = set()
        self.checks: dict[str, list[log.Checked]] = {}
        self.footprints: dict[int, Footprint] = {}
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
            self.stacks = Stacks(entries)
            self._replay(entries)
        except (KeyError, IndexError, StopIteration):
            raise DamageError("its log does not fit its types") from None

    @property
    def done(self) -> list[log.Undoable]:
        return list(self.stacks.in_force.values())

    @cached_property
    def decided(self) -> Bools:
        return self.decided_at > 0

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
    def group_codes(self) -> Ints:
        """Each group's code. It may be that of a type which was rejected, or retired without a replacement."""
        current = {id: self.current_type(id) for id in set(self._placed)}
        return np.array([self.codes[current[id]] for id in self._placed], np.intp)

    @cached_property
    def types(self) -> Ints:
        """Each group's code, as users see it."""
        return np.where(self.in_use[self.group_codes], self.group_codes, 0)

    @cached_property
    def in_use(self) -> Bools:
        """For each code, whether its type can have mentions."""
        return np.array(list(map(self.tree.in_use, self.ids)))

    @cached_property
    def successors(self) -> Ints:
        """For each code, that of the type which has its mentions today, even if that was rejected."""
        return np.array([self.codes[self.current_type(id)] for id in self.ids], np.intp)

    @cached_property
    def successors_in_use(self) -> Ints:
        """As `successors`, but as users see it."""
        return np.where(self.in_use[self.successors], self.successors, 0)

    @cached_property
    def free(self) -> Bools:
        """The groups of the pile that the machine may still move."""
        settled = self._settled_at
        settled_at = {id: max(settled.get(id, 0), settled.get(self.current_type(id), 0)) for id in set(self._placed)}
        groups = zip(self._groups.records, self._placed, strict=True)
        unsettled = [group.kind == PILE and group.size > 0 and settled_at[id] <= group.since for group, id in groups]
        free: Bools = np.array(unsettled, bool) & ~self.decided
        return free

    def current_type(self, id: str | None) -> str | None:
        last = self.tree.last_successor(id)
        return None if self.tree.removals.get(last or "") == "void" else last

    def standing(self, id: str) -> Standing:
        type_, removal = self.tree.types[id], self.tree.removals.get(id)
        if removal or type_.deprecated:
            return "merged" if removal == "void" else removal or "retired"
        return "deferred" if id in self.deferred and type_.status == "proposed" else type_.status or "given"

    def _replay(self, entries: Sequence[log.Entry]) -> None:
        made_later = {id for entry in entries for id in log.new_types(entry)}
        for draft in self.drafts.values():
            if draft.id not in made_later:
                self.tree.add(draft)
        followers: dict[int, list[int]] = {}
        for number, group in enumerate(self._groups.records):
            if group.follows is not None:
                followers.setdefault(group.since, []).append(number)
        summariser = Summariser(self.tree, self._groups, self._run.recipe.unit, self.summaries)
        for entry in entries:
            for id in log.new_types(entry):
                if id in self.drafts:
                    self.tree.add(self.drafts[id])
            self.summaries[entry.number] = summariser.summary(entry)
            if isinstance(entry, log.Undoable):
                placed = {self._placed[group] for group in entry.groups} if isinstance(entry, log.Transfer) else set()
                self.footprints[entry.number] = Footprint.of(entry, self.tree, set(map(self.current_type, placed)))
            if entry.number in self.stacks.in_force:
                self._apply(entry)
            elif isinstance(entry, log.Added):
                self._drop_unsized_checks(self.checks)
            elif isinstance(entry, log.MasterTaken):
                self._take_master(entry)
            elif isinstance(entry, log.Split | log.Created) and entry.type in self.drafts:
                self.tree.end(entry.type, "void", entry.source if isinstance(entry, log.Split) else None)
            for number in followers.get(entry.number, ()):
                if self.decided_at[leader := self._groups[number].follows or 0]:
                    self._placed[number] = self._placed[leader]
                    self.decided_at[number], self.by_rule[number] = self.decided_at[leader], self.by_rule[leader]

    def _apply(self, entry: log.Entry) -> None:
        tree = self.tree
        match entry:
            case log.Accepted(id) | log.Created(id):
                tree.restore(id)
                tree.change(id, status="accepted" if tree.types[id].new else tree.types[id].status)
            case log.Deferred(id):
                tree.change(id, status="proposed")
                self.deferred.add(id)
            case log.Renamed(id, name):
                tree.change(id, name=name)
            case log.Defined(id, definition):
                tree.change(id, definition=definition or None)
            case log.Moved(id, parent, lifted):
                if lifted:
                    tree.change(lifted, parent=tree.types[id].parent)
                others = tuple(other for other in tree.types[id].other_parents if other != parent)
                tree.change(id, parent=parent, other_parents=others)
            case log.Rejected(id):
                tree.end(id, "rejected", None)
            case log.Merged(id, successor):
                self._hand_over(id, successor, retire=not tree.types[id].new)
                self._drop_unsized_checks([successor])
            case log.Retired(id, replacement):
                self._hand_over(id, replacement, retire=True)
            case log.Split(id, groups, source, _, participants):
                self.splits[id] = source
                if participants:
                    self.rules.append(Rule(source, participants, groups[0]))
                    self.by_rule[list(groups)] = True
            case log.Kept(key):
                self.kept.add(key)
                self.conflicts.pop(key, None)
            case log.Checked(id):
                self.checks.setdefault(id, []).append(entry)
        if isinstance(entry, log.Transfer):
            for group in entry.groups:
                self._placed[group] = entry.type
            self.decided_at[list(entry.groups)] = entry.number
        self._settle(entry)

    def _settle(self, entry: log.Entry) -> None:
        """The machine no longer moves a new type's mentions once it is decided on, and its conflicts may be over."""
        if not isinstance(entry, log.TypeEdit | log.Split | log.Created | log.Checked | log.Retyped):
            return
        id = entry.source if isinstance(entry, log.Split | log.Created) else entry.type
        ends = isinstance(entry, log.Ending)
        if id and not isinstance(entry, log.Deferred | log.Retyped) and (ends or self.tree.types[id].new):
            self._settled_at[id] = entry.number
        for key, conflict in list(self.conflicts.items()):
            if conflict.type == id and (ends or entry.kind in conflict.settled_by):
                del self.conflicts[key]

    def _drop_unsized_checks(self, ids: Iterable[str]) -> None:
        """A check that did not record its type's size holds only until the type may have grown."""
        for id in self.checks.keys() & ids:
            self.checks[id] = [check for check in self.checks[id] if check.type_size is not None]

    def _hand_over(self, id: str, successor: str | None, retire: bool) -> None:
        tree = self.tree
        if successor is not None and id in reachable(
            [successor], lambda below: [tree.adoptive_parent(tree.types[below].parent)]
        ):
            tree.change(successor, parent=tree.types[id].parent)
        tree.end(id, "retired" if retire else "merged", successor)

    def _take_master(self, entry: log.MasterTaken) -> None:
        old, new = next(self._versions)
        iris = {id: self._run.base_iri + id.partition(":")[2] for id in self.drafts}
        merger = Merger(self.tree, old, new, self.drafts, iris, set(entry.used), NOUNS[self._run.recipe.unit])
        merger.merge()
        # A refit must not hand on the mentions of a type that the curator may yet take into use again.
        self._settled_at |= {
            conflict.type: entry.number for conflict in merger.conflicts if conflict.subject == "retired"
        }
        self.recognised = merger.recognised
        self.adopted.update(merger.recognised.values())
        for key, conflict in list(self.conflicts.items()):
            local, master = self.tree.types[conflict.type], new.get(conflict.type)
            agreed = master and getattr(local, conflict.subject, 0) == getattr(master, conflict.subject, 1)
            if agreed or (master and conflict.subject == "removed") or conflict.subject == "clash":
                del self.conflicts[key]
        self.conflicts |= {
            conflict.key: conflict
            for conflict in merger.conflicts
            if conflict.subject != "clash" or conflict.key not in self.kept
        }
