"""The command that gives a project more input."""

from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_lines


@options.bundled(
    models=options.MODELS,
    reading=options.MENTION_FILES | options.TREE_FILES | options.DATES | options.CODES,
    entry=options.LOG_ENTRY,
)
def add(
    folder: options.ProjectFolder,
    pile: Annotated[list[Path] | None, typer.Argument(metavar="[PILE]...", help="Mentions, or raw text.")] = None,
    ontology: Annotated[Path | None, typer.Option(metavar="FILE", help="A newer version of the tree.")] = None,
    labelled: Annotated[Path | None, typer.Option(metavar="FILE", help="More labelled mentions.")] = None,
    *,
    models: options.Keywords,
    reading: options.Keywords,
    entry: options.Keywords,
) -> None:
    """Take in more text, more labels or a newer tree, and keep every decision."""
    from ontograft.report import changes, questions, terminal

    project = ontograft.load(folder, **models)
    done = project.add(pile or None, ontology=ontology, labelled=labelled, **entry, **reading)
    print_lines(changes.addition(done, project.ontology, project.run.recipe.unit))
    if done.mentions or done.proposals:
        print_lines(terminal.news(project.overview()))
    if done.conflicts:
        print("Conflicts with the master tree, for you to decide:")
        print_lines(questions.listed(project.queue(done.conflicts), project.excerpts, str(folder), ""))
