"""The command line: parse, call the API, render. Commands import what they need when they run."""

import logging
import sys
from typing import Annotated

import typer

from ontograft._util.progress import log
from ontograft.cli import (
    add,
    assign,
    bench,
    cache,
    convert,
    detect,
    diff,
    edit,
    evaluate,
    expand,
    export,
    forget,
    review,
    serve,
    show,
)
from ontograft.errors import OntograftError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    expand,
    show,
    review,
    edit,
    add,
    forget,
    diff,
    detect,
    assign,
    serve,
    evaluate,
    export,
    convert,
    bench,
    cache,
):
    for command in module.COMMANDS:
        app.command()(command)
app.add_typer(edit.edit)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ontograft {version('ontograft')}")
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Grow an event ontology from text. Try `ontograft demo`."""


def main(arguments: list[str] | None = None) -> None:
    from ontograft.cli.output import use_utf8

    use_utf8()
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="ontograft")
    except OntograftError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    finally:
        log.handlers = []
