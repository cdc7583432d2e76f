"""What is costly to derive from users' text, kept on disk by a digest of all that it depends on."""

import hashlib
import sqlite3
import weakref
from collections.abc import Iterable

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
        path = text_cache_folder() / f"{name}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        self._db = sqlite3.connect(path, timeout=600, check_same_thread=False)
        weakref.finalize(self, self._db.close)
        try:
            self._db.executescript(
                f"PRAGMA page_size = 16384; PRAGMA mmap_size = {2**31};"
                "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL)"
            )
        except sqlite3.DatabaseError as error:
            raise OntograftError(f"This cache cannot be used ({error}).", "Delete it.", str(path)) from error

    def __contains__(self, key: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM entries WHERE key = ?", [key]).fetchall())

    def __getitem__(self, key: str) -> bytes:
        rows: list[tuple[bytes]] = self._db.execute("SELECT value FROM entries WHERE key = ?", [key]).fetchall()
        if not rows:
            raise KeyError(key)
        return rows[0][0]

    def put(self, entries: Iterable[tuple[str, bytes]]) -> None:
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries)
