"""The files of all caches: how much room they take, and removing them."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from ontograft._util.files import text_cache_folder
from ontograft.errors import InputError, OntograftError

DEFAULT_LIMIT = "4GB"
# The cache that says which entries are forgotten together.
TIES = "sentences-ties"
_STARTED = time.time()
_DRAFT = r"\.ontograft-[0-9a-f]{12}\.part(-journal)?"
# ONTOGRAFT_CACHE may name a folder that holds other things, so a file is known by its whole name.
_FILE_NAMES = {
    "*": rf"ontograft-.+-[0-9a-f]{{16}}\.sqlite(-journal)?|{_DRAFT}",
    "training/*": rf"[0-9a-f]{{32}}\.safetensors|{_DRAFT}",
    "bench/*/*": rf".+-seed\d+-[0-9a-f]{{10}}\.(json|npy|png)|{_DRAFT}",
}


class Usage(NamedTuple):
    """Sizes are in bytes."""

    folder: Path
    size: int
    limit: int


def usage() -> Usage:
    return Usage(text_cache_folder(), sum(status.st_size for status in cache_files().values()), limit())


def limit() -> int:
    """How many bytes all caches together may take."""
    given = os.environ.get("ONTOGRAFT_CACHE_LIMIT") or DEFAULT_LIMIT
    if not (size := re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([KMGT]?)B?", given.strip().upper())):
        raise InputError(f"ONTOGRAFT_CACHE_LIMIT is {given!r}, which is no size.", "Give one such as 500MB or 20GB.")
    return int(float(size[1]) * 1000 ** " KMGT".index(size[2] or " "))


def trim() -> None:
    """Remove the files that were used longest ago, down to the limit and to half of the room that the disk offers."""
    files = {path: status for path, status in cache_files().items() if path.suffix != ".sqlite-journal"}
    size = sum(status.st_size for status in files.values())
    with suppress(OSError):
        room = min(limit(), (size + shutil.disk_usage(text_cache_folder()).free) // 2)
        # Ties go last, since `forget` needs them to find other entries.
        for path in sorted(files, key=lambda path: (TIES in path.name, files[path].st_mtime_ns)):
            # Drafts are being written, and a bench reads its runs again when it draws them.
            in_use = path.suffix in (".part", ".part-journal", ".json", ".npy") and files[path].st_mtime >= _STARTED
            if size > room and not in_use:
                remove(path)
                size -= files[path].st_size


def clear() -> None:
    """Remove all that was derived from users' text, and no other file."""
    for path in cache_files():
        must_remove(path)


def cache_files() -> dict[Path, os.stat_result]:
    files = {}
    for place, name in _FILE_NAMES.items():
        with suppress(OSError):
            for path in text_cache_folder().glob(place):
                if re.fullmatch(name, path.name):
                    with suppress(FileNotFoundError):
                        if S_ISREG((status := path.stat()).st_mode):
                            files[path] = status
    return files


def remove(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}-journal")):
        file.unlink(missing_ok=True)


def must_remove(path: Path) -> None:
    try:
        remove(path)
    except OSError as error:
        cause = f"This cache file cannot be removed: {error.strerror}."
        raise OntograftError(cause, "Delete it by hand.", str(path)) from error
