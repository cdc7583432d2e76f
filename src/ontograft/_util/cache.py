"""What is costly to derive from users' text, kept on disk by a digest of all that it depends on.

A cache is a row of small SQLite files, and only the newest is written to. So an index stays small however much is
kept, the size limit removes whole files, and damage costs one file. A cache that fails only ever costs time.
"""

import hashlib
import os
import re
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from itertools import chain
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple
from zlib import crc32

import msgspec

from ontograft._util.files import sqlite_uri, text_cache_folder, whole
from ontograft._util.progress import log
from ontograft.errors import InputError, OntograftError

DEFAULT_LIMIT = "4GB"
FILES_IN_LIMIT = 16
SECONDS_BETWEEN_COMMITS = 2.0
# The caches whose names start so have keys from `sentence_key`.
BY_SENTENCE = "sentences"

Entry = tuple[bytes, bytes]

_TIES = f"{BY_SENTENCE}-ties"
_KEYS_A_QUERY = 500
_SENTENCE_BYTES = 12
_STARTED = time.time()
_may_write = ContextVar("may_write", default=True)
_DRAFT = r"\.ontograft-[0-9a-f]{12}\.part(-journal)?"
# ONTOGRAFT_CACHE may name a folder that holds other things, so a file is known by its whole name.
_FILE_NAMES = {
    "*": rf"ontograft-.+-[0-9a-f]{{16}}\.sqlite(-journal)?|{_DRAFT}",
    "training/*": rf"[0-9a-f]{{32}}\.safetensors|{_DRAFT}",
    "bench/*/*": rf".+-seed\d+-[0-9a-f]{{10}}\.(json|npy|png)|{_DRAFT}",
}
# These say that the file is out of reach for now. Any other error says that it is damaged.
_PASSING_ERRORS = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM")


def digest(*parts: object) -> str:
    """The same for equal values, in any process. Arrays count by their bytes."""
    packed = msgspec.msgpack.encode(parts, enc_hook=lambda array: array.tobytes(), order="deterministic")
    return hashlib.sha256(packed).hexdigest()[:32]


def sentence_key(text: str, detail: str = "") -> bytes:
    """A key by which `forget` finds the entry."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:_SENTENCE_BYTES] + detail.encode()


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
            with _tolerated(path), _opened(path) as db:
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
            with _tolerated(path), _opened(path) as db, db:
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
            with _opened(draft) as db:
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


class Usage(NamedTuple):
    """Sizes are in bytes."""

    folder: Path
    size: int
    limit: int


def usage() -> Usage:
    return Usage(text_cache_folder(), sum(status.st_size for status in _cache_files().values()), limit())


def limit() -> int:
    """How many bytes all caches together may take."""
    given = os.environ.get("ONTOGRAFT_CACHE_LIMIT") or DEFAULT_LIMIT
    if not (size := re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([KMGT]?)B?", given.strip().upper())):
        raise InputError(f"ONTOGRAFT_CACHE_LIMIT is {given!r}, which is no size.", "Give one such as 500MB or 20GB.")
    return int(float(size[1]) * 1000 ** " KMGT".index(size[2] or " "))


def trim() -> None:
    """Remove the files that were used longest ago, down to the limit and to half of the room that the disk offers."""
    files = {path: status for path, status in _cache_files().items() if path.suffix != ".sqlite-journal"}
    size = sum(status.st_size for status in files.values())
    with suppress(OSError):
        room = min(limit(), (size + shutil.disk_usage(text_cache_folder()).free) // 2)
        # Ties go last, since `forget` needs them to find other entries.
        for path in sorted(files, key=lambda path: (_TIES in path.name, files[path].st_mtime_ns)):
            # Drafts are being written, and a bench reads its runs again when it draws them.
            in_use = path.suffix in (".part", ".part-journal", ".json", ".npy") and files[path].st_mtime >= _STARTED
            if size > room and not in_use:
                _remove(path)
                size -= files[path].st_size


def clear() -> None:
    """Remove all that was derived from users' text, and no other file."""
    for path in _cache_files():
        _must_remove(path)


def tie(others: Mapping[str, Iterable[str]]) -> None:
    """When one of these sentences is forgotten, so are its others, which the caller may no longer have by then."""
    ties = Cache(_TIES)
    wanted = {sentence_key(text): set(map(sentence_key, keys)) for text, keys in others.items()}
    had = {key: set(msgspec.msgpack.decode(value)) for key, value in ties.get(wanted).items()}
    grown = {key: keys | had.get(key, set()) for key, keys in wanted.items()}
    ties.put((key, msgspec.msgpack.encode(keys)) for key, keys in grown.items() if keys != had.get(key))


def forget(texts: Iterable[str]) -> None:
    """Remove for good all that derives from these sentences. What cannot be searched by sentence is cleared."""
    if not (named := [sentence_key(text) for text in texts]):
        return
    tied = map(msgspec.msgpack.decode, Cache(_TIES).get(named).values())
    keys = [key.hex().upper() for key in chain(named, *tied)]
    cleared = False
    for path in sorted(_cache_files()):
        if not path.name.startswith(f"ontograft-{BY_SENTENCE}"):
            cleared = True
            _must_remove(path)
        elif path.suffix == ".sqlite":
            _delete_rows(path, keys)
        elif not path.with_suffix(".sqlite").exists():
            _must_remove(path)
    if cleared:
        log.warning("Caches that cannot be searched by sentence, such as LLM replies and training, were cleared whole.")


def _delete_rows(path: Path, keys: list[str]) -> None:
    # This reads every row, so it does not depend on the index being whole.
    query = f"DELETE FROM entries WHERE hex(substr(key, 1, {_SENTENCE_BYTES})) IN (SELECT value FROM json_each(?))"
    try:
        with _opened(path) as db:
            db.execute("PRAGMA secure_delete = ON")
            with db:
                deleted = db.execute(query, [msgspec.json.encode(keys).decode()]).rowcount
            # Pages keep stale copies of rows that have moved, and free pages may hold those of a killed run.
            if deleted or db.execute("PRAGMA freelist_count").fetchone()[0]:
                db.execute("VACUUM")
    except (sqlite3.Error, ValueError):
        _must_remove(path)


def _cache_files() -> dict[Path, os.stat_result]:
    files = {}
    for place, name in _FILE_NAMES.items():
        with suppress(OSError):
            for path in text_cache_folder().glob(place):
                if re.fullmatch(name, path.name):
                    with suppress(FileNotFoundError):
                        if S_ISREG((status := path.stat()).st_mode):
                            files[path] = status
    return files


def _remove(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}-journal")):
        file.unlink(missing_ok=True)


def _must_remove(path: Path) -> None:
    try:
        _remove(path)
    except OSError as error:
        cause = f"This cache file cannot be removed: {error.strerror}."
        raise OntograftError(cause, "Delete it by hand.", str(path)) from error


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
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
                _remove(path)
                log.warning("The cache file %s was damaged. What it held is computed again.", path)
        elif os.path.exists(path):  # noqa: PTH110 (never raises)
            _say_unusable(path.parent, str(error))


@cache
def _say_unusable(folder: Path, reason: str) -> None:
    log.warning("The cache in %s cannot be used (%s). The run goes on, and a rerun will be slower.", folder, reason)
