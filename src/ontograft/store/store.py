"""A project's database and arrays, and the transactions on them."""

import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from ontograft.arrays import State
from ontograft.errors import ReplacedError
from ontograft.model.state import Facts
from ontograft.store import array_files, database, folder, format_1, format_2, tables


class Store:
    """Works on the folder's own database, or on a private one: that of a new project, or of an upgraded old one.

    A private store that has a `home` moves there with its first change, or when someone else makes one.
    """

    def __init__(self, db: sqlite3.Connection, states: Mapping[str, State], home: Path | None = None) -> None:
        self.home = home and home.absolute()
        self._private = True
        self._states = dict(states)
        self._names: dict[str, str] = {}
        self._identity: str | None = None
        self._home_as_seen = self._home_now()
        self._close = weakref.finalize(self, db.close)
        self.db = db

    @classmethod
    def blank(cls) -> "Store":
        return cls(database.blank(), {})

    @classmethod
    def open(cls, path: Path) -> "Store":
        with database.explained(str(path)), ExitStack() as unless_kept:
            db = unless_kept.enter_context(closing(folder.connect(path)))
            db.execute("BEGIN")
            if database.checked_version(db, str(path)) < database.FORMAT_VERSION:
                return cls(*format_1.upgraded(db, path), path)
            db.execute("COMMIT")
            unless_kept.pop_all()
        store = cls(db, {}, path)
        store._private = False
        return store

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the project, whatever other commands do meanwhile."""
        if self.db.in_transaction:
            yield
            return
        with database.explained(str(self.home or "")):
            if self._private and self._home_as_seen != (now := self._home_now()):
                self._home_as_seen = now
                with suppress(ReplacedError):
                    self._move_home(upgrade=False)
            with self._transaction("BEGIN"):
                yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make all of a change or none of it, after any other command's."""
        with database.explained(str(self.home or "")), ExitStack() as stack:
            if self.home:
                if self._home_now() is None:
                    raise self._replaced()
                stack.enter_context(folder.locked(self.home))
                if self._private:
                    self._move_home(upgrade=True)
                stack.callback(self._sweep, self.home)
            with self._transaction("BEGIN IMMEDIATE"):
                yield

    def facts(self) -> Facts:
        saved = tables.fact(self.db, "facts", dict)
        if "manifest" not in saved["run"]:
            saved["run"] = msgspec.to_builtins(format_2.upgraded_run(saved["run"]))
        facts = msgspec.convert(saved, Facts)
        self._identity = self._identity or facts.identity
        if facts.identity != self._identity:
            raise self._replaced()
        return facts

    def states(self) -> dict[str, State]:
        names = tables.fact(self.db, "arrays", dict[str, str])
        if self.home and not self._private and names != self._names:
            self._states, self._names = array_files.read(self.home, names), names
        return dict(self._states)

    def put_states(self, states: Mapping[str, State]) -> None:
        files = array_files.packed(states)
        if self.home:
            array_files.write(self.home, files.values())
        else:
            self._states = dict(states)
        tables.put_fact(self.db, "arrays", {stage: name for stage, (name, _) in files.items()})

    def save(self, path: Path, force: bool) -> None:
        """Write a copy. A project that had no folder keeps to this one from now on."""
        with self.reading(), database.explained(str(path)):
            self.facts()
            if self.home and path.exists() and self.home.exists() and path.samefile(self.home) and self._is_at_home():
                return
            folder.publish(self.db, array_files.packed(self.states()).values(), path, force)
        if self.home is None:
            self.home = path.absolute()
            self._home_as_seen = self._home_now()

    def compact(self) -> None:
        """Leave no trace of what was deleted."""
        with database.explained(str(self.home or "")):
            self.db.execute("VACUUM")
        if self.home:
            folder.sweep_beside(self.home)

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[None]:
        self.db.execute(opening)
        try:
            yield
            self.db.commit()
        finally:
            self.db.rollback()

    def _move_home(self, upgrade: bool) -> None:
        if self.home is None or not self._is_at_home():
            raise self._replaced()
        with ExitStack() as unless_kept:
            db = unless_kept.enter_context(closing(folder.connect(self.home)))
            if database.checked_version(db, str(self.home)) < database.FORMAT_VERSION:
                if not upgrade:
                    return
                folder.replace(self.db, array_files.packed(self._states).values(), self.home)
            unless_kept.pop_all()
        self._close()
        self.db, self._private, self._close = db, False, weakref.finalize(self, db.close)

    def _is_at_home(self) -> bool:
        """Whether the folder still holds this project."""
        if self.home is None or self._home_now() is None:
            return False
        with closing(folder.connect(self.home)) as db:
            old = database.checked_version(db, str(self.home)) < database.FORMAT_VERSION
            identity: str = format_1.identity(db) if old else tables.fact(db, "facts", dict)["identity"]
        return identity == self.facts().identity

    def _home_now(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self.home:
                status = (self.home / folder.DATABASE).stat()
                return status.st_ino, status.st_mtime_ns
        return None

    def _sweep(self, home: Path) -> None:
        array_files.sweep(home, tables.fact(self.db, "arrays", dict[str, str]).values())

    def _replaced(self) -> ReplacedError:
        cause = "The project that was opened is no longer in this folder."
        return ReplacedError(cause, "Open the folder again.", str(self.home))
