"""The command that types unseen text."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options

_FORMATS = "jsonl, or your own rows with their types as csv, tsv, xlsx or parquet. Default: as --out ends, or jsonl."
_PRECISION = "For records: code as many as can be right this often, such as 0.9, and mark the rest for a person."


@options.bundled(models=options.MODELS, reading=options.MENTION_FILES)
def assign(
    folder: options.ProjectFolder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Mentions, records, or raw text: a file or a folder.")],
    table_format: Annotated[str | None, typer.Option("--format", metavar="F", help=_FORMATS)] = None,
    out: options.OutFile = None,
    precision: Annotated[float | None, typer.Option(metavar="SHARE", help=_PRECISION)] = None,
    nearest: Annotated[bool, typer.Option("--nearest", help="Where no type fits, give the nearest.")] = False,
    force: options.ReplaceFile = False,
    *,
    models: options.Keywords,
    reading: options.Keywords,
) -> None:
    """Type unseen mentions, records or raw text, in input order."""
    project = ontograft.load(folder, **models)
    project.assign_to(
        file, out or sys.stdout.buffer, table_format, nearest=nearest, precision=precision, force=force, **reading
    )
