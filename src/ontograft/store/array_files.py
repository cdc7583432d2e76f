"""The stages' states, as files that are named by their content. The database names those in force."""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from ontograft._util.files import whole
from ontograft.arrays import State
from ontograft.store.database import DamageError

FOLDER = "arrays"
_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}\.safetensors")


def packed(states: Mapping[str, State]) -> dict[str, tuple[str, bytes]]:
    """For each stage, its file's name and content."""
    contents = {
        stage: safetensors.numpy.save({key: np.asarray(array, order="C") for key, array in state.items()})
        for stage, state in states.items()
    }
    return {stage: (_name(stage, content), content) for stage, content in contents.items()}


def write(project: Path, files: Collection[tuple[str, bytes]], restrict: Callable[[Path], None]) -> None:
    """`restrict` sets who may use a new file."""
    for name, content in files:
        path = project / FOLDER / name
        if path.is_symlink():
            path.unlink()
        if not path.is_file() or path.read_bytes() != content:
            with whole(path) as draft:
                draft.touch(0o600)
                restrict(draft)
                draft.write_bytes(content)


def read(project: Path, names: Mapping[str, str]) -> dict[str, State]:
    states = {}
    for stage, name in names.items():
        if not _NAME.fullmatch(name):
            raise DamageError(f"{name!r} is not the name of an array file")
        if not (path := project / FOLDER / name).is_file():
            raise DamageError(f"{name} is missing")
        if name != _name(name.partition("-")[0], content := path.read_bytes()):
            raise DamageError(f"{name} has changed since it was saved")
        states[stage] = safetensors.numpy.load(content)
    return states


def sweep(project: Path, in_force: Collection[str]) -> None:
    """Remove what earlier versions of the project, and killed commands, left behind."""
    for path in [*project.glob(".ontograft-*.part*"), *(project / FOLDER).glob(".ontograft-*.part")]:
        if path.is_file():
            path.unlink()
    for path in (project / FOLDER).glob("*.safetensors"):
        if _NAME.fullmatch(path.name) and path.name not in in_force:
            path.unlink()


def _name(stage: str, content: bytes) -> str:
    return f"{stage}-{hashlib.sha256(content).hexdigest()[:16]}.safetensors"
