"""Results, on standard output."""

import io
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text


def use_utf8() -> None:
    """Results are UTF-8 also where a pipe would get the system's code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def print_records(records: Iterable[object]) -> None:
    """One JSON line each."""
    import msgspec

    encode = msgspec.json.Encoder().encode
    sys.stdout.buffer.writelines(encode(record) + b"\n" for record in records)


def print_lines(lines: Iterable["Text"]) -> None:
    """Print lines as they are, however narrow the terminal."""
    from rich.console import Console

    console = Console()
    for line in lines:
        console.print(line, soft_wrap=True)


def print_block(block: "RenderableType") -> None:
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        console.print(block)
    # A table pads its lines to one width.
    print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n")
