"""The command that removes documents."""

from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_lines


def forget(
    folder: options.ProjectFolder,
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="Documents' names, or mentions' ids.")],
    encoder: options.Encoder = None,
    note: options.Note = "",
    who: options.Who = None,
) -> None:
    """Remove documents from a project and from every cache, for good."""
    from ontograft.report import changes

    print_lines(changes.removal(ontograft.load(folder, encoder=encoder).forget(documents, note, who)))


COMMANDS = (forget,)
