"""The command that finds triggers."""

from pathlib import Path
from typing import Annotated

import typer

from ontograft.cli import options
from ontograft.cli.options import Keywords
from ontograft.cli.output import print_records


@options.bundled(reading=options.MENTION_FILES | options.LANGUAGE)
def detect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Raw text: a file or a folder.")],
    labelled: Annotated[Path | None, typer.Option(metavar="FILE", help="Mentions from the same field.")] = None,
    scheduler: options.Scheduler = None,
    *,
    reading: Keywords,
) -> None:
    """Find the triggers in raw English text: one mention a JSON line."""
    from ontograft.api import detect_lazily

    print_records(detect_lazily(file, labelled=labelled, scheduler=scheduler, **reading))


COMMANDS = (detect,)
