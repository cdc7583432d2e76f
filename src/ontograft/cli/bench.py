"""The command that reproduces the papers' tables."""

from pathlib import Path
from typing import Annotated

import typer

from ontograft.cli import options

METHOD = "A recipe, with any changes as in halton+place=type-similarity; or `papers` or `ablations` for all of those."


@options.bundled(models=options.MODEL_CHOICES)
def bench(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A benchmark folder.")],
    method: Annotated[list[str], typer.Option(metavar="NAME", help=METHOD)],
    more: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Further methods.")] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Take the mean over this many seeds.")] = 1,
    settings: options.Settings = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep runs and plots here, not in the cache.")] = None,
    plots: Annotated[bool, typer.Option(help="Draw t-SNE plots.")] = True,
    bertscore: options.BertScore = False,
    bertscore_model: options.BertScoreModel = options.BERTSCORE_MODEL,
    *,
    models: options.Keywords,
) -> None:
    """Print the papers' tables for a benchmark folder."""
    from ontograft.bench import bench as run

    methods, changes = [*method, *(more or [])], options.pairs("--set", settings)
    scorer = bertscore_model if bertscore else None
    print(run(folder, methods, seeds=seeds, settings=changes, out=out, bertscore=scorer, draw=plots, **models))
