"""What a project keeps beside its mentions: its facts, the machine's proposals, and the log."""

from msgspec import Struct

from ontograft.expansion import Run

# A type, or none, and the cells that go to it.
Transfer = tuple[str | None, tuple[int, ...]]


class Model(Struct, frozen=True):
    """The ids behind the stages' numbers. A cluster that stands for no type has None.

    `fitted_on` is the size that the pile had then. With `own_space`, the clusterer hands on vectors of its own.
    """

    known_types: tuple[str, ...]
    cluster_types: tuple[str | None, ...]
    fitted_on: int
    own_space: bool = False


class Facts(Struct, frozen=True):
    """`generation` grows whenever anything changes but the log, the drafts and the cells that a decision carves.

    `last_number` is the highest id that is taken, apart from those of the drafts.
    """

    identity: str
    run: Run
    model: Model
    last_number: int
    batches: int = 1
    generation: int = 0


class Draft(Struct, frozen=True):
    """A new type as it was first made. Decisions never change it: they are replayed over it."""

    id: str
    name: str
    parent: str
    definition: str | None
    confidence: float
    likely_parents: tuple[tuple[str, float], ...] = ()
    weak: bool = False
    batch: int = 1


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
