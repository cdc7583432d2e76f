"""The entries of a project's log."""

from msgspec import Struct

# A type, or none, and the groups that go to it.
Transfer = tuple[str | None, tuple[int, ...]]


class Entry(Struct, frozen=True, omit_defaults=True):
    """A line of the log, with all that replaying it takes.

    `type` is what it is about, and `target` the new parent or the successor. `words` are a split's participants,
    or the types that had mentions when a master tree came.
    `counts` depend on the kind: the entry undone, a spot check's yes and no, or a batch's number and size.
    """

    kind: str
    number: int = 0
    when: str = ""
    who: str = ""
    note: str = ""
    type: str | None = None
    target: str | None = None
    text: str = ""
    transfers: tuple[Transfer, ...] = ()
    created: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()
