"""Where every command's output goes.

Unless forced, an output replaces only an unchanged earlier output, or a master tree of which it keeps everything.
"""

import hashlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ontograft._util.files import PathLike, paths_in, resource_folder, whole
from ontograft.errors import InputError, OntograftError, printable

_DATABASE = "project.sqlite"
_PROJECT_FILES = re.compile(rf"{re.escape(_DATABASE)}(-\w+)?|\.lock|arrays(/.*)?", re.IGNORECASE)
_OTHER_FILE = "Choose another file, or replace this one with --force."


@dataclass
class MasterFile:
    """The file from which a project last read its tree. A writer whose output holds all of it sets `is_kept`."""

    project: str
    digest: str
    is_kept: bool = False

    def is_at(self, out: PathLike | BinaryIO) -> bool:
        """Whether `out` is that file, as it was read or as the project has since rewritten it."""
        if not isinstance(out, str | os.PathLike) or not (content := _digest(Path(out))):
            return False
        if content == self.digest:
            # An earlier export may have the same bytes.
            return not _receipt(content, self.digest, Path(out).resolve()).exists()
        return _receipt(content, self.digest, self.project).exists()


@contextmanager
def destination(
    out: PathLike | BinaryIO, *, force: bool = False, inputs: object = (), master: MasterFile | None = None
) -> Iterator[BinaryIO]:
    """A stream to write to. A file appears whole or not at all. `inputs` is what the command reads, or a list."""
    if not isinstance(out, str | os.PathLike):
        yield from _for_terminal(out) if isinstance(out, io.IOBase) and out.isatty() else [out]
        return
    path = Path(out)
    try:
        _check_place(path, () if force else inputs)
        if path.exists() and not path.is_file():
            # A device or a pipe is written in place, since replacing it would destroy it.
            with path.open("wb") as stream:
                yield stream
            return
        with whole(path) as draft:
            with draft.open("wb") as stream:
                yield stream
            # This is checked last, since someone may save the file while the output is being made.
            content, replaced_master = _digest(draft), master if master and master.is_at(path) else None
            if not force:
                _check_replaceable(path, content, replaced_master)
            if replaced_master:
                _keep(_receipt(content, replaced_master.digest, replaced_master.project))
            else:
                _keep(_receipt(content), *([_receipt(content, master.digest, path.resolve())] if master else []))
    except OSError as error:
        mistake = isinstance(error, PermissionError | IsADirectoryError | NotADirectoryError | FileExistsError)
        failure = InputError if mistake else OntograftError
        raise failure(f"The file cannot be written: {error.strerror}.", "Choose another place.", str(path)) from None


def _for_terminal(terminal: BinaryIO) -> Iterator[BinaryIO]:
    yield (buffer := io.BytesIO())
    terminal.write(printable(buffer.getvalue().decode(errors="replace"), keep="\t\n").encode())


def _check_place(path: Path, inputs: object) -> None:
    target = path.resolve()
    for folder in target.parents[:2]:
        if _PROJECT_FILES.fullmatch(target.relative_to(folder).as_posix()) and (folder / _DATABASE).exists():
            raise InputError("This is one of a project's own files.", "Choose another file.", str(path))
    if path.is_file() and any(source.exists() and path.samefile(source) for source in paths_in(inputs)):
        raise InputError("This is the command's input, and the output does not hold all of it.", _OTHER_FILE, str(path))


def _check_replaceable(path: Path, new_content: str, master: MasterFile | None) -> None:
    old_content = _digest(path)
    if old_content in ("", new_content):
        return
    if master and not master.is_kept:
        cause = "This is the project's master tree, and the export does not hold all of it."
        remedy = f"Export it in its own format, without --additions or --no-text. {_OTHER_FILE}"
        raise InputError(cause, remedy, str(path))
    if not master and not _receipt(old_content).exists():
        cause = "This file has changed since ontograft last read or wrote it, or is not one that ontograft wrote."
        remedy = f"{_OTHER_FILE} If it is a newer master tree, first run `ontograft add DIR --ontology {path.name}`."
        raise InputError(cause, remedy, str(path))


def _digest(path: Path) -> str:
    """Empty where there is nothing to lose."""
    if not path.is_file() or not path.stat().st_size:
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _receipt(*facts: object) -> Path:
    """An empty file whose existence says that ontograft wrote an output. Its name gives none of the facts away."""
    name = hashlib.sha256(b"\0".join(os.fsencode(str(fact)) for fact in facts)).hexdigest()[:32]
    return resource_folder() / "written" / name


def _keep(*receipts: Path) -> None:
    # Without a receipt the output is still right. Replacing it later takes --force.
    with suppress(OSError):
        for receipt in receipts:
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
