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

    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(records))


def print_lines(lines: Iterable["Text"]) -> None:
    """Print lines as they are, however narrow the terminal."""
    from rich.console import Console

    console = Console()
    for line in lines:
        console.print(line, soft_wrap=True)


def print_block(block: "RenderableType") -> None:
    from rich.console import Console

    Console(width=None if sys.stdout.isatty() else 200).print(block)
