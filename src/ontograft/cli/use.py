"""The commands that run a project's model on further mentions."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import ontograft
from ontograft.cli import options


def assign(
    folder: options.ProjectFolder,
    file: options.MentionFile,
    nearest: Annotated[bool, typer.Option("--nearest", help="Where no type fits, give the nearest.")] = False,
    encoder: options.Encoder = None,
    concepts: options.Concepts = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    format: options.MentionFormat = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Type unseen mentions: one JSON line each, in input order."""
    import msgspec

    answers = ontograft.load(folder, encoder=encoder, concepts=concepts, llm=llm, llm_url=llm_url).assign(
        file, nearest=nearest, format=format, columns=options.pairs("--column", columns), skip_bad=skip_bad
    )
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(answers))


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
    format: options.MentionFormat = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Score a project on labelled mentions, whose types may lie outside the tree."""
    scores = ontograft.load(folder, encoder=encoder, concepts=concepts, llm=llm, llm_url=llm_url).evaluate(
        file,
        gold,
        bertscore=bertscore_model if bertscore else None,
        format=format,
        columns=options.pairs("--column", columns),
        skip_bad=skip_bad,
    )
    print(json.dumps(scores, indent=2))


COMMANDS = (assign, evaluate)
