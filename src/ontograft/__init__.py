"""Grow an event ontology from text: find the missing types, place them in the tree, name and define them."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontograft.api import demo, detect, diff, expand, load
    from ontograft.errors import ConflictError, InputError, OntograftError
    from ontograft.formats.benchmark import build_benchmark
    from ontograft.formats.convert import convert
    from ontograft.model.mention import Mention
    from ontograft.model.ontology import EventType, Ontology
    from ontograft.model.results import Assignment, Proposal
    from ontograft.project import Project
    from ontograft.stages.registry import register

# The libraries read these when they are imported. A Dask worker imports this package before it loads a model.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

__all__ = [
    "Assignment",
    "ConflictError",
    "EventType",
    "InputError",
    "Mention",
    "OntograftError",
    "Ontology",
    "Project",
    "Proposal",
    "build_benchmark",
    "convert",
    "demo",
    "detect",
    "diff",
    "expand",
    "load",
    "register",
]

# Resolved on first use, so that `ontograft --help` loads no numerical library.
_HOMES = {
    "Assignment": "model.results",
    "ConflictError": "errors",
    "EventType": "model.ontology",
    "InputError": "errors",
    "Mention": "model.mention",
    "OntograftError": "errors",
    "Ontology": "model.ontology",
    "Project": "project",
    "Proposal": "model.results",
    "build_benchmark": "formats.benchmark",
    "convert": "formats.convert",
    "demo": "api",
    "detect": "api",
    "diff": "api",
    "expand": "api",
    "load": "api",
    "register": "stages.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ontograft' has no attribute {name!r}")
    return getattr(import_module(f"ontograft.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
