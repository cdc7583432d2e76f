"""Where ontograft keeps things, and how a file or folder appears whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePath
from typing import TypeVar

from platformdirs import user_cache_path

PathLike = str | os.PathLike[str]
Loaded = TypeVar("Loaded")


def resource_folder() -> Path:
    """The home of what is built from public resources, such as the dictionary index. It holds no user's text."""
    return Path(os.environ.get("ONTOGRAFT_HOME") or user_cache_path("ontograft") / "resources")


def text_cache_folder() -> Path:
    """The home of whatever is derived from users' text."""
    return Path(os.environ.get("ONTOGRAFT_CACHE") or user_cache_path("ontograft") / "text")


def paths_in(source: object) -> list[Path]:
    """The paths in an input, which may be one, a list of them, or anything else."""
    items = source if isinstance(source, list | tuple) else [source]
    return [Path(item) for item in items if isinstance(item, str | os.PathLike)]


def sqlite_uri(path: PurePath, mode: str) -> str:
    """For an absolute path. SQLite takes no host in a URI, so a network share's server goes in the path."""
    return f"{re.sub('^file://(?!/)', 'file:////', path.as_uri())}?mode={mode}"


def cached_until_changed(load: Callable[[Path], Loaded]) -> Callable[[Path], Loaded]:
    """Keep what was loaded from the last few files, so that the projects of one process share their models."""

    @lru_cache(4)
    def load_version(path: Path, *version: int) -> Loaded:
        return load(path)

    def load_current(path: Path) -> Loaded:
        status = path.stat()
        return load_version(path, status.st_ino, status.st_size, status.st_mtime_ns)

    return load_current


@contextmanager
def whole(target: Path) -> Iterator[Path]:
    """Yield a free path beside `target`. The file or folder written there becomes `target` if no error occurs."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".ontograft-{secrets.token_hex(6)}.part")
    try:
        yield draft
        for file in [draft, *draft.rglob("*")]:
            if file.is_file():
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink(missing_ok=True)
