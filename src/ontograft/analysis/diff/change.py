"""The rows of a diff."""

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "added", "split", "renamed", "redefined", "moved", "parents", "synonyms", "retired", "restored", "merged", "removed"
]


class Change(Struct, frozen=True):
    """One change to one type. Ids are spelt as the old ontology has them, where it has them.

    `before` and `after` hold names for `renamed`, texts for `redefined` and `synonyms`, and otherwise ids: the parents
    of a type that was `added` or `moved`, further `parents` lost and gained, the type that one was `split` from, and
    the one that takes over from a type that was `retired` or `merged`.
    """

    kind: Kind
    id: str
    name: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Relabelling(Struct, frozen=True):
    """What to do with data that has the old label. Each id is spelt as its own side has it."""

    old_id: str
    old_name: str
    new_id: str | None
    new_name: str | None
    change: str
