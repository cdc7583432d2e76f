"""Write docs/reference.md from the command line's help, the API's docstrings and the default recipes."""

import ast
import inspect
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from typer.main import get_command

import ontograft
from ontograft.cli import app
from ontograft.stages.recipes import DEFAULT_RECIPES, configure

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

[Commands](#commands), [their shared options](#shared-options), [settings](#settings) and [Python](#python).
`make docs` writes this page from the code."""


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def commands(group, prefix: str = "") -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each command's synopsis, its help, and its options with theirs."""
    for name, command in group.commands.items():
        arguments = [p.metavar for p in command.params if is_argument(p)]
        synopsis = " ".join([prefix + name, *arguments])
        if hasattr(command, "commands"):
            yield from commands(command, synopsis + " ")
        else:
            records = (p.get_help_record(command.context_class(command)) for p in command.params if not is_argument(p))
            yield synopsis, command.help, [(f"`{option}`", text) for option, text in filter(None, records)]


def is_argument(parameter) -> bool:
    return parameter.param_type_name == "argument"


def command_sections() -> Iterator[str]:
    listed = list(commands(get_command(app)))
    uses = Counter(option for _, _, options in listed for option in options)
    # An option with several meanings is shared in the commonest one.
    shared = set({option[0]: option for option, count in reversed(uses.most_common()) if count > 1}.values())

    def shared_names(options: list[tuple[str, str]]) -> str:
        return " ".join(f"`{option[0].strip('`').split()[0]}`" for option in options if option in shared)

    yield "## Commands"
    edits = [command for command in listed if command[0].startswith("edit ")]
    for synopsis, text, options in (command for command in listed if command not in edits):
        yield f"### `{synopsis}`\n\n{text}"
        if specific := [option for option in options if option not in shared]:
            yield table(("Option", "Meaning"), specific)
        if names := shared_names(options):
            yield f"[Shared options](#shared-options): {names}"
    common = [option for option in edits[0][2] if all(option in options for _, _, options in edits)]
    yield f"### `edit DIR ACTION`\n\nEach action takes these [shared options](#shared-options): {shared_names(common)}"
    yield table(
        ("Action", "Does", "Options"),
        (
            (f"`{synopsis.split(' ', 2)[2]}`", text, " ".join(": ".join(o) for o in options if o not in common))
            for synopsis, text, options in edits
        ),
    )
    yield "## Shared options"
    yield table(("Option", "Meaning"), sorted(shared))


def settings_sections() -> Iterator[str]:
    yield "## Settings\n\nThe default recipes, for `--set STAGE.SETTING=VALUE`. `ontograft methods` lists all others."
    for name in DEFAULT_RECIPES.values():
        yield table(
            (f"Stage of `{name}`", "Method", "Settings"),
            (
                (stage, f"`{step.method}`", ", ".join(f"`{key}={value}`" for key, value in step.settings.items()))
                for stage, step in configure(name, {}).steps.items()
            ),
        )


def definition(name: str, member) -> str:
    """A function or property as a list item: its signature without the arguments' types, and its docstring."""
    function = member.fget if isinstance(member, property) else member
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    node.args.args = [argument for argument in node.args.args if argument.arg != "self"]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    returns = ast.unparse(node.returns).strip("'")
    call = f"{name}: " if isinstance(member, property) else f"{name}({ast.unparse(node.args)}) -> "
    return f"- `{call}{returns}` {docstring(function)}".rstrip()


def docstring(documented) -> str:
    return " ".join((documented.__doc__ or "").split())


def python_sections() -> Iterator[str]:
    public = {name: getattr(ontograft, name) for name in ontograft.__all__}
    yield "## Python\n\n### Functions"
    yield "\n".join(definition(name, member) for name, member in public.items() if inspect.isfunction(member))
    classes = {name: member for name, member in public.items() if inspect.isclass(member)}
    for name in ("Project", "Ontology"):
        inherited = [base for base in classes[name].__mro__ if base.__module__.startswith("ontograft")]
        members = {key: member for base in reversed(inherited) for key, member in vars(base).items() if key[0] != "_"}
        yield f"### `{name}`\n\n{docstring(classes.pop(name))}"
        yield "\n".join(
            definition(key, member)
            for key, member in sorted(members.items())
            if inspect.isfunction(member) or isinstance(member, property)
        )
    yield "### Data and errors"
    yield "\n".join(
        f"- `{name}({', '.join(class_.__struct_fields__)})` {docstring(class_)}"
        if issubclass(class_, msgspec.Struct)
        else f"- `{name}` {docstring(class_)}"
        for name, class_ in classes.items()
    )


def page() -> str:
    return "\n\n".join([INTRODUCTION, *command_sections(), *settings_sections(), *python_sections()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
