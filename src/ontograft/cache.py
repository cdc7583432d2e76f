"""What is costly to derive from users' text, kept on disk by a digest of all that it depends on."""

import hashlib
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from ontograft.errors import OntograftError
from ontograft.files import text_cache_folder


def digest(*parts: object) -> str:
    """The same for equal values, in any process. Arrays count by their bytes."""
    packed = msgspec.msgpack.encode(parts, enc_hook=lambda array: array.tobytes(), order="deterministic")
    return hashlib.sha256(packed).hexdigest()[:32]


class Cache:
    """Bytes by key in one SQLite file, which several processes may share. What `put` has stored survives a kill."""

    def __init__(self, name: str) -> None:
        self._path = text_cache_folder() / f"{name}.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600)
        self._db = sqlite3.connect(self._path, timeout=600, check_same_thread=False)
        weakref.finalize(self, self._db.close)
        with self._explained():
            self._db.executescript(
                f"PRAGMA page_size = 16384; PRAGMA mmap_size = {2**31};"
                "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL)"
            )

    def __contains__(self, key: str) -> bool:
        with self._explained():
            return bool(self._db.execute("SELECT 1 FROM entries WHERE key = ?", [key]).fetchall())

    def __getitem__(self, key: str) -> bytes:
        with self._explained():
            rows: list[tuple[bytes]] = self._db.execute("SELECT value FROM entries WHERE key = ?", [key]).fetchall()
        if not rows:
            raise KeyError(key)
        return rows[0][0]

    def put(self, entries: Iterable[tuple[str, bytes]]) -> None:
        with self._explained(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            remedy = "Delete it, or set ONTOGRAFT_CACHE to a folder with more room."
            raise OntograftError(f"This cache cannot be used ({error}).", remedy, str(self._path)) from error
