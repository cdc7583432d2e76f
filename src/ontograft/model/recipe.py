"""What to run, and how a project was made."""

from typing import Any

from msgspec import Struct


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
