"""What a run finds, as plain data."""

from msgspec import Struct

from ontograft.model.mention import Mention
from ontograft.model.ontology import Status


class Assignment(Struct, frozen=True, gc=False):
    """A mention's type, or None where none fits. `score` runs from 0 to 1."""

    id: str
    type: str | None
    score: float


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
