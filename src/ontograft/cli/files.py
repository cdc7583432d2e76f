"""The commands that write files for other tools."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options


def export(
    folder: options.ProjectFolder,
    format: Annotated[str, typer.Option(metavar="F", help="json or tsv for the tree, jsonl for the typed mentions.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    accepted: Annotated[bool, typer.Option("--accepted", help="Leave out proposals not yet accepted.")] = False,
    additions: Annotated[bool, typer.Option("--additions", help="Write the new types alone.")] = False,
) -> None:
    """Write the ontology or the typed mentions."""
    ontograft.load(folder).export(format, out or sys.stdout.buffer, accepted=accepted, additions=additions)


COMMANDS = (export,)
