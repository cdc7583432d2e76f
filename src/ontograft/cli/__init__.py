"""The command line: parse, call the API, render. Commands import what they need when they run."""

import io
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
    check,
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
from ontograft.cli.options import Command
from ontograft.errors import OntograftError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
COMMANDS: tuple[Command, ...] = (
    expand.demo,
    expand.expand,
    show.show,
    show.audit,
    show.history,
    show.methods,
    review.review,
    check.check,
    add.add,
    forget.forget,
    diff.diff,
    detect.detect,
    assign.assign,
    serve.serve,
    evaluate.evaluate,
    export.export,
    convert.convert,
    convert.build_benchmark,
    bench.bench,
    cache.cache,
)
for command in COMMANDS:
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
    # Results are UTF-8 also where a pipe would get the system's code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="ontograft")
    except (OntograftError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_code", 1))
    finally:
        log.handlers = []
