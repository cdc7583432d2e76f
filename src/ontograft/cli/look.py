"""The commands that show what there is."""

from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_block, print_lines
from ontograft.progress import log


def show(
    folder: options.ProjectFolder,
    type_: Annotated[str | None, typer.Argument(metavar="[TYPE]", help="A type's id or name.")] = None,
    leftovers: Annotated[bool, typer.Option("--leftovers", help="List the mentions that fit no type.")] = False,
    whole: Annotated[bool, typer.Option("--all", help="Print all of a large tree.")] = False,
) -> None:
    """Print the tree, or one type with its evidence."""
    from ontograft.report import terminal

    project = ontograft.load(folder)
    if leftovers:
        print_lines(terminal.leftovers(project.ontology, project.nearest_to_leftovers()))
    elif type_ is not None:
        print_block(terminal.evidence(project.expansion, project.ontology.find(type_)))
    else:
        print_lines(terminal.tree(project.expansion, whole))
        for note in project.notes:
            log.info("%s", note)


def methods() -> None:
    """List the recipes and each stage's methods."""
    from ontograft.recipes import read_recipe, recipe_names
    from ontograft.stages.registry import STAGES, summaries

    sections = {"Recipes (--method NAME)": {name: read_recipe(name).summary for name in recipe_names()}}
    sections |= {f"Stage {stage} (--set {stage}=NAME)": summaries(stage) for stage in STAGES}
    width = max(len(name) for section in sections.values() for name in section)
    for title, section in sections.items():
        print(title, *(f"  {name:{width}}  {summary}" for name, summary in section.items()), "", sep="\n")


COMMANDS = (show, methods)
