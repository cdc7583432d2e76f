"""The command that spot-checks a type."""

import sys
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.options import TypeName
from ontograft.cli.output import print_lines
from ontograft.errors import InputError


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
