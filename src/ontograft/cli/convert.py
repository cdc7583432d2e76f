"""The commands that turn files into other files."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.export import FORMATS


@options.bundled(reading=options.MENTION_FILES | options.TREE_FILES | options.LANGUAGE)
def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A tree or mentions: a file, a folder, or - for input.")],
    to: Annotated[str, typer.Option(metavar="F", help=FORMATS)],
    out: options.OutFile = None,
    force: options.ReplaceFile = False,
    *,
    reading: options.Keywords,
) -> None:
    """Write a file in another format.

    --to json and --to jsonl show exactly what was read.
    """
    tree_format = reading.pop("ontology_format")
    reading["format"] = reading["format"] or tree_format
    ontograft.convert(file, to, out or sys.stdout.buffer, force=force, **reading)


def build_benchmark(
    protocol: Annotated[str, typer.Argument(metavar="PROTOCOL", help="ace, ere, maven, or a JSON file of your own.")],
    train: Annotated[list[Path], typer.Option(metavar="PATH", help="Training files or folders. May be repeated.")],
    test: Annotated[list[Path], typer.Option(metavar="PATH", help="Test files or folders. May be repeated.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The benchmark folder to make.")],
    skip_bad: options.SkipBad = False,
) -> None:
    """Make a benchmark folder from ACE, ERE or MAVEN."""
    for name, count in ontograft.build_benchmark(protocol, train, test, out, skip_bad=skip_bad).items():
        print(f"{name}.jsonl: {count:,} mentions")
