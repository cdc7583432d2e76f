"""What is built once from public resources, and built again when it is damaged."""

import shutil
from collections.abc import Callable
from pathlib import Path
from zlib import crc32

from ontograft._util.files import resource_folder, whole
from ontograft._util.progress import log


def built(name: str, build: Callable[[Path], object]) -> Path:
    """The file or folder that `build` writes to the path that it is given."""
    path = resource_folder() / name
    seal = path.with_name(f"{name}.checksum")
    if not _is_whole(path, seal):
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{name}.lock")):
            if not _is_whole(path, seal):
                if seal.exists() and path.exists():
                    log.warning("%s is damaged, and is built again.", path)
                if path.is_dir():
                    shutil.rmtree(path)
                with whole(path) as draft:
                    build(draft)
                    seal.write_bytes(_checksum(draft))
    return path


def _is_whole(path: Path, seal: Path) -> bool:
    try:
        return seal.read_bytes() == _checksum(path)
    except OSError:
        return False


def _checksum(path: Path) -> bytes:
    checksum = 0
    for file in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            while block := stream.read(2**20):
                checksum = crc32(block, checksum)
    return b"%08x" % checksum
