"""A project's database and arrays, and the transactions on them."""

import secrets
import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ontograft.arrays import State
from ontograft.errors import ReplacedError
from ontograft.model.log import Entry
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Run
from ontograft.model.state import Facts, Model
from ontograft.store import array_files, database, folder, format_1, format_2, format_2_log, tables


class Store:
    """Works on the folder's own database, or on a private one: that of a new project, or of one of format 1.

    A private store that has a `home` moves there with its first change, or when someone else makes one.
    A database of format 2 is read where it is, and upgraded in the transaction of its first change.
    """

    def __init__(self, db: sqlite3.Connection, states: Mapping[str, State], home: Path | None = None) -> None:
        self.home = home and home.absolute()
        self._private = True
        self._states = dict(states)
        self._array_names: dict[str, str] = {}
        self._identity: str | None = None
        self._home_as_seen = self._home_now()
        self._close = weakref.finalize(self, db.close)
        self.db = db

    @classmethod
    def create(cls, run: Run, tree: Ontology) -> "Store":
        """An empty project. `expand` is an `add` to it."""
        store, last_number = cls(database.blank(), {}), tree.last_number(run.prefix, run.base_iri)
        tables.save_hashes(store.db)
        tables.put_fact(store.db, "facts", Facts(secrets.token_hex(8), run, Model((), (), 0), last_number, batches=0))
        tables.put_trees(store.db, [tree])
        store.put_states({})
        return store

    @classmethod
    def open(cls, path: Path) -> "Store":
        with database.explained(str(path)), ExitStack() as unless_kept:
            db = unless_kept.enter_context(closing(folder.connect(path)))
            db.execute("BEGIN")
            if database.checked_version(db, str(path)) < 2:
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
            if self._private and self._home_as_seen != (status := self._home_now()):
                self._home_as_seen = status
                with suppress(ReplacedError):
                    self._move_home()
            with self._transaction("BEGIN"):
                yield
                self.db.commit()

    @contextmanager
    def changing(self, erasing: bool = False, dry_run: bool = False) -> Iterator[None]:
        """Make all of a change or none of it, after any other command's.

        With `erasing`, what is deleted leaves no trace in the database's free space. A `dry_run` is rolled back.
        """
        with database.explained(str(self.home or ""), writing=True), ExitStack() as stack:
            if self.home:
                self.check_writable()
                stack.enter_context(folder.locked(self.home))
                if self._private:
                    self._move_home()
                stack.callback(self._sweep, self.home)
                if self._private or erasing:
                    stack.enter_context(self._on_a_copy(self.home))
            with self._transaction("BEGIN IMMEDIATE"):
                if database.version(self.db) == 2:
                    format_2.upgrade(self.db)
                before = tables.hashes(self.db)
                yield
                if not dry_run and tables.hashes(self.db) != before:
                    self.db.commit()
            if erasing:
                self.db.execute("VACUUM")

    def check_writable(self) -> None:
        if self.home and self._home_now() is None:
            raise self._replaced()
        if self.home and not folder.is_writable(self.home):
            raise database.read_only(str(self.home))

    def facts(self) -> Facts:
        facts: Facts = format_2.facts(self.db) if self._is_format_2 else tables.fact(self.db, "facts", Facts)
        self._identity = self._identity or facts.identity
        if facts.identity != self._identity:
            raise self._replaced()
        return facts

    def log(self) -> list[Entry]:
        return format_2_log.entries(self.db) if self._is_format_2 else tables.log(self.db)

    def states(self) -> dict[str, State]:
        names = tables.fact(self.db, "arrays", dict[str, str])
        if self.home and not self._private and names != self._array_names:
            self._states, self._array_names = array_files.read(self.home, names), names
        return dict(self._states)

    def put_states(self, states: Mapping[str, State]) -> None:
        files = array_files.packed(states)
        if self.home and not self._private:
            folder.write_arrays(self.home, files.values())
        else:
            self._states = dict(states)
        tables.put_fact(self.db, "arrays", {stage: name for stage, (name, _) in files.items()})

    def save(self, path: Path, force: bool) -> None:
        """Write a copy. A project that had no folder keeps to this one from now on."""
        with self.reading(), database.explained(str(path), writing=True):
            self.facts()
            if self.home and path.exists() and self.home.exists() and path.samefile(self.home) and self._is_at_home():
                return
            folder.publish(self.db, array_files.packed(self.states()).values(), path, force)
        if self.home is None:
            self.home = path.absolute()
            self._home_as_seen = self._home_now()

    def copy(self) -> "Store":
        """A private one without a home, as the project is now."""
        with self.reading():
            self.db.backup(db := database.private())
            return Store(db, self.states())

    @property
    def _is_format_2(self) -> bool:
        return database.version(self.db) == 2

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[None]:
        """Rolled back unless it is committed."""
        self.db.execute(opening)
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError):
            self.db.rollback()
            database.check_mentions(self.db)
            raise
        finally:
            self.db.rollback()

    @contextmanager
    def _on_a_copy(self, home: Path) -> Iterator[None]:
        """Work on a private copy. If that changes, one transaction puts it in the place of the folder's database."""
        with closing(database.private()) as copy:
            self.db.backup(copy)
            original = self.db, self.states(), self._private
            self.db, self._private = copy, True
            try:
                before = tables.hashes(copy)
                yield
                if tables.hashes(copy) != before:
                    folder.replace(copy, array_files.packed(self._states).values(), home)
                    folder.sweep_beside(home)
            finally:
                self.db, self._states, self._private = original
        if self._private:
            self._move_home()

    def _move_home(self) -> None:
        """Work on the folder's database from now on, unless that is of format 1."""
        if self.home is None or not self._is_at_home():
            raise self._replaced()
        with ExitStack() as unless_kept:
            db = unless_kept.enter_context(closing(folder.connect(self.home)))
            if database.version(db) < 2:
                return
            unless_kept.pop_all()
        self._close()
        self.db, self._private, self._close = db, False, weakref.finalize(self, db.close)

    def _is_at_home(self) -> bool:
        """Whether the folder still holds this project."""
        if self.home is None or self._home_now() is None:
            return False
        with closing(folder.connect(self.home)) as db:
            db.execute("BEGIN")
            is_format_1 = database.checked_version(db, str(self.home)) < 2
            identity: str = format_1.identity(db) if is_format_1 else tables.fact(db, "facts", dict)["identity"]
        return identity == self.facts().identity

    def _home_now(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self.home:
                status = (self.home / folder.DATABASE).stat()
                return status.st_ino, status.st_mtime_ns
        return None

    def _sweep(self, home: Path) -> None:
        if not self._private:
            array_files.sweep(home, tables.fact(self.db, "arrays", dict[str, str]).values())

    def _replaced(self) -> ReplacedError:
        cause = "The project that was opened is no longer in this folder."
        return ReplacedError(cause, "Open the folder again.", str(self.home))
