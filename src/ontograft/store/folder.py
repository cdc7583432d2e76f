"""Saves and loads a project folder.

Array files are named by their content, and the database names those in force. So the database's arrival, which is
atomic, is the moment at which one project replaces another.
"""

import hashlib
import re
import sqlite3
from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy
from filelock import FileLock
from safetensors import SafetensorError

from ontograft.arrays import State
from ontograft.errors import InputError
from ontograft.expansion import Expansion
from ontograft.files import whole
from ontograft.store import database

DATABASE = "project.sqlite"
ARRAYS = "arrays"
_ARRAY_FILE = re.compile(r"[a-z]+-[0-9a-f]{16}\.safetensors")


def check_target(folder: Path, force: bool) -> None:
    """Refuse a folder that a project may not be saved to."""
    if not folder.exists():
        blocking = next(parent for parent in folder.absolute().parents if parent.exists())
        if not blocking.is_dir():
            raise InputError(f"{blocking} is a file, so no folder can be made in it.", "Choose another.", str(folder))
        return
    replaceable = database.is_project(folder / DATABASE) or (folder.is_dir() and not any(folder.iterdir()))
    if not replaceable:
        raise InputError("This exists and is not an ontograft project.", "Choose a new folder.", str(folder))
    if not force:
        raise InputError("This folder exists.", "Choose a new one, or replace it with --force.", str(folder))


def save(expansion: Expansion, folder: Path, force: bool = False) -> None:
    check_target(folder, force)
    if (folder / DATABASE).exists():
        with FileLock(folder / ".lock"):
            _write(expansion, folder)
    else:
        with whole(folder) as draft:
            _write(expansion, draft)


def load(folder: Path) -> Expansion:
    if not (folder / DATABASE).is_file():
        raise InputError(
            "There is no ontograft project here.", "Give a folder made by `ontograft expand`.", str(folder)
        )
    try:
        return database.read(folder / DATABASE, lambda name: _read_arrays(folder / ARRAYS, name))
    except (sqlite3.DatabaseError, msgspec.MsgspecError, SafetensorError, FileNotFoundError, KeyError) as error:
        remedy = "Restore it from a copy, or run `ontograft expand` again."
        raise InputError(f"The project is damaged ({error}).", remedy, str(folder)) from error


def _write(expansion: Expansion, folder: Path) -> None:
    groups = expansion.model.states | {"vectors": {"vectors": expansion.vectors}}
    files = {group: _write_arrays(folder / ARRAYS, group, arrays) for group, arrays in groups.items()}
    with whole(folder / DATABASE) as draft:
        database.write(draft, expansion, files)
    for path in (folder / ARRAYS).iterdir():
        if _ARRAY_FILE.fullmatch(path.name) and path.name not in files.values():
            path.unlink()


def _write_arrays(folder: Path, group: str, arrays: State) -> str:
    content = safetensors.numpy.save({key: np.asarray(array, order="C") for key, array in arrays.items()})
    name = _file_name(group, content)
    with whole(folder / name) as draft:
        draft.write_bytes(content)
    return name


def _read_arrays(folder: Path, name: str) -> State:
    if not _ARRAY_FILE.fullmatch(name):
        raise SafetensorError(f"{name!r} is not the name of an array file")
    content = (folder / name).read_bytes()
    if name != _file_name(name.partition("-")[0], content):
        raise SafetensorError(f"{name} has changed since it was saved")
    return safetensors.numpy.load(content)


def _file_name(group: str, content: bytes) -> str:
    return f"{group}-{hashlib.sha256(content).hexdigest()[:16]}.safetensors"
