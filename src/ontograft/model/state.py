"""What a project keeps beside its mentions: its facts and the machine's proposals."""

from msgspec import Struct

from ontograft.model.recipe import Run


class Model(Struct, frozen=True):
    """The ids behind the stages' numbers. A cluster that stands for no type has None.

    `fitted_on` is the size that the pile had then. With `own_space`, the clusterer hands on vectors of its own.
    """

    known_types: tuple[str, ...]
    cluster_types: tuple[str | None, ...]
    fitted_on: int
    own_space: bool = False


class Facts(Struct, frozen=True):
    """`generation` grows whenever anything changes but the log, the drafts and the groups that a decision splits.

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
