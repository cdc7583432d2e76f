"""Format 2's log had one shape for all entries, whose fields meant something else for each kind."""

import sqlite3
from typing import Any

import msgspec

from ontograft.model.log import Entry, Redone, Undone
from ontograft.store import tables
from ontograft.store.database import DamageError

_RENAMED = {
    "rename": {"text": "name"},
    "define": {"text": "definition"},
    "move": {"target": "parent"},
    "merge": {"target": "successor"},
    "retire": {"target": "successor"},
    "split": {"type": "source", "words": "participants"},
    "create": {"target": "parent"},
    "keep": {"text": "key"},
    "master": {"words": "used"},
    "add": {"created": "proposals"},
}
_COUNTS = {
    "retype": ["mentions"],
    "follow": ["mentions"],
    "check": ["right", "wrong"],
    "undo": ["decision"],
    "redo": ["decision"],
    "add": ["mentions", "batches"],
    "forget": ["mentions"],
}
_OLD_FIELDS = {"target", "text", "transfers", "created", "words", "counts"}


def entries(db: sqlite3.Connection) -> list[Entry]:
    """The log in today's shape."""
    try:
        log = msgspec.convert(list(map(_upgraded, tables.records(db, "log", dict))), list[Entry])
    except (KeyError, TypeError, ValueError):
        raise DamageError("its log cannot be read") from None
    for number, entry in enumerate(log, 1):
        if entry.number != number or (isinstance(entry, Undone | Redone) and not 0 < entry.decision < number):
            raise DamageError("its log is out of order")
    return log


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    kind = old["kind"]
    entry = {_RENAMED.get(kind, {}).get(field, field): value for field, value in old.items()}
    entry.update(zip(_COUNTS.get(kind, ()), old.get("counts", ()), strict=False))
    for target, groups in old.get("transfers", ()):
        entry.update(type=target, groups=groups)
    if kind == "split":
        entry["named"] = "text" in old
    return {field: value for field, value in entry.items() if field not in _OLD_FIELDS}
