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
_MODULES = {
    "api": ("demo", "detect", "diff", "expand", "load"),
    "errors": ("ConflictError", "InputError", "OntograftError"),
    "formats.benchmark": ("build_benchmark",),
    "formats.convert": ("convert",),
    "model.mention": ("Mention",),
    "model.ontology": ("EventType", "Ontology"),
    "model.results": ("Assignment", "Proposal"),
    "project": ("Project",),
    "stages.registry": ("register",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"ontograft.{module}"), name)
    raise AttributeError(f"module 'ontograft' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
