"""What a run finds, as plain data."""

from msgspec import Struct

from ontograft.model.mention import Mention
from ontograft.model.ontology import Status


class Assignment(Struct, frozen=True, gc=False):
    """A mention's type, or None where none fits. `score` runs from 0 to 1."""

    id: str
    type: str | None
    score: float


class TypedMention(Struct, frozen=True, gc=False):
    """An assignment with its grounds. `path`, `runner_up` and `sure_of` are types' names.

    Where the type is unsure, `sure_of` is the lowest one above it that is sure. `by_person` marks a given code.
    """

    mention: Mention
    type: str | None
    score: float
    path: tuple[str, ...] = ()
    runner_up: str | None = None
    evidence: tuple[str, ...] = ()
    sure_of: str | None = None
    by_person: bool = False

    @property
    def name(self) -> str | None:
        return self.path[-1] if self.path else self.type

    @property
    def assignment(self) -> Assignment:
        return Assignment(self.mention.id, self.type, self.score)


class Concept(Struct, frozen=True, gc=False):
    """What a mention's trigger means: a short category and one sentence."""

    name: str
    description: str


class Proposal(Struct, frozen=True):
    """A new type with its evidence. A proposed parent has `children`, and their mentions are its evidence."""

    id: str
    name: str
    parent: str
    definition: str
    size: int
    confidence: float
    triggers: tuple[tuple[str, int], ...]
    examples: tuple[Mention, ...]
    nearest: tuple[tuple[str, float], ...]
    likely_parents: tuple[tuple[str, float], ...]
    weak: bool = False
    children: tuple[str, ...] = ()
    status: Status = "proposed"
    documents: int = 0
