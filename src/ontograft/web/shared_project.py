"""The one open project that all tabs share."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ontograft.api import load
from ontograft.errors import ReplacedError
from ontograft.project import Project

T = TypeVar("T")


class SharedProject:
    """Lends the project to one thread at a time, and opens it again if the folder comes to hold another."""

    def __init__(self, folder: Path, load_options: dict[str, Any]) -> None:
        self.name = folder.resolve().name
        self._load = partial(load, folder, **load_options)
        self._project = self._load()
        self._lock = threading.Lock()

    def use(self, work: Callable[[Project], T]) -> T:
        with self._lock:
            try:
                return work(self._project)
            except ReplacedError:
                self._project = self._load()
                return work(self._project)

    def current(self) -> Project:
        """For long work, during which other threads may use the project too."""
        self.use(lambda project: project.identity)
        return self._project
