"""The command that removes documents."""

from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_lines


def forget(
    folder: options.ProjectFolder,
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="Documents' names, or ids.")],
    dry_run: options.DryRun = False,
    encoder: options.Encoder = None,
    note: options.Note = "",
    who: options.Who = None,
) -> None:
    """Remove documents from a project and from every cache, for good."""
    from ontograft.report import changes

    project = ontograft.load(folder, encoder=encoder)
    print_lines(changes.removal(project.forget(documents, note, who, dry_run), project.run.recipe.unit, dry_run))
