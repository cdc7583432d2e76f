"""Puts a whole project into a folder, and guards against folders that are not what they seem."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ontograft._util.files import whole
from ontograft._util.progress import counted, log
from ontograft.errors import InputError
from ontograft.store import array_files, database

DATABASE = "project.sqlite"
_JOURNAL = f"{DATABASE}-journal"
_LOCK = ".lock"
_PRIVATE = 0o600
# A journal that ends in this names another file, which SQLite would delete. ontograft never writes one.
_NAMES_ANOTHER_JOURNAL = bytes.fromhex("d9d505f920a163d7")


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
    _check_contained(folder)
    if decisions := _count_decisions(folder):
        cause = f"This project holds {counted(decisions, 'decision')}, which a new run would erase."
        remedy = "Bring in new input with `ontograft add`. To start anew, choose another folder or delete this one."
        raise InputError(cause, remedy, str(folder))
    if not force:
        raise InputError("This folder exists.", "Choose a new one, or replace it with --force.", str(folder))


def connect(folder: Path) -> sqlite3.Connection:
    if not (folder / DATABASE).is_file():
        remedy = "Give a folder made by `ontograft expand`."
        raise InputError("There is no ontograft project here.", remedy, str(folder))
    _check_contained(folder)
    return database.connect(folder / DATABASE)


def is_writable(folder: Path) -> bool:
    effective = os.access in os.supports_effective_ids
    return all(os.access(path, os.W_OK, effective_ids=effective) for path in (folder, folder / DATABASE))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only one who changes the project. Readers need no lock."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK, mode=_file_mode(folder) | _PRIVATE)
    try:
        lock.acquire(timeout=2, poll_interval=0.01)
    except Timeout:
        log.info("Waiting for another command that is changing %s.", folder)
        lock.acquire()
    try:
        _share_like_database(folder, folder / _LOCK)
        yield
    finally:
        lock.release()


def publish(db: sqlite3.Connection, files: Collection[tuple[str, bytes]], folder: Path, force: bool) -> None:
    """Save a database with its array files, whole or not at all."""
    check_target(folder, force)
    if not (folder / DATABASE).exists():
        try:
            return _create(db, files, folder)
        except OSError:
            # Another command may have been quicker.
            if not (folder / DATABASE).exists():
                raise
            check_target(folder, force)
    with locked(folder):
        # Someone may have decided while this command waited.
        check_target(folder, force)
        return replace(db, files, folder)


def replace(db: sqlite3.Connection, files: Collection[tuple[str, bytes]], folder: Path) -> None:
    """One transaction swaps the content, so SQLite's journal covers a kill and its locks cover other readers."""
    write_arrays(folder, files)
    try:
        _copy(db, folder / DATABASE)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        with whole(folder / DATABASE) as draft:
            draft.touch(_PRIVATE)
            _copy(db, draft)
            (folder / _JOURNAL).unlink(missing_ok=True)
    array_files.sweep(folder, [name for name, _ in files])


def write_arrays(folder: Path, files: Collection[tuple[str, bytes]]) -> None:
    array_files.write(folder, files, lambda file: _share_like_database(folder, file))


def sweep_beside(folder: Path) -> None:
    """Remove the half-made projects of killed commands, which hold users' text. A live command holds its lock."""
    from filelock import FileLock

    for draft in folder.resolve().parent.glob(".ontograft-*.new"):
        if not draft.is_symlink() and (draft / "project").is_dir():
            with suppress(OSError):
                with FileLock(draft / _LOCK, timeout=0):
                    shutil.rmtree(draft / "project")
                # Windows does not delete a lock's file while it is open.
                shutil.rmtree(draft)


def _create(db: sqlite3.Connection, files: Collection[tuple[str, bytes]], folder: Path) -> None:
    target = folder.resolve()
    sweep_beside(target)
    workshop = target.with_name(f".ontograft-{secrets.token_hex(6)}.new")
    workshop.mkdir(0o700, parents=True)
    try:
        with locked(workshop):
            draft = workshop / "project"
            for inner in (draft, draft / array_files.FOLDER):
                inner.mkdir(0o700)
            (draft / DATABASE).touch(_PRIVATE)
            write_arrays(draft, files)
            _copy(db, draft / DATABASE)
            if target.exists():
                shutil.copymode(target, draft)
                # Windows does not rename onto a folder, even an empty one.
                target.rmdir()
            draft.replace(target)
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def _file_mode(folder: Path) -> int:
    with suppress(FileNotFoundError):
        return (folder / DATABASE).stat().st_mode & 0o666
    return _PRIVATE


def _share_like_database(folder: Path, file: Path) -> None:
    """Whoever the owner has let use the database may use a later file too, whoever writes it."""
    # Only a file's owner may do this, and not on every file system.
    with suppress(OSError):
        file.chmod(_file_mode(folder))
        if hasattr(os, "chown"):
            os.chown(file, -1, (folder / DATABASE).stat().st_gid)


def _copy(db: sqlite3.Connection, path: Path) -> None:
    with closing(database.connect(path, create=True)) as target:
        db.backup(target)


def _count_decisions(folder: Path) -> int:
    """A project of format 1 has no log, and one too damaged to be read has nothing left to lose."""
    query = "SELECT count(*) FROM log WHERE json_extract(record, '$.kind') NOT IN ('add', 'master', 'forget')"
    with suppress(sqlite3.DatabaseError), closing(database.connect(folder / DATABASE)) as db:
        return int(db.execute(query).fetchone()[0])
    return 0


def _check_contained(folder: Path) -> None:
    """A project from someone else must not lead a write to any other place."""
    for name in (DATABASE, _JOURNAL, f"{DATABASE}-wal", f"{DATABASE}-shm", _LOCK, array_files.FOLDER):
        if (folder / name).is_symlink():
            raise InputError(f"{name} is a link to another place.", "Put the file itself there.", str(folder))
    with suppress(FileNotFoundError), (folder / _JOURNAL).open("rb") as journal:
        journal.seek(max(0, journal.seek(0, 2) - 8))
        if journal.read() == _NAMES_ANOTHER_JOURNAL:
            raise InputError(f"{_JOURNAL} was not written by ontograft.", "Delete it.", str(folder))
