"""What is costly to derive from users' text, kept on disk by a digest of all that it depends on.

A cache is a row of small SQLite files, and only the newest is written to. So an index stays small however much is
kept, the size limit removes whole files, and damage costs one file. A cache that fails only ever costs time.
"""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from zlib import crc32

import msgspec

from ontograft._util.cache.folder import limit, remove, trim
from ontograft._util.files import sqlite_uri, text_cache_folder, whole
from ontograft._util.progress import log

FILES_IN_LIMIT = 16
SECONDS_BETWEEN_COMMITS = 2.0
# The caches whose names start so have keys from `sentence_key`.
BY_SENTENCE = "sentences"

Entry = tuple[bytes, bytes]

_KEYS_A_QUERY = 500
SENTENCE_BYTES = 12
_may_write = ContextVar("may_write", default=True)
# These say that the file is out of reach for now. Any other error says that it is damaged.
_PASSING_ERRORS = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM")


def digest(*parts: object) -> str:
    """The same for equal values, in any process. Arrays count by their bytes."""
    packed = msgspec.msgpack.encode(parts, enc_hook=lambda array: array.tobytes(), order="deterministic")
    return hashlib.sha256(packed).hexdigest()[:32]


def sentence_key(text: str, detail: str = "") -> bytes:
    """A key by which `forget` finds the entry."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:SENTENCE_BYTES] + detail.encode()


class Cache:
    """Bytes by key, which threads and processes may share. No file is held open between calls."""

    def __init__(self, name: str) -> None:
        self._stem = f"ontograft-{name}-"
        limit()  # A wrong setting is reported before the work.

    def through(self, keys: Sequence[bytes], make: Callable[[list[int]], Iterable[Entry]]) -> list[bytes]:
        """Each key's value. `make` gets the positions of the distinct missing keys, and may yield further entries."""
        values = self.get(keys)
        if missing := {key: row for row, key in enumerate(keys) if key not in values}:

            def noted() -> Iterator[Entry]:
                for key, value in make(list(missing.values())):
                    if key in missing:
                        values[key] = value
                    yield key, value

            self.put(noted())
        return [values[key] for key in keys]

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The entries that are there."""
        values: dict[bytes, bytes] = {}
        wanted = list(keys)
        for path in reversed(self._files()):
            before = len(values)
            if not (wanted := [key for key in wanted if key not in values]):
                break
            with _tolerated(path), opened(path) as db:
                for first in range(0, len(wanted), _KEYS_A_QUERY):
                    some = wanted[first : first + _KEYS_A_QUERY]
                    query = f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(some))})"
                    values.update(map(_checked, db.execute(query, some).fetchall()))
            if len(values) > before:
                # What is in use counts as new.
                with suppress(OSError):
                    os.utime(path)
        return values

    def put(self, entries: Iterable[Entry]) -> None:
        """Store entries as they come. A kill loses those of the last few seconds."""
        waiting: list[Entry] = []
        due = time.monotonic() + SECONDS_BETWEEN_COMMITS
        try:
            for entry in entries:
                waiting.append(entry)
                if time.monotonic() >= due:
                    self._commit(waiting)
                    waiting, due = [], time.monotonic() + SECONDS_BETWEEN_COMMITS
        finally:
            self._commit(waiting)

    def _commit(self, entries: list[Entry]) -> None:
        if not entries or not _may_write.get() or not limit():
            return
        rows = [(key, value, crc32(value, crc32(key))) for key, value in entries]
        try:
            path = self._writable()
        except (OSError, sqlite3.Error) as error:
            _say_unusable(text_cache_folder(), str(getattr(error, "strerror", error)))
        else:
            with _tolerated(path), opened(path) as db, db:
                db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
        trim()

    def _writable(self) -> Path:
        for path in self._files()[-1:]:
            with suppress(FileNotFoundError):
                if path.stat().st_size < limit() // FILES_IN_LIMIT:
                    return path
        path = text_cache_folder() / f"{self._stem}{time.time_ns():016x}.sqlite"
        with whole(path) as draft:
            draft.touch(0o600)
            with opened(draft) as db:
                db.executescript(
                    "PRAGMA page_size = 8192; CREATE TABLE entries (key BLOB PRIMARY KEY, value, checksum)"
                )
        return path

    def _files(self) -> list[Path]:
        """The oldest first."""
        folder, pattern = text_cache_folder(), re.compile(rf"{re.escape(self._stem)}[0-9a-f]{{16}}\.sqlite")
        try:
            return [folder / name for name in sorted(os.listdir(folder)) if pattern.fullmatch(name)]  # noqa: PTH208 (speed)
        except OSError:
            return []


@contextmanager
def without_writing() -> Iterator[None]:
    """What this thread derives meanwhile is not kept."""
    before = _may_write.set(False)
    try:
        yield
    finally:
        _may_write.reset(before)


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(sqlite_uri(path.absolute(), "rw"), timeout=30, uri=True)) as db:
        # The journal is enough against a kill. After a power cut the checksums tell what is damaged.
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -16000")
        yield db


def _checked(row: tuple[bytes, bytes, int]) -> Entry:
    key, value, checksum = row
    if not isinstance(value, bytes) or crc32(value, crc32(key)) != checksum:
        raise ValueError("wrong checksum")
    return key, value


@contextmanager
def _tolerated(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, ValueError) as error:
        if not getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_PASSING_ERRORS):
            with suppress(OSError):
                remove(path)
                log.warning("The cache file %s was damaged. What it held is computed again.", path)
        elif os.path.exists(path):  # noqa: PTH110 (never raises)
            _say_unusable(path.parent, str(error))


@cache
def _say_unusable(folder: Path, reason: str) -> None:
    log.warning("The cache in %s cannot be used (%s). The run goes on, and a rerun will be slower.", folder, reason)
