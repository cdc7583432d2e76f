"""What a run finds, as plain data."""

from typing import Any

from msgspec import Struct

from ontograft.mention import Mention
from ontograft.ontology import Status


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


class Step(Struct, frozen=True):
    """The method of one stage, with its settings."""

    method: str
    settings: dict[str, Any] = {}


class Recipe(Struct, frozen=True):
    """One step for each stage."""

    name: str
    summary: str
    steps: dict[str, Step]

    def trains(self, stage: str) -> bool:
        return "epochs" in self.steps[stage].settings


class Run(Struct, frozen=True):
    """How a project was made. `root` is the branch of the tree that it keeps to."""

    recipe: Recipe
    seed: int
    all_new: bool
    prefix: str
    base_iri: str
    models: dict[str, str] = {}
    notes: tuple[str, ...] = ()
    root: str | None = None
