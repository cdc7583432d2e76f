"""The command that writes a project's files for other tools."""

import sys
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.formats import MENTION_WRITERS, TREE_WRITERS

FORMATS = f"For a tree: {', '.join(TREE_WRITERS)}. For mentions: {', '.join(MENTION_WRITERS)}."
_REPORTS = "For people: html, or codebook, which is Markdown unless --out ends in .docx, or codebook-docx."


def export(
    folder: options.ProjectFolder,
    format: Annotated[str, typer.Option(metavar="F", help=f"{FORMATS} {_REPORTS}")],
    out: options.OutFile = None,
    accepted: Annotated[bool, typer.Option("--accepted", help="Leave out proposals not yet accepted.")] = False,
    additions: Annotated[bool, typer.Option("--additions", help="Write the new types alone.")] = False,
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave all of your sentences out.")] = False,
    force: options.ReplaceFile = False,
) -> None:
    """Write the ontology, the typed mentions, a report or a codebook."""
    project = ontograft.load(folder)
    target = out or sys.stdout.buffer
    project.export(format, target, accepted=accepted, additions=additions, text=not no_text, force=force)
