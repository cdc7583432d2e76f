"""The one open project that all requests share."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ontograft.api import load
from ontograft.errors import ReplacedError
from ontograft.project import Project
from ontograft.store.folder import DATABASE

T = TypeVar("T")


class SharedProject:
    """Lends the project to one thread at a time, and opens it again if the folder comes to hold another."""

    def __init__(self, folder: Path, load_options: dict[str, Any]) -> None:
        self.name = folder.resolve().name
        self._load = partial(load, folder, **load_options)
        self._database, self._lock = folder / DATABASE, threading.Lock()
        self._file_id, self._project = self._database_id(), self._load()

    def use(self, work: Callable[[Project], T]) -> T:
        with self._lock:
            # An open database outlives its file.
            if (file_id := self._database_id()) != self._file_id:
                self._project, self._file_id = self._load(), file_id
            try:
                return work(self._project)
            except ReplacedError:
                self._project = self._load()
                return work(self._project)

    def current(self) -> Project:
        """For long work, during which other threads may use the project too."""
        self.use(lambda project: project.identity)
        return self._project

    def _database_id(self) -> int | None:
        return self._database.stat().st_ino if self._database.is_file() else None
