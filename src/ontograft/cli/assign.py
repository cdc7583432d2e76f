"""The command that types unseen text."""

from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.options import Keywords
from ontograft.cli.output import print_records


@options.bundled(models=options.MODELS, reading=options.MENTION_FILES)
def assign(
    folder: options.ProjectFolder,
    file: options.MentionFile,
    nearest: Annotated[bool, typer.Option("--nearest", help="Where no type fits, give the nearest.")] = False,
    *,
    models: Keywords,
    reading: Keywords,
) -> None:
    """Type unseen mentions: one JSON line each, in input order."""
    project = ontograft.load(folder, **models)
    for answers in project.assign_in_shards(file, nearest=nearest, **reading):
        print_records(answers)


COMMANDS = (assign,)
