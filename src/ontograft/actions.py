"""What a curator can decide. The API, the command line and the page all hand one of these to `Project.edit`.

A type is given by its id or its name, and a mention by its id.
"""

from typing import Literal

from msgspec import Struct

SplitBy = Literal["sense", "trigger", "participant", "word"]


class _Action(Struct, frozen=True, tag_field="action", tag=str.lower, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Accept(_Action, frozen=True):
    """Take a proposal into the ontology, or bring a rejected or retired type back."""

    id: str


class Reject(_Action, frozen=True):
    """Drop a proposal for good. Its mentions have no type, and its children move up."""

    id: str


class Defer(_Action, frozen=True):
    """Send a proposal to the end of the queue."""

    id: str


class Rename(_Action, frozen=True):
    """Give a type another name. Its id stays."""

    id: str
    name: str


class Define(_Action, frozen=True):
    """Give a type a definition."""

    id: str
    text: str


class Move(_Action, frozen=True):
    """Put a type, with all below it, under another.

    With `swap` the parent may lie below the type. The branch that holds it then takes the type's place.
    """

    id: str
    parent: str
    swap: bool = False


class Merge(_Action, frozen=True):
    """Give a type's mentions and children to another. A given type stays in the tree, retired."""

    id: str
    into: str


class Split(_Action, frozen=True):
    """Make a new proposal of some of a type's mentions.

    `parts` are keys from `Project.parts`: senses, triggers or words. Without any, the clearest split is made.
    "word" and "participant" are the same: a word near the trigger, or anywhere in a record.
    """

    id: str
    by: SplitBy = "sense"
    parts: tuple[str, ...] = ()
    name: str | None = None


class Create(_Action, frozen=True):
    """Add an accepted type, and find mentions for it.

    It starts from the mentions in `like`, and from all that the type `take` has in the pile.
    """

    name: str
    parent: str
    like: tuple[str, ...] = ()
    take: str | None = None


class Retype(_Action, frozen=True):
    """Give mentions another type, or none.

    `alike` takes along the undecided mentions that use the same word the same way.
    """

    mentions: tuple[str, ...]
    id: str | None
    alike: bool = False


class Retire(_Action, frozen=True):
    """Keep a type's id but stop using it. Its mentions go to the replacement, if there is one."""

    id: str
    replaced_by: str | None = None


class Follow(_Action, frozen=True):
    """Move the mentions that your last decision suggested."""


class Keep(_Action, frozen=True):
    """Answer a question of the queue or the audit, or a conflict, with "leave it as it is"."""

    key: str


class Check(_Action, frozen=True):
    """Record a spot check: which of the drawn mentions are of the type, and which are not."""

    id: str
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()


class Reviewed(_Action, frozen=True):
    """End a review, so that nothing that the project holds now counts as new."""


class Undo(_Action, frozen=True):
    """Take back your own last decision or, by its number in the log, anybody's."""

    decision: int | None = None


class Redo(_Action, frozen=True):
    """Make the decision that you last undid again."""


Action = (
    Accept
    | Reject
    | Defer
    | Rename
    | Define
    | Move
    | Merge
    | Split
    | Create
    | Retype
    | Retire
    | Follow
    | Keep
    | Check
    | Reviewed
    | Undo
    | Redo
)
