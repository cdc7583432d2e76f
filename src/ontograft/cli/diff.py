"""The command that compares two releases."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.formats import DIFF_FORMATS, check_format
from ontograft.formats.destination import destination

_FORMATS = "text for people, kgcl for tools, or ids: a table from old ids to new, for relabelling data."


@options.bundled(reading=options.TREE_FILES | options.LANGUAGE)
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A project folder or an ontology file.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="A project folder or an ontology file.")],
    format: Annotated[str, typer.Option(metavar="F", help=_FORMATS)] = "text",
    out: options.OutFile = None,
    accepted: Annotated[bool, typer.Option("--accepted", help="Leave out proposals not yet accepted.")] = False,
    force: options.ReplaceFile = False,
    *,
    reading: options.Keywords,
) -> None:
    """Show what changed between two projects or ontology files."""
    format = check_format(format, DIFF_FORMATS)
    with destination(out or sys.stdout.buffer, force=force, inputs=[old, new]) as stream:
        ontograft.diff(old, new, accepted=accepted, **reading).write(format, stream)
