"""A project at one moment. What is derived from it is worked out when first asked for, and then kept."""

import getpass
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from ontograft.arrays import Floats, Ints, unit
from ontograft.curation.replay import Curation
from ontograft.errors import InputError
from ontograft.formats.fields import encodable
from ontograft.model.groups import LABELLED, PILE, Groups
from ontograft.model.log import Entry
from ontograft.model.ontology import Ontology, name_key
from ontograft.model.recipe import NOUNS, Run
from ontograft.model.similarities import Similarities
from ontograft.model.state import Draft, Facts
from ontograft.stages.data import Batch
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.services import Services
from ontograft.stages.typed_groups import TypedGroups
from ontograft.store import mention_index, mentions, tables
from ontograft.store.mention_index import MentionIndex
from ontograft.store.mentions import Stored
from ontograft.store.store import Store

LABELLED_PREFIX = "labelled:"


@dataclass
class Snapshot:
    """A mention is known here by its position in the mention index. Use it inside one of the store's transactions."""

    store: Store
    facts: Facts
    trees: list[Ontology]
    drafts: list[Draft]
    log: list[Entry]
    groups: Groups
    loaded_index: MentionIndex | None = field(default=None, repr=False)

    @classmethod
    def read(cls, store: Store, earlier: "Snapshot | None" = None) -> "Snapshot":
        """What has not changed since the `earlier` one is not read again."""
        db, facts = store.db, store.facts()
        drafts, log = tables.records(db, "drafts", Draft), store.log()
        if earlier is None or earlier.facts != facts or log[: len(earlier.log)] != earlier.log:
            return cls(store, facts, tables.trees(db), drafts, log, tables.groups(db))
        if tables.count(db, "cells") != len(earlier.groups):
            return cls(store, facts, earlier.trees, drafts, log, tables.groups(db))
        return earlier if (drafts, log) == (earlier.drafts, earlier.log) else earlier.but(drafts=drafts, log=log)

    def but(self, **changes: Any) -> "Snapshot":
        return replace(self, **changes)

    def logged(self, entry: Entry, note: str, who: str | None) -> "Snapshot":
        when = datetime.now(UTC).isoformat(timespec="seconds")
        entry = msgspec.structs.replace(entry, number=len(self.log) + 1, when=when, who=reviewer(who), note=note)
        return self.but(log=[*self.log, entry])

    @property
    def db(self) -> sqlite3.Connection:
        return self.store.db

    @property
    def index(self) -> MentionIndex:
        if self.loaded_index is None:
            self.loaded_index = mention_index.read(self.db, self.sizes, self.facts.batches)
        return self.loaded_index

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What one request has worked out, for the next."""
        return {}

    @cached_property
    def curation(self) -> Curation:
        return Curation(self.run, self.trees, self.drafts, self.log, self.groups)

    @property
    def ontology(self) -> Ontology:
        return self.curation.ontology

    @cached_property
    def sizes(self) -> Ints:
        return self.groups.sizes()

    @cached_property
    def kinds(self) -> Ints:
        return self.groups.kinds()

    @cached_property
    def typed(self) -> TypedGroups:
        curation, records = self.curation, self.groups.records
        return TypedGroups(
            means=self.groups.means,
            sizes=self.sizes,
            kinds=self.kinds,
            keys=[group.key for group in records],
            types=curation.group_codes,
            origins=np.array([curation.codes.get(group.origin, 0) for group in records], np.intp),
            decided=curation.decided,
            by_rule=curation.by_rule,
            held=self.groups.held(),
            free=curation.free,
            in_use=curation.in_use,
        )

    @property
    def run(self) -> Run:
        return self.facts.run

    @property
    def of_records(self) -> bool:
        return self.run.recipe.unit == "record"

    @property
    def similarities(self) -> Similarities:
        return self.run.similarities

    @property
    def noun(self) -> str:
        return NOUNS[self.run.recipe.unit]

    @property
    def is_new(self) -> bool:
        """Whether nothing has been added to the project yet."""
        return not self.facts.batches

    def tally(self, kind: int) -> Ints:
        """How many mentions of this kind each code has."""
        counts = np.bincount(self.curation.types, self.sizes * (self.kinds == kind), len(self.curation.ids))
        return counts.astype(np.int64)

    def groups_of(self, id: str | None, labelled: bool = False) -> Ints:
        """A type's groups in the pile, and with `labelled` also its others that hold mentions."""
        of_type = self.curation.group_codes == self.curation.codes[id] if id else self.curation.types == 0
        return np.flatnonzero(of_type & (self.sizes > 0) & (labelled | (self.kinds == PILE)))

    def positions(self, groups: Ints | Sequence[int]) -> Ints:
        chosen = np.zeros(len(self.groups), bool)
        chosen[np.asarray(groups, np.intp)] = True
        return np.flatnonzero(chosen.take(self.index.group))

    def positions_of(self, id: str | None, labelled: bool = False) -> Ints:
        return self.positions(self.groups_of(id, labelled))

    def stored(self, positions: Ints) -> list[Stored]:
        return mentions.at(self.db, self.index.row[positions])

    def vectors(self, positions: Ints) -> Floats:
        vectors = mentions.vectors(self.db, self.index.row[positions])
        return unit(vectors.reshape(len(positions), self.groups.means.shape[1]))

    def batch(self, positions: Ints, weights: Floats | None = None) -> Batch:
        return Batch([one.mention for one in self.stored(positions)], self.vectors(positions), None, weights)

    def typed_batch(self, positions: Ints) -> Batch:
        ids, types = self.curation.ids, self.curation.types
        typed = [msgspec.structs.replace(s.mention, type=ids[types[s.group]]) for s in self.stored(positions)]
        return Batch(typed, self.vectors(positions))

    def labelled_positions(self) -> Ints:
        """Those of the labelled mentions whose type is in use."""
        return self.positions(np.flatnonzero((self.kinds == LABELLED) & (self.curation.types > 0)))

    def labelled(self) -> Batch:
        return self.typed_batch(self.labelled_positions())

    def answers(self, stored: Sequence[Stored]) -> list[tuple[str | None, float]]:
        """Each mention's type and score today. A record's score is a probability, and 1 where a person decided."""
        groups = [one.group for one in stored]
        codes, scores = self.curation.types[groups], np.array([one.score for one in stored])
        scored_as = np.array([self.curation.codes.get(self.groups[group].scored_as, 0) for group in groups], np.intp)
        if self.of_records:
            decided = self.curation.decided[groups]
            scores, scored_as = np.where(decided, 1.0, scores), np.where(decided, codes, scored_as)
        rows = np.array([one.row for one in stored], np.intp)
        return self.scored(codes, scored_as, scores, lambda moved: mentions.vectors(self.db, rows[moved]))

    def scored(
        self, codes: Ints, scored_as: Ints, scores: Floats, vectors: Callable[[Ints], Floats]
    ) -> list[tuple[str | None, float]]:
        """A mention that has left the type for which it was scored gets its similarity to its new one."""
        curation = self.curation
        scores = scores * (codes > 0)
        if len(moved := np.flatnonzero((codes > 0) & (codes != curation.successors_in_use[scored_as]))):
            scores[moved] = (unit(vectors(moved)) * self.typed.centres[codes[moved]]).sum(axis=1).clip(0, 1)
        return [(curation.ids[code], score) for code, score in zip(codes, scores.round(3).tolist(), strict=True)]

    @cached_property
    def pipeline(self) -> Pipeline:
        """For scoring and explaining stored mentions. That loads no model, so it needs nothing that the user gave."""
        return Pipeline(self.run, Services().for_project(self.run, self.trees[-1]), self.store.states())

    def mention_ids(self, stored: Sequence[Stored]) -> list[str]:
        """Ids that `find_mentions` takes. A labelled mention whose id the pile has too gets a prefix."""
        in_pile = mentions.with_ids(self.db, (one.mention.id for one in stored if one.labelled), False)
        return [LABELLED_PREFIX * (one.labelled and one.mention.id in in_pile) + one.mention.id for one in stored]

    def find_mentions(self, ids: Iterable[str], missing_ok: bool = False) -> list[Stored]:
        """Where a labelled mention and one of the pile share an id, the pile's is meant, unless it has the prefix."""
        wanted = [encodable(id, "id") for id in dict.fromkeys(ids)]
        labelled = mentions.with_ids(self.db, {*wanted, *(id.removeprefix(LABELLED_PREFIX) for id in wanted)}, True)
        by_id = {LABELLED_PREFIX + id: stored for id, stored in labelled.items()} | labelled
        by_id |= mentions.with_ids(self.db, wanted, False)
        if not missing_ok and (missing := [id for id in wanted if id not in by_id]):
            remedy = "`ontograft show DIR TYPE` and `ontograft export DIR --format jsonl` give the ids."
            raise InputError(f"The project has no {self.noun} {missing[0]!r}.", remedy)
        return [by_id[id] for id in wanted if id in by_id]

    def find_type(self, label: str, set_aside: bool = False) -> str:
        """The id of a type in the tree, or with `set_aside` also of one that was rejected or merged away."""
        tree = self.curation.tree
        try:
            return self.ontology.find(label)
        except InputError:
            ended = [id for id, removal in tree.removals.items() if removal in ("rejected", "merged")]
            named = [id for id in ended if label == id or name_key(label) == name_key(tree.types[id].name)]
            if not named:
                raise
        if set_aside:
            return named[-1]
        name, successor = tree.types[named[-1]].name, tree.successor_in_use(named[-1])
        if successor:
            raise InputError(
                f"{name} was merged into {tree.types[successor].name}.", "Use that type, or undo the merge."
            )
        raise InputError(f"{name} was rejected.", "Accept it to bring it back.")

    def name(self, id: str | None) -> str:
        return "no type" if id is None else self.curation.tree.types[id].name

    def last_number(self) -> int:
        numbers = (number for draft in self.drafts if (number := draft.id.rpartition(":")[2]).isdecimal())
        return max([self.facts.last_number, *map(int, numbers)])

    def new_ids(self, needed: int) -> list[str]:
        """An id is never used twice, even after the decision that made it is undone."""
        last = self.last_number()
        return [f"{self.run.prefix}:{number:07d}" for number in range(last + 1, last + 1 + needed)]


def reviewer(who: str | None) -> str:
    """The name under which decisions are logged: the one given, or the user's."""
    with suppress(KeyError, OSError):
        return encodable(who or os.environ.get("ONTOGRAFT_USER") or getpass.getuser(), "curator's name")
    return "unknown"
