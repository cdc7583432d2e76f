"""The commands that make decisions."""

import shlex
import sys
from collections.abc import Callable
from functools import partial
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ontograft
from ontograft import actions
from ontograft.cli import options
from ontograft.cli.options import TypeName
from ontograft.cli.output import print_lines
from ontograft.errors import InputError

if TYPE_CHECKING:
    from ontograft.project import Project

edit = typer.Typer(name="edit", no_args_is_help=True, subcommand_metavar="ACTION ...", rich_markup_mode=None)

_NO_TYPE = "none"
_Parent = Annotated[str, typer.Argument(metavar="PARENT", help="A type's id or name.")]
_Name = Annotated[str, typer.Argument(metavar="NAME")]


@edit.callback()
def _choose(context: typer.Context, folder: options.ProjectFolder) -> None:
    """Make a decision, such as: ontograft edit DIR accept ID."""
    context.obj = folder


def _action(make: Callable[..., actions.Action]) -> None:
    """Make a subcommand of a function that builds an action, and give it the options that all share."""

    def command(context: typer.Context, shared: options.Keywords, **arguments: Any) -> None:
        project = ontograft.load(context.obj, encoder=shared.pop("encoder"))
        action = make(**arguments)
        if isinstance(action, actions.Retype) and (action.id or "").lower() == _NO_TYPE:
            action = action if project.ontology.named(_NO_TYPE) else actions.Retype(action.mentions, None, action.alike)
        _decide(project, context.obj, partial(project.edit, action, **shared), shared["who"])
        if shared["dry_run"]:
            print("Nothing was saved.", file=sys.stderr)

    parameters = [options.keyword("context", typer.Context), *signature(make).parameters.values()]
    shared = options.LOG_ENTRY | {"dry_run": (options.DryRun, False), "encoder": (options.Encoder, None)}
    edit.command()(options.bundled(shared=shared)(options.with_signature(command, make, parameters)))


def _decide(project: "Project", folder: Path, act: Callable[[], Any], who: str | None) -> None:
    from ontograft.report import changes

    outcome, ontology = act(), project.ontology

    def name(id: str | None) -> str:
        return "no type" if id is None else ontology[id].name if id in ontology else id

    follow = shlex.join(["ontograft", "edit", str(folder), "follow", *([f"--who={who}"] if who else [])])
    print_lines(changes.outcome(outcome, name, follow, project.run.recipe.unit))


@_action
def accept(id: TypeName) -> actions.Action:
    """Take a proposal into the ontology, or bring a rejected or retired type back."""
    return actions.Accept(id)


@_action
def reject(id: TypeName) -> actions.Action:
    """Drop a proposal. It is not proposed again."""
    return actions.Reject(id)


@_action
def defer(id: TypeName) -> actions.Action:
    """Send a proposal to the end of the queue."""
    return actions.Defer(id)


@_action
def rename(id: TypeName, name: _Name) -> actions.Action:
    """Give a type another name. Its id stays."""
    return actions.Rename(id, name)


@_action
def define(id: TypeName, text: Annotated[str, typer.Argument(metavar="TEXT")]) -> actions.Action:
    """Give a type a definition."""
    return actions.Define(id, text)


@_action
def move(
    id: TypeName,
    parent: _Parent,
    swap: Annotated[bool, typer.Option("--swap", help="If PARENT lies below the type, lift its branch first.")] = False,
) -> actions.Action:
    """Put a type, with all below it, under another."""
    return actions.Move(id, parent, swap)


@_action
def merge(id: TypeName, into: Annotated[str, typer.Argument(metavar="INTO")]) -> actions.Action:
    """Give a type's mentions and children to another."""
    return actions.Merge(id, into)


