"""The command that makes decisions, with a subcommand for each action."""

import shlex
import sys
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import typer
from typer import Argument, Option

import ontograft
from ontograft import actions
from ontograft.cli import options
from ontograft.cli.options import TypeName
from ontograft.cli.output import print_lines

edit = typer.Typer(name="edit", no_args_is_help=True, subcommand_metavar="ACTION ...", rich_markup_mode=None)

_NO_TYPE = "none"
# How each field of an action is given. An entry for one action comes before that for all.
_FIELDS: dict[str, Any] = {
    "id": TypeName,
    "name": Annotated[str, Argument(metavar="NAME")],
    "text": Annotated[str, Argument(metavar="TEXT")],
    "parent": Annotated[str, Argument(metavar="PARENT", help="A type's id or name.")],
    "into": Annotated[str, Argument(metavar="INTO")],
    "mentions": Annotated[list[str], Argument(metavar="MENTION...", help="Mentions' ids.")],
    "key": Annotated[str, Argument(metavar="KEY", help="As the queue or the audit prints it.")],
    "decision": Annotated[int | None, Argument(metavar="[NUMBER]", help="A decision's number in the history.")],
    "swap": Annotated[bool, Option("--swap", help="If PARENT lies below the type, lift its branch first.")],
    "by": Annotated[actions.SplitBy, Option(help="What tells the parts apart.")],
    "parts": Annotated[list[str], Option("--part", metavar="WORD", help="A trigger or word to take.")],
    "like": Annotated[list[str], Option(metavar="MENTION", help="A mention to start from.")],
    "take": Annotated[str | None, Option(metavar="ID", help="A type whose mentions it takes.")],
    "alike": Annotated[bool, Option("--alike", help="Also those that use the same word the same way.")],
    "replaced_by": Annotated[str | None, Option(metavar="ID", help="The type that takes its mentions.")],
    "split.name": Annotated[str | None, Option(help="The new type's name.")],
    "retype.id": Annotated[str, Argument(metavar="ID", help=f"A type's id or name, or `{_NO_TYPE}`.")],
}
_SHARED = options.LOG_ENTRY | {"dry_run": (options.DryRun, False), "encoder": (options.Encoder, None)}


@edit.callback()
def _choose(context: typer.Context, folder: options.ProjectFolder) -> None:
    """Make a decision, such as: ontograft edit DIR accept ID."""
    context.obj = folder


def _add_command(kind: type[actions.Action]) -> None:
    """A subcommand has the action's name, its fields, and the first line of its docstring."""
    name = kind.__name__.lower()

    def command(context: typer.Context, shared: options.Keywords, **given: Any) -> None:
        _decide(context.obj, msgspec.convert(given, kind), **shared)

    parameters = [options.keyword("context", typer.Context)]
    for field in signature(kind).parameters.values():
        parameters.append(field.replace(annotation=_FIELDS.get(f"{name}.{field.name}") or _FIELDS[field.name]))
    summary = (kind.__doc__ or "").partition("\n")[0]
    edit.command(name, help=summary)(options.bundled(shared=_SHARED)(options.with_parameters(command, parameters)))


def _decide(
    folder: Path, action: actions.Action, note: str, who: str | None, dry_run: bool, encoder: str | None
) -> None:
    from ontograft.report import changes

    project = ontograft.load(folder, encoder=encoder)
    if isinstance(action, actions.Retype) and (action.id or "").lower() == _NO_TYPE:
        action = action if project.ontology.named(_NO_TYPE) else actions.Retype(action.mentions, None, action.alike)
    outcome = project.edit(action, note, who, dry_run=dry_run)
    follow = shlex.join(["ontograft", "edit", str(folder), "follow", *([f"--who={who}"] if who else [])])
    print_lines(changes.outcome(outcome, project.ontology, follow, project.run.recipe.unit))
    if dry_run:
        print("Nothing was saved.", file=sys.stderr)


for action_class in get_args(actions.Action):
    # A spot check has its own command, which asks for the answers.
    if action_class is not actions.Check:
        _add_command(action_class)
