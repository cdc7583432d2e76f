"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from ontograft.errors import InputError

ProjectFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A project folder.")]
MentionFile = Annotated[Path, typer.Argument(metavar="FILE", help="Mentions.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the project that is in the output folder.")]
Encoder = Annotated[
    str | None, typer.Option(metavar="NAME_OR_FOLDER", help="An ONNX encoder, or a BERT for a recipe that trains.")
]
Concepts = Annotated[Path | None, typer.Option(metavar="FILE", help="A concept for each mention, for ConceptE.")]
Llm = Annotated[str | None, typer.Option(metavar="MODEL", help="Send text to this LLM. Key: ONTOGRAFT_LLM_KEY.")]
LlmUrl = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server. Default: OpenAI.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Encode on this Dask cluster.")]
DateOrder = Annotated[str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read a date such as 03/04/2026.")]
Note = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log.")]
Who = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who, for the log. Default: ONTOGRAFT_USER or your login.")
]
TypeName = Annotated[str, typer.Argument(metavar="ID", help="A type's id or name.")]
BertScore = Annotated[bool, typer.Option("--bertscore", help="Also score the names by BERTScore. Needs torch.")]
BertScoreModel = Annotated[str, typer.Option(metavar="NAME", help="The model for --bertscore.")]
BERTSCORE_MODEL = "FacebookAI/roberta-large"
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, or swap a stage.")
]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="Leave bad records out, and report them.")]
Root = Annotated[str | None, typer.Option(metavar="ID", help="Use only this branch of the tree.")]
MentionFormat = Annotated[
    str | None, typer.Option("--from", metavar="FORMAT", help="The input's format, where it is ambiguous.")
]
OntologyFormat = Annotated[str | None, typer.Option(metavar="FORMAT", help="The tree's format, where it is ambiguous.")]
Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="FIELD=NAME", help="The column or key that holds a field.")
]
Language = Annotated[str | None, typer.Option(metavar="CODE", help="The language of the text, if it is not English.")]


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """The values of a repeatable KEY=VALUE option."""
    for pair in given or []:
        if "=" not in pair:
            raise InputError(f"{option} {pair} has no value.", f"Write it as {option} KEY=VALUE.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in given or [])}
