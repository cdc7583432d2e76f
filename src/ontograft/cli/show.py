"""The commands that show what there is."""

from typing import Annotated

import typer

import ontograft
from ontograft._util.progress import log
from ontograft.cli import options
from ontograft.cli.output import print_block, print_lines

_PAGE = 10_000


def show(
    folder: options.ProjectFolder,
    type_: Annotated[str | None, typer.Argument(metavar="[TYPE]", help="A type's id or name.")] = None,
    leftovers: Annotated[bool, typer.Option("--leftovers", help="List the mentions that have no type.")] = False,
    new: Annotated[bool, typer.Option("--new", help="List what has come since the last review.")] = False,
    queue: Annotated[bool, typer.Option("--queue", help="List what to decide, the most useful first.")] = False,
    whole: Annotated[bool, typer.Option("--all", help="Print all of a large tree.")] = False,
) -> None:
    """Print the tree, or one type with its evidence."""
    from ontograft.report import questions, terminal

    project = ontograft.load(folder)
    overview = project.overview()
    if leftovers:
        for offset in range(0, overview.leftovers, _PAGE):
            print_lines(terminal.leftovers(overview, project.leftover_page(offset, _PAGE)))
    elif queue:
        print_lines(questions.listed(project.queue(), project.excerpts, str(folder), "Nothing awaits a decision."))
    elif new:
        print_lines(terminal.news(overview))
    elif type_ is not None:
        print_block(terminal.evidence(overview, project.evidence(type_)))
    else:
        print_lines(terminal.tree(overview, whole))
        for note in overview.notes:
            log.info("%s", terminal.plain(note).plain)


def audit(folder: options.ProjectFolder) -> None:
    """Point out what looks wrong in the given tree and its labels."""
    from ontograft.report import questions

    project = ontograft.load(folder)
    print_lines(questions.listed(project.audit(), project.excerpts, str(folder), "Nothing looks wrong."))


def history(folder: options.ProjectFolder) -> None:
    """Print the log of decisions and additions, the oldest first."""
    from ontograft.report import changes

    print_lines(changes.history(reversed(ontograft.load(folder).history())))


def methods() -> None:
    """List the recipes and each stage's methods."""
    from ontograft.stages.recipes import read_recipe, recipe_names
    from ontograft.stages.registry import STAGES, summaries

    sections = {"Recipes (--method NAME)": {name: read_recipe(name).summary for name in recipe_names()}}
    sections |= {f"Stage {stage} (--set {stage}=NAME)": summaries(stage) for stage in STAGES}
    width = max(len(name) for section in sections.values() for name in section)
    for title, section in sections.items():
        print(title, *(f"  {name:{width}}  {summary}" for name, summary in section.items()), "", sep="\n")
