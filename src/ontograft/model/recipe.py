"""What to run, and how a project was made."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ontograft.model.similarities import Similarities

# What counts as one event: a trigger in its sentence, or the whole text of a row.
Unit = Literal["trigger", "record"]
NOUNS: dict[Unit, str] = {"trigger": "mention", "record": "record"}
# The pretrained model that a representer reads text with.
Reader = Literal["encoder", "bert"]
# The method of an optional stage that a recipe leaves out.
NO_METHOD = "none"


class Step(Struct, frozen=True):
    """The method of one stage, with its settings."""

    method: str
    settings: dict[str, Any] = {}


class Recipe(Struct, frozen=True):
    """One step for each stage."""

    name: str
    summary: str
    steps: dict[str, Step]
    unit: Unit = "trigger"

    def has(self, stage: str) -> bool:
        return self.steps[stage].method != NO_METHOD


class ModelId(Struct, frozen=True):
    """A pretrained model that a project depends on.

    `fingerprint` and `tokenizer` are digests. It reads `window` pieces at a time, with the code of `version`.
    """

    name: str
    fingerprint: str
    revision: Annotated[str, Meta(pattern="^[0-9a-f]{40}$")] | None = None
    tokenizer: str | None = None
    window: int | None = None
    version: int = 1


class Run(Struct, frozen=True):
    """How a project was made. `root` is the branch of the tree that it keeps to, and `manifest` has its models."""

    recipe: Recipe
    seed: int
    all_new: bool
    prefix: str
    base_iri: str
    language: str
    reader: Reader
    similarities: Similarities
    manifest: dict[str, ModelId] = {}
    llm: str | None = None
    notes: tuple[str, ...] = ()
    root: str | None = None
    # How many words on each side of a trigger may be its participants, for a split by participant.
    participant_window: int = 6
    tree_guides_detection: bool = True
    # For records: the columns that were named, which later files are expected to have too, and the catch-alls.
    columns: dict[str, str | list[str]] = {}
    catch_all: tuple[str, ...] = ()
