"""The queue and the audit for a terminal, each answer as the command that gives it."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import astuple
from rich.text import Text

from ontograft import actions
from ontograft.report.terminal import excerpt, plain
from ontograft.views import Excerpt, Question

EXAMPLES = 2


def listed(
    questions: Sequence[Question], excerpts: Callable[[Iterable[str]], list[Excerpt]], folder: str, if_none: str
) -> Iterator[Text]:
    if not questions:
        yield Text(if_none)
    for number, question in enumerate(questions, 1):
        yield Text.assemble(f"{number}. ", plain(question.title, "bold"), " ", plain(question.reason))
        for mention in excerpts(question.mentions[:: 1 + len(question.mentions) // (EXAMPLES + 1)][:EXAMPLES]):
            yield Text.assemble("     ", excerpt(mention))
        for answer in question.answers:
            command = shlex.join(["ontograft", "edit", folder, *arguments(answer.action)])
            yield Text.assemble(plain(f"   {answer.label}: ", "cyan"), plain(command, "dim"))


def arguments(action: actions.Action) -> list[str]:
    """What follows `ontograft edit DIR`, for the actions that questions offer."""
    options: list[str] = []
    match action:
        case actions.Retype(mentions, id, alike):
            values, options = [*mentions[: 1 if alike else None], id or "none"], ["--alike"] * alike
        case actions.Retire(id, replaced_by):
            values, options = [id], [f"--replaced-by={replaced_by}"] * (replaced_by is not None)
        case actions.Move(id, parent, swap):
            values, options = [id, parent], ["--swap"] * swap
        case actions.Create(name, parent, _, take):
            values, options = [name, parent], [f"--take={take}"] * (take is not None)
        case actions.Split(id):
            values = [id]
        case _:
            values = list(astuple(action))
    end_of_options = ["--"] * any(value.startswith("-") for value in values)
    return [type(action).__name__.lower(), *options, *end_of_options, *values]
