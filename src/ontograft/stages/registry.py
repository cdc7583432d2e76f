"""Finds a stage's methods by name, and builds them from settings.

A method is a `msgspec.Struct` whose fields are its settings. A built-in one is the `Method` of a public module in its
stage's package. An outside one is registered by a call, or by an entry point in the group `ontograft.<stage>`.
"""

import ast
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ontograft.errors import InputError, suggest
from ontograft.model.recipe import NO_METHOD, Reader, Step, Unit
from ontograft.model.similarities import Similarities

STAGES = ("represent", "sort", "cluster", "classify", "rare", "place", "name", "define", "feedback")
OPTIONAL_STAGES = ("classify", "rare", "feedback")


class Traits(NamedTuple):
    """What a method may say of itself, each as a class variable."""

    # It takes long to fit. A clusterer that trains gets the whole pile, and `add` does not fit it again.
    trains: bool = False
    # Chosen with --set, it is refused without an LLM.
    asks_llm: bool = False
    units: tuple[Unit, ...] = ("trigger", "record")
    # Of a representer: the model that --encoder replaces, and what cosines mean in its space.
    reads: Reader = "encoder"
    similarities: Similarities = Similarities()


class _NoMethod(msgspec.Struct):
    """Leave this stage out."""


_registered: dict[str, dict[str, type[msgspec.Struct]]] = {
    stage: {NO_METHOD: _NoMethod} if stage in OPTIONAL_STAGES else {} for stage in STAGES
}


def traits(method: object) -> Traits:
    return Traits(**{name: getattr(method, name) for name in Traits._fields if hasattr(method, name)})


def register(stage: str, name: str, method: type[msgspec.Struct]) -> None:
    """Make a method of your own available as `settings={stage: name}`."""
    if stage not in STAGES:
        raise InputError(f"There is no stage {stage!r}.", suggest(stage, STAGES))
    if name in (*_built_in(stage), NO_METHOD):
        raise InputError(f"The {stage} method {name!r} is built in.", "Choose another name.")
    _registered[stage][name] = method


def summaries(stage: str) -> dict[str, str]:
    """A line about each method of a stage. No method is imported."""
    described = {name: ast.get_docstring(ast.parse(path.read_bytes())) for name, path in _built_in(stage).items()}
    described |= {point.name: f"From {point.value}" for point in entry_points(group=f"ontograft.{stage}")}
    described |= {name: method.__doc__ for name, method in _registered[stage].items()}
    return {name: (text or "").strip().partition("\n")[0] for name, text in described.items()}


def method_class(stage: str, name: str) -> type[msgspec.Struct]:
    method: type[msgspec.Struct]
    if name in _registered[stage]:
        method = _registered[stage][name]
    elif path := _built_in(stage).get(name):
        method = import_module(f"ontograft.stages.{stage}.{path.stem}").Method
    elif points := entry_points(group=f"ontograft.{stage}", name=name):
        method = points[name].load()
    else:
        raise InputError(f"There is no {stage} method {name!r}.", suggest(name, summaries(stage)))
    return method


def build(stage: str, step: Step) -> Any:
    """The stage's method with the step's settings, which may be given as text."""
    method = method_class(stage, step.method)
    for key in step.settings.keys() - set(method.__struct_fields__):
        remedy = suggest(key, method.__struct_fields__) or "It has no settings."
        raise InputError(f"The {stage} method {step.method!r} has no setting {key!r}.", remedy)
    try:
        return msgspec.convert(step.settings, method, strict=False)
    except msgspec.ValidationError as error:
        cause = f"A setting of the {stage} method {step.method!r} is wrong: {str(error).replace('$.', '')}."
        raise InputError(cause, "Correct its value.") from None


def _built_in(stage: str) -> dict[str, Path]:
    return {path.stem.replace("_", "-"): path for path in sorted((Path(__file__).parent / stage).glob("[!_]*.py"))}
