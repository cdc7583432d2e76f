"""An input file, whether it is plain, gzipped or piped."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from ontograft._util.files import PathLike
from ontograft.errors import InputError
from ontograft.formats import limits

STANDARD_INPUT = "-"
_HEAD = 1 << 16


class File:
    """Seekable bytes, with the name to use in messages."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self.path = path
        self.name = "standard input" if str(path) == STANDARD_INPUT else str(path)
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.size = stream.seek(0, io.SEEK_END)
        self._stream = stream

    def rewound(self) -> IO[bytes]:
        self._stream.seek(0)
        return self._stream

    @cached_property
    def head(self) -> str:
        """The opening, by which a format is recognised."""
        return self.rewound().read(_HEAD).decode("utf-8-sig", "replace")

    @property
    def is_zip(self) -> bool:
        return self.head.startswith("PK\x03\x04")

    def content(self, limit: int = limits.TREE_FILE) -> bytes:
        self.check_size(limit)
        return self.rewound().read()

    def text(self, limit: int = limits.TREE_FILE) -> str:
        self.check_size(limit)
        return "".join(self.pieces(limits.MEGABYTE))

    def check_size(self, limit: int) -> None:
        if self.size > limit:
            raise limits.too_large("The file", limit, self.name)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, each with its line end as written."""
        for number, line in enumerate(self.pieces(limits.RECORD + 1), 1):
            if len(line) > limits.RECORD:
                raise limits.too_large("The line", limits.RECORD, f"{self.name}:{number}")
            yield number, line

    def pieces(self, longest: int) -> Iterator[str]:
        """The text line by line, with a line cut where it is longer than `longest`."""
        reader = io.TextIOWrapper(self.rewound(), "utf-8-sig", newline="")
        line = 1
        try:
            while piece := reader.readline(longest):
                yield piece
                line += piece[-1] in "\r\n"
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            remedy = "Save it with the encoding UTF-8; spreadsheets call that CSV UTF-8."
            raise InputError("The file is not UTF-8 text.", remedy, f"{self.name}:{line}") from None
        finally:
            if not reader.closed:
                reader.detach()


@contextmanager
def opened(location: PathLike | File) -> Iterator[File]:
    if isinstance(location, File):
        yield location
        return
    path = Path(location)
    with ExitStack() as stack:
        try:
            piped = str(path) == STANDARD_INPUT
            stream: IO[bytes] = sys.stdin.buffer if piped else stack.enter_context(path.open("rb"))
            if piped or not stream.seekable():
                shutil.copyfileobj(stream, stream := stack.enter_context(tempfile.TemporaryFile()))
            file = File(path, stream)
            if file.rewound().read(2) == b"\x1f\x8b":
                file = _unpack(file, stack.enter_context(tempfile.TemporaryFile()))
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.", "Check the path.", str(path)) from None
        yield file


def _unpack(packed: File, spool: IO[bytes]) -> File:
    try:
        with gzip.open(packed.rewound()) as archive:
            while block := archive.read(limits.MEGABYTE):
                spool.write(block)
                limits.check_growth(packed.size, spool.tell(), packed.name)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short.", "Copy or make it again.", packed.name) from None
    return File(packed.path, spool)
