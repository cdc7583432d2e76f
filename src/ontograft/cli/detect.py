"""The command that finds triggers."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from msgspec import json

from ontograft.cli import options


@options.bundled(reading=options.MENTION_FILES | options.LANGUAGE)
def detect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Raw text: a file or a folder.")],
    labelled: Annotated[Path | None, typer.Option(metavar="FILE", help="Mentions from the same field.")] = None,
    scheduler: options.Scheduler = None,
    *,
    reading: options.Keywords,
) -> None:
    """Find the triggers in raw English text: one mention a JSON line."""
    from ontograft.api import detect_lazily

    mentions = detect_lazily(file, labelled=labelled, scheduler=scheduler, **reading)
    sys.stdout.buffer.writelines(json.encode(mention) + b"\n" for mention in mentions)
