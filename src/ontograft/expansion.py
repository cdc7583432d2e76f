"""What a run finds, as plain data."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec import Struct

from ontograft.arrays import Floats, State
from ontograft.mention import Mention
from ontograft.ontology import EventType, Ontology, Status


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

    def as_type(self) -> EventType:
        return EventType(self.id, self.name, self.parent, definition=self.definition, new=True, status=self.status)


class Step(Struct, frozen=True):
    """The method of one stage, with its settings."""

    method: str
    settings: dict[str, Any] = {}


class Recipe(Struct, frozen=True):
    """One step for each stage."""

    name: str
    summary: str
    steps: dict[str, Step]


class Run(Struct, frozen=True):
    """How an expansion was made."""

    recipe: Recipe
    seed: int
    all_new: bool
    prefix: str
    base_iri: str
    models: dict[str, str] = {}
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    """What typing a mention takes: the stages' states, and the ids behind their numbers (None for an empty cluster)."""

    states: dict[str, State]
    known_types: tuple[str, ...]
    cluster_types: tuple[str | None, ...]


@dataclass(frozen=True)
class Expansion:
    """The whole result. `assignments` follows `pile`, and `vectors` follows `labelled` and then `pile`."""

    run: Run
    base: Ontology
    labelled: tuple[Mention, ...]
    pile: tuple[Mention, ...]
    assignments: tuple[Assignment, ...]
    proposals: tuple[Proposal, ...]
    model: Model
    vectors: Floats
    concepts: dict[str, Concept] = field(default_factory=dict)

    @cached_property
    def ontology(self) -> Ontology:
        """The given tree with the proposals in place."""
        additions = (proposal.as_type() for proposal in self.proposals)
        return self.base.grown(additions, {self.run.prefix: self.run.base_iri})

    @property
    def leftovers(self) -> list[Mention]:
        return [mention for mention, found in zip(self.pile, self.assignments, strict=True) if found.type is None]
