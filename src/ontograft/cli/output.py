"""Results, on standard output."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text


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
