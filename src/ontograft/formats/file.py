"""An input file, whether it is plain, gzipped or piped."""

import gzip
import io
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from ontograft._util.files import PathLike
from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.reading import Context

STANDARD_INPUT = "-"
_HEAD = 1 << 16
_ENCODING_SAMPLE = 4 * limits.MEGABYTE


class File:
    """Seekable bytes, with the name to use in messages."""

    def __init__(self, path: Path, stream: IO[bytes], context: Context | None = None) -> None:
        self.path = path
        self.name = "standard input" if str(path) == STANDARD_INPUT else str(path)
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.size = stream.seek(0, io.SEEK_END)
        self._stream = stream
        self._context = context
        self.signature = self.rewound().read(16)

    def rewound(self) -> IO[bytes]:
        self._stream.seek(0)
        return self._stream

    @cached_property
    def encoding(self) -> str:
        if self._context and self._context.reading.encoding:
            return self._context.reading.encoding
        import chardet

        encoding = chardet.detect(
            self.rewound().read(_ENCODING_SAMPLE),
            max_bytes=_ENCODING_SAMPLE,
            # Among all of its encodings, it takes some plain text for EBCDIC.
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=False,
        )["encoding"]
        return "utf-8" if encoding in (None, "ascii") else str(encoding)

    @cached_property
    def head(self) -> str:
        """The opening, by which a format is recognised."""
        encoding = "latin-1" if self.is_zip else self.encoding
        return self.rewound().read(_HEAD).decode(encoding, "replace").removeprefix("\ufeff")

    @property
    def is_zip(self) -> bool:
        return self.signature.startswith(b"PK\x03\x04")

    def zip_sizes(self) -> dict[str, int]:
        """The unpacked size of each part of an archive. A damaged one has none."""
        try:
            with zipfile.ZipFile(self.rewound()) as archive:
                return {part.filename: part.file_size for part in archive.infolist()}
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return {}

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
        encoding = self.encoding
        if self._context and not encoding.lower().startswith("utf-8") and not self._context.reading.encoding:
            self._context.note(f"A file was read as {encoding}. --encoding names another.", self.name)
            # A file is read several times, and is named once.
            self._context = None
        reader = io.TextIOWrapper(self.rewound(), encoding, newline="")
        line = 1
        try:
            piece = reader.readline(longest).removeprefix("\ufeff")
            while piece:
                yield piece
                line += piece[-1] in "\r\n"
                piece = reader.readline(longest)
        except UnicodeError as error:
            line += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
            remedy = "Name its encoding, as in --encoding cp1252, or save it as UTF-8."
            raise InputError(f"The file is not {encoding} text.", remedy, f"{self.name}:{line}") from None
        finally:
            if not reader.closed:
                reader.detach()


def with_line_feeds(text: str) -> str:
    """For a library that takes LF and CRLF as the end of a line, and not CR alone. No character moves."""
    return re.sub(r"\r(?!\n)", "\n", text)


@contextmanager
def opened(location: PathLike | File, context: Context | None = None) -> Iterator[File]:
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
            file = File(path, stream, context)
            if file.signature.startswith(b"\x1f\x8b"):
                file = File(path, _unpacked(file, stack.enter_context(tempfile.TemporaryFile())), context)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.", "Check the path.", str(path)) from None
        yield file


def _unpacked(packed: File, spool: IO[bytes]) -> IO[bytes]:
    try:
        with gzip.open(packed.rewound()) as archive:
            while block := archive.read(limits.MEGABYTE):
                spool.write(block)
                limits.check_growth(packed.size, spool.tell(), packed.name)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short.", "Copy or make it again.", packed.name) from None
    return spool
