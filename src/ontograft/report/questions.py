"""The queue and the audit for a terminal, each answer as the command that gives it."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import fields, replace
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
    if isinstance(action, actions.Retype) and action.alike:
        action = replace(action, mentions=action.mentions[:1])
    values: list[str] = []
    options: list[str] = []
    for field in fields(action):
        value, option = getattr(action, field.name), f"--{field.name.replace('_', '-')}"
        items = value if isinstance(value, tuple) else ["none" if value is None else value]
        if field.required:
            values += items
        elif value != field.default:
            options += [option if item is True else f"{option}={item}" for item in items]
    end_of_options = ["--"] * any(value.startswith("-") for value in values)
    return [type(action).__name__.lower(), *options, *end_of_options, *values]
