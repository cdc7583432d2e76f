"""The commands that write files for other tools."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.formats import MENTION_WRITERS, TREE_WRITERS

_FORMATS = f"For a tree: {', '.join(TREE_WRITERS)}. For mentions: {', '.join(MENTION_WRITERS)}."
_Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")]


def export(
    folder: options.ProjectFolder,
    format: Annotated[str, typer.Option(metavar="F", help=f"{_FORMATS} For a report: html.")],
    out: _Out = None,
    accepted: Annotated[bool, typer.Option("--accepted", help="Leave out proposals not yet accepted.")] = False,
    additions: Annotated[bool, typer.Option("--additions", help="Write the new types alone.")] = False,
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave all of your sentences out.")] = False,
) -> None:
    """Write the ontology, the typed mentions, or a report."""
    project = ontograft.load(folder)
    project.export(format, out or sys.stdout.buffer, accepted=accepted, additions=additions, text=not no_text)


def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A tree or mentions: a file, a folder, or - for input.")],
    to: Annotated[str, typer.Option(metavar="F", help=_FORMATS)],
    out: _Out = None,
    format: options.MentionFormat = None,
    ontology_format: options.OntologyFormat = None,
    root: options.Root = None,
    column: options.Columns = None,
    language: options.Language = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Write a file in another format.

    --to json and --to jsonl show exactly what was read.
    """
    from ontograft.formats.convert import convert

    convert(
        file,
        to,
        out or sys.stdout.buffer,
        format=format or ontology_format,
        root=root,
        columns=options.pairs("--column", column),
        language=language,
        skip_bad=skip_bad,
    )


def build_benchmark(
    protocol: Annotated[str, typer.Argument(metavar="PROTOCOL", help="ace, ere, maven, or a JSON file of your own.")],
    train: Annotated[list[Path], typer.Option(metavar="PATH", help="Training files or folders. May be repeated.")],
    test: Annotated[list[Path], typer.Option(metavar="PATH", help="Test files or folders. May be repeated.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The benchmark folder to make.")],
    skip_bad: options.SkipBad = False,
) -> None:
    """Make a benchmark folder from ACE, ERE or MAVEN."""
    from ontograft.formats.benchmark import build_benchmark

    for name, count in build_benchmark(protocol, train, test, out, skip_bad=skip_bad).items():
        print(f"{name}.jsonl: {count:,} mentions")


COMMANDS = (export, convert, build_benchmark)
