"""The commands that find, type and score mentions."""

import json
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options
from ontograft.cli.output import print_records


def assign(
    folder: options.ProjectFolder,
    file: options.MentionFile,
    nearest: Annotated[bool, typer.Option("--nearest", help="Where no type fits, give the nearest.")] = False,
    encoder: options.Encoder = None,
    concepts: options.Concepts = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    scheduler: options.Scheduler = None,
    format: options.MentionFormat = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Type unseen mentions: one JSON line each, in input order."""
    project = ontograft.load(folder, encoder=encoder, concepts=concepts, llm=llm, llm_url=llm_url, scheduler=scheduler)
    mapped = options.pairs("--column", columns)
    for answers in project.assign_in_shards(file, nearest=nearest, format=format, columns=mapped, skip_bad=skip_bad):
        print_records(answers)


def detect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Raw text: a file or a folder.")],
    labelled: Annotated[Path | None, typer.Option(metavar="FILE", help="Mentions from the same field.")] = None,
    language: options.Language = None,
    scheduler: options.Scheduler = None,
    format: options.MentionFormat = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Find the triggers in raw English text: one mention a JSON line."""
    from ontograft.api import detect_lazily

    reading = {"language": language, "format": format, "columns": options.pairs("--column", columns)}
    print_records(detect_lazily(file, labelled=labelled, scheduler=scheduler, skip_bad=skip_bad, **reading))


def evaluate(
    folder: options.ProjectFolder,
    file: options.MentionFile,
    gold: Annotated[Path | None, typer.Option(metavar="FILE", help="A benchmark's gold.json.")] = None,
    bertscore: options.BertScore = False,
    bertscore_model: options.BertScoreModel = options.BERTSCORE_MODEL,
    encoder: options.Encoder = None,
    concepts: options.Concepts = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    scheduler: options.Scheduler = None,
    format: options.MentionFormat = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Score a project on labelled mentions, whose types may lie outside the tree."""
    project = ontograft.load(folder, encoder=encoder, concepts=concepts, llm=llm, llm_url=llm_url, scheduler=scheduler)
    scores = project.evaluate(
        file,
        gold,
        bertscore=bertscore_model if bertscore else None,
        format=format,
        columns=options.pairs("--column", columns),
        skip_bad=skip_bad,
    )
    print(json.dumps(scores, indent=2))


COMMANDS = (detect, assign, evaluate)
