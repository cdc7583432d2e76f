"""Keeps a project object in step with its store. Threads take turns at the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from ontograft._util.blas import one_blas_thread
from ontograft._util.files import PathLike
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.formats.reading import Reading
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Run
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.services import Services
from ontograft.store import tables
from ontograft.store.store import Store


class Base:
    def __init__(self, store: Store, services: Services) -> None:
        """`services` holds what the user gave for this use of the project. The rest comes from the store."""
        self._store = store
        self._lock = RLock()
        self._given_concepts = dict(services.kept_concepts)
        self._version: tuple[int, int] | None = None
        with store.reading():
            self._snapshot: Snapshot | None = Snapshot.read(store)
            self._services = services.for_project(self._snapshot.facts.run, self._snapshot.trees[-1])
            self._load_pipeline(self._snapshot)

    @property
    def pipeline(self) -> Pipeline:
        with self._reading():
            return self._pipeline

    @property
    def run(self) -> Run:
        """How the project was made."""
        with self._reading() as snapshot:
            return snapshot.facts.run

    @property
    def notes(self) -> tuple[str, ...]:
        """What `expand` had to say about its input and its methods."""
        return self.run.notes

    @property
    def identity(self) -> str:
        """Differs between two runs of `expand`, and stays through all later changes."""
        with self._reading() as snapshot:
            return snapshot.facts.identity

    @property
    def revision(self) -> int:
        """The length of the log."""
        with self._reading() as snapshot:
            return len(snapshot.log)

    @property
    def base(self) -> Ontology:
        """The tree as it was last given, without proposals or decisions."""
        with self._reading() as snapshot:
            return snapshot.trees[-1]

    @property
    def ontology(self) -> Ontology:
        """The given tree with the proposals in place, after all decisions."""
        with self._reading() as snapshot:
            return snapshot.ontology

    def save(self, folder: PathLike, force: bool = False) -> None:
        """Write the project folder, whole or not at all. `force` replaces a project, never another folder.

        A project that has a folder already keeps to it, and this one is a copy.
        """
        with self._lock:
            self._store.save(Path(folder), force)

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        with self._lock, self._store.reading():
            yield self._current()

    @contextmanager
    def _changing(self, erasing: bool = False, dry_run: bool = False) -> Iterator[Snapshot]:
        """Afterwards the project is read again, unless the change hands on its result in `_snapshot`."""
        with self._lock:
            try:
                with self._store.changing(erasing, dry_run), one_blas_thread():
                    yield self._current()
            except BaseException:
                self._snapshot = None
                raise
            finally:
                self._version = None

    def _current(self) -> Snapshot:
        db, earlier = self._store.db, self._snapshot
        version = id(db), db.execute("PRAGMA data_version").fetchone()[0]
        if earlier is not None and version == self._version:
            return earlier
        snapshot = Snapshot.read(self._store, earlier)
        if earlier is None or snapshot.facts != earlier.facts:
            self._load_pipeline(snapshot)
        self._snapshot, self._version = snapshot, version
        return snapshot

    def _load_pipeline(self, snapshot: Snapshot) -> None:
        facts, services = snapshot.facts, self._services
        services.manifest.update(facts.run.manifest)
        services.kept_concepts.update(tables.concepts(snapshot.db) | self._given_concepts)
        self._pipeline = Pipeline(facts.run, services, self._store.states(), facts.model.own_space)

    def _how_to_read(self, options: dict[str, Any]) -> Reading:
        """What the user says of this input, and else what they said when they made the project."""
        run = self.run
        if options.get("unit") not in (None, run.recipe.unit):
            raise InputError(f"The project's unit is the {run.recipe.unit}.", "Make another project for other input.")
        usual = {"root": run.root, "language": run.language, "catch_all": run.catch_all, "unit": run.recipe.unit}
        chosen: dict[str, Any] = {key: options.get(key) or value for key, value in usual.items()}
        return Reading(**options | chosen, usual_columns=run.columns)

    def _tell(self, notes: list[str]) -> None:
        for note in notes:
            self._services.note(note)
