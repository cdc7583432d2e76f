"""The command that compares two releases."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.formats import DIFF_FORMATS, check_format

_FORMATS = "text for people, kgcl for tools, or ids: a table from old ids to new, for relabelling data."


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A project folder or an ontology file.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="A project folder or an ontology file.")],
    format: Annotated[str, typer.Option(metavar="F", help=_FORMATS)] = "text",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    accepted: Annotated[bool, typer.Option("--accepted", help="Leave out proposals not yet accepted.")] = False,
    ontology_format: options.OntologyFormat = None,
    root: options.Root = None,
    column: options.Columns = None,
    language: options.Language = None,
) -> None:
    """Show what changed between two projects or ontology files."""
    format = check_format(format, DIFF_FORMATS)
    columns = options.pairs("--column", column)
    changes = ontograft.diff(
        old, new, accepted=accepted, ontology_format=ontology_format, root=root, columns=columns, language=language
    )
    changes.write(format, out or sys.stdout.buffer)


COMMANDS = (diff,)
