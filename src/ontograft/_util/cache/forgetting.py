"""Removes what was derived from some sentences from every cache."""

import sqlite3
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

import msgspec

from ontograft._util.cache import BY_SENTENCE, SENTENCE_BYTES, Cache, opened, sentence_key
from ontograft._util.cache.folder import TIES, cache_files, must_remove
from ontograft._util.progress import log


def tie(others: Mapping[str, Iterable[str]]) -> None:
    """When one of these sentences is forgotten, so are its others, which the caller may no longer have by then."""
    ties = Cache(TIES)
    wanted = {sentence_key(text): set(map(sentence_key, keys)) for text, keys in others.items()}
    had = {key: set(msgspec.msgpack.decode(value)) for key, value in ties.get(wanted).items()}
    grown = {key: keys | had.get(key, set()) for key, keys in wanted.items()}
    ties.put((key, msgspec.msgpack.encode(keys)) for key, keys in grown.items() if keys != had.get(key))


def forget(texts: Iterable[str]) -> None:
    """Remove for good all that derives from these sentences. What cannot be searched by sentence is cleared."""
    if not (named := [sentence_key(text) for text in texts]):
        return
    tied = map(msgspec.msgpack.decode, Cache(TIES).get(named).values())
    keys = [key.hex().upper() for key in chain(named, *tied)]
    cleared = False
    for path in sorted(cache_files()):
        if not path.name.startswith(f"ontograft-{BY_SENTENCE}"):
            cleared = True
            must_remove(path)
        elif path.suffix == ".sqlite":
            _delete_rows(path, keys)
        elif not path.with_suffix(".sqlite").exists():
            must_remove(path)
    if cleared:
        log.warning("Caches that cannot be searched by sentence, such as LLM replies and training, were cleared whole.")


def _delete_rows(path: Path, keys: list[str]) -> None:
    # This reads every row, so it does not depend on the index being whole.
    query = f"DELETE FROM entries WHERE hex(substr(key, 1, {SENTENCE_BYTES})) IN (SELECT value FROM json_each(?))"
    try:
        with opened(path) as db:
            db.execute("PRAGMA secure_delete = ON")
            with db:
                deleted = db.execute(query, [msgspec.json.encode(keys).decode()]).rowcount
            # Pages keep stale copies of rows that have moved, and free pages may hold those of a killed run.
            if deleted or db.execute("PRAGMA freelist_count").fetchone()[0]:
                db.execute("VACUUM")
    except (sqlite3.Error, ValueError):
        must_remove(path)
