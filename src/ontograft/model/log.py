"""The entries of a project's log. Each holds all that replaying it takes, and names types by their ids."""

from msgspec import Struct


class _Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", forbid_unknown_fields=True):
    number: int = 0
    when: str = ""
    who: str = ""
    note: str = ""

    @property
    def kind(self) -> str:
        """The name of the action or command that made it."""
        return str(self.__struct_config__.tag)


class Accepted(_Entry, frozen=True, tag="accept"):
    type: str


class Rejected(_Entry, frozen=True, tag="reject"):
    type: str


class Deferred(_Entry, frozen=True, tag="defer"):
    type: str


class Renamed(_Entry, frozen=True, tag="rename"):
    type: str
    name: str


class Defined(_Entry, frozen=True, tag="define"):
    type: str
    definition: str = ""


class Moved(_Entry, frozen=True, tag="move"):
    """Where the new parent lay below the type, `lifted` is the child that took the type's place."""

    type: str
    parent: str
    lifted: str | None = None


class Merged(_Entry, frozen=True, tag="merge"):
    type: str
    successor: str


class Retired(_Entry, frozen=True, tag="retire"):
    type: str
    successor: str | None = None


class Split(_Entry, frozen=True, tag="split"):
    """The new `type` takes `groups` from `source`. `named` says that the curator typed its name."""

    type: str
    groups: tuple[int, ...]
    source: str
    named: bool = False
    participants: tuple[str, ...] = ()


class Created(_Entry, frozen=True, tag="create"):
    """`source` is the type whose mentions it took all of, if any."""

    type: str
    groups: tuple[int, ...]
    parent: str
    source: str | None = None


class Retyped(_Entry, frozen=True, tag="retype"):
    type: str | None
    groups: tuple[int, ...]
    mentions: int


class Followed(_Entry, frozen=True, tag="follow"):
    type: str | None
    groups: tuple[int, ...]
    mentions: int


class Kept(_Entry, frozen=True, tag="keep"):
    """The question with this key was answered by changing nothing."""

    key: str
    type: str | None = None


class Checked(_Entry, frozen=True, tag="check"):
    """A spot check, made when the type had `type_size` mentions in the pile. `verdicts` go by the mentions' rows.

    Format 2 kept neither of those, and a mention that has left the project has no verdict.
    """

    type: str
    right: int
    wrong: int
    type_size: int | None = None
    verdicts: dict[int, bool] = {}


class Reviewed(_Entry, frozen=True, tag="reviewed"):
    pass


class Undone(_Entry, frozen=True, tag="undo"):
    decision: int


class Redone(_Entry, frozen=True, tag="redo"):
    decision: int


class Added(_Entry, frozen=True, tag="add"):
    """`batches` is how many the project had afterwards."""

    mentions: int
    batches: int
    proposals: tuple[str, ...] = ()


class MasterTaken(_Entry, frozen=True, tag="master"):
    """A newer master tree came, when the `used` types had mentions."""

    used: tuple[str, ...] = ()


class Forgotten(_Entry, frozen=True, tag="forget"):
    mentions: int


# Gives groups of mentions a type, or none.
Transfer = Split | Created | Retyped | Followed
# Takes a type out of use.
Ending = Rejected | Merged | Retired
TypeEdit = Accepted | Deferred | Renamed | Defined | Moved | Ending
# These can be undone.
Undoable = TypeEdit | Transfer | Kept | Checked | Reviewed
InputChange = Added | MasterTaken | Forgotten
Entry = Undoable | Undone | Redone | InputChange


def new_types(entry: Entry) -> tuple[str, ...]:
    if isinstance(entry, Added):
        return entry.proposals
    return (entry.type,) if isinstance(entry, Split | Created) else ()


def named_types(entry: Entry) -> set[str]:
    """The types that a decision refers to."""
    return {id for field in ("type", "source", "parent", "successor") if (id := getattr(entry, field, None))}
