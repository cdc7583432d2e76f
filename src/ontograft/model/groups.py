"""Groups: mentions that have the same key, are alike, and share a type. The representer gives the keys.

There are a few thousand groups however many mentions there are. A decision moves groups and never touches a mention's
record, so its cost does not grow with the pile.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import SupportsIndex

import numpy as np
from msgspec import Struct

from ontograft.arrays import Bools, Floats, Ints

PILE, LABELLED, NAME = range(3)


class Group(Struct, frozen=True, gc=False, array_like=True):
    """A group of kind NAME has no mentions: its vector is that of a type's name and definition.

    `origin` is its type before any decision, and `scored_as` the one for which its mentions' scores were made.
    It was made when the log had `since` entries, and shares what was decided until then on the group that it `follows`.
    A group is `held` where its origin is not what the stages would say of it. Its records were coded as the
    catch-all `reopened`, if any.
    """

    kind: int
    key: str
    origin: str | None
    scored_as: str | None
    size: int
    since: int = 0
    follows: int | None = None
    held: bool = False
    reopened: str | None = None


@dataclass
class Groups:
    """A group's number is its position. `means` are not scaled to length 1. `changed` is what has yet to be saved."""

    records: list[Group]
    means: Floats
    changed: set[int] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, number: SupportsIndex) -> Group:
        return self.records[number]

    def copy(self) -> "Groups":
        return Groups(list(self.records), self.means.copy(), set(self.changed))

    def put(self, number: int, group: Group, mean: Floats | None = None) -> None:
        self.records[number] = group
        if mean is not None:
            self.means[number] = mean
        self.changed.add(number)

    def extend(self, groups: Sequence[Group], means: Floats) -> range:
        numbers = range(len(self), len(self) + len(groups))
        if groups:
            self.means = np.concatenate([self.means, means] if len(self) else [means], dtype=np.float32)
            self.records += groups
            self.changed.update(numbers)
        return numbers

    def sizes(self) -> Ints:
        return np.array([group.size for group in self.records], np.int64)

    def kinds(self) -> Ints:
        return np.array([group.kind for group in self.records], np.int8)

    def held(self) -> Bools:
        return np.array([group.held for group in self.records], bool)
