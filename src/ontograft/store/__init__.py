"""The project folder: one SQLite database and plain arrays."""

from ontograft.store.folder import check_target, load, save

__all__ = ["check_target", "load", "save"]
