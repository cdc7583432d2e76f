"""The command that scores a project."""

import json
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options


@options.bundled(models=options.MODELS, reading=options.MENTION_FILES)
def evaluate(
    folder: options.ProjectFolder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Mentions.")],
    gold: Annotated[Path | None, typer.Option(metavar="FILE", help="A benchmark's gold.json.")] = None,
    bertscore: options.BertScore = False,
    bertscore_model: options.BertScoreModel = options.BERTSCORE_MODEL,
    *,
    models: options.Keywords,
    reading: options.Keywords,
) -> None:
    """Score a project on labelled mentions, whose types may lie outside the tree."""
    project = ontograft.load(folder, **models)
    scores = project.evaluate(file, gold, bertscore=bertscore_model if bertscore else None, **reading)
    print(json.dumps(scores, indent=2))