@_action
def split(
    id: TypeName,
    by: Annotated[actions.SplitBy, typer.Option(help="What tells the parts apart.")] = "sense",
    part: Annotated[list[str] | None, typer.Option(metavar="WORD", help="A trigger or word to take.")] = None,
    name: Annotated[str | None, typer.Option(help="The new type's name.")] = None,
) -> actions.Action:
    """Make a new proposal of some of a type's mentions."""
    return actions.Split(id, by, tuple(part or ()), name)


@_action
def create(
    name: _Name,
    parent: _Parent,
    like: Annotated[list[str] | None, typer.Option(metavar="MENTION", help="A mention to start from.")] = None,
    take: Annotated[str | None, typer.Option(metavar="ID", help="A type whose mentions it takes.")] = None,
) -> actions.Action:
    """Add a type, and find mentions for it."""
    return actions.Create(name, parent, tuple(like or ()), take)


@_action
def retype(
    mentions: Annotated[list[str], typer.Argument(metavar="MENTION...", help="Mentions' ids.")],
    id: Annotated[str, typer.Argument(metavar="ID", help=f"A type's id or name, or `{_NO_TYPE}`.")],
    alike: Annotated[bool, typer.Option("--alike", help="Also those that use the same word the same way.")] = False,
) -> actions.Action:
    """Give mentions another type."""
    return actions.Retype(tuple(mentions), id, alike)


@_action
def retire(
    id: TypeName,
    replaced_by: Annotated[str | None, typer.Option(metavar="ID", help="The type that takes its mentions.")] = None,
) -> actions.Action:
    """Keep a type's id, but stop using it."""
    return actions.Retire(id, replaced_by)


@_action
def follow() -> actions.Action:
    """Move the mentions that your last decision suggested."""
    return actions.Follow()


@_action
def keep(
    key: Annotated[str, typer.Argument(metavar="KEY", help="As the queue or the audit prints it.")],
) -> actions.Action:
    """Answer a question or a conflict by leaving things as they are."""
    return actions.Keep(key)


@_action
def reviewed() -> actions.Action:
    """End a review, so that nothing counts as new."""
    return actions.Reviewed()


@_action
def undo(
    decision: Annotated[
        int | None, typer.Argument(metavar="[NUMBER]", help="A decision's number in the history.")
    ] = None,
) -> actions.Action:
    """Take back your own last decision or, by its number, anybody's."""
    return actions.Undo(decision)


@_action
def redo() -> actions.Action:
    """Make the decision that you last undid again."""
    return actions.Redo()


def check(
    folder: options.ProjectFolder,
    id: TypeName,
    size: Annotated[int, typer.Option(metavar="N", help="How many mentions to draw.")] = 20,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same seed draws the same mentions.")] = None,
    note: options.Note = "",
    who: options.Who = None,
) -> None:
    """Spot-check a type: answer yes or no for random mentions, and get its precision."""
    from ontograft.report import terminal

    project = ontograft.load(folder)
    drawn, name = project.draw(id, size, seed, who), project.evidence(id).type.name
    answers: dict[str, list[str]] = {"y": [], "n": []}
    for number, mention in enumerate(drawn, 1):
        print(f"{number}/{len(drawn)}  {terminal.excerpt(mention).plain}", file=sys.stderr)
        if (answer := _ask(f"Is this {terminal.plain(name).plain}? [y]es, [n]o, [q]uit: ")) == "q":
            break
        answers[answer].append(mention.id)
    if not any(answers.values()):
        raise InputError("Nothing was judged, so nothing was saved.", "Answer y or n for each.")
    project.check(id, answers["y"], answers["n"], note=note, who=who)
    evidence = project.evidence(id)
    results = [terminal.precision(evidence.precision)] if evidence.precision else []
    results += map(terminal.agreement, evidence.agreements)
    print_lines(terminal.plain(f"{name}: {result}.") for result in results)


def _ask(question: str) -> str:
    while True:
        print(question, end="", file=sys.stderr, flush=True)
        if (answer := (sys.stdin.readline() or "q").strip().lower()) in ("y", "yes", "n", "no", "q", "quit"):
            return answer[0]


COMMANDS = (check,)
