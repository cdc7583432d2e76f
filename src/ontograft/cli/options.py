"""Arguments and options that several commands take."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from ontograft.errors import InputError

ProjectFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A project folder.")]
ReplaceFile = Annotated[bool, typer.Option("--force", help="Replace --out even if ontograft cannot give it back.")]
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
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and save nothing.")]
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
    list[str] | None,
    typer.Option(
        "--column", metavar="FIELD=NAME", help="The column or key that holds a field. A record's text may be repeated."
    ),
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The encoding of text files. Default: detected.")]
Language = Annotated[str | None, typer.Option(metavar="CODE", help="The language of the text, if it is not English.")]
CatchAll = Annotated[
    list[str],
    typer.Option(
        metavar="CODE", help="Reopen the records under this code, or `none`. Default: Other, n.e.c. and such."
    ),
]
OutFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")]

Command = Callable[..., None]
Keywords = dict[str, Any]
# Options that go to the API as they are. Each is a keyword there, with its annotation and default.
Bundle = dict[str, tuple[Any, Any]]
MODEL_CHOICES: Bundle = {
    "encoder": (Encoder, None),
    "concepts": (Concepts, None),
    "llm": (Llm, None),
    "llm_url": (LlmUrl, None),
}
MODELS = MODEL_CHOICES | {"scheduler": (Scheduler, None)}
ANY_FILE: Bundle = {"columns": (Columns, None), "encoding": (Encoding, None)}
MENTION_FILES: Bundle = {"format": (MentionFormat, None), **ANY_FILE, "skip_bad": (SkipBad, False)}
TREE_FILES: Bundle = {"ontology_format": (OntologyFormat, None), "root": (Root, None), **ANY_FILE}
LANGUAGE: Bundle = {"language": (Language, None)}
DATES: Bundle = {"date_order": (DateOrder, None)}
CODES: Bundle = {"catch_all": (CatchAll, [])}
LOG_ENTRY: Bundle = {"note": (Note, ""), "who": (Who, None)}


def bundled(**bundles: Bundle) -> Callable[[Command], Command]:
    """Give a command the options of some bundles. It gets each bundle's values as one dictionary, by that name."""

    def decorate(function: Command) -> Command:
        def command(**given: Any) -> None:
            if "columns" in given:
                given["columns"] = _columns(given["columns"] or [])
            values = {name: {key: given.pop(key) for key in bundle} for name, bundle in bundles.items()}
            function(**given, **values)

        parameters = [p for p in signature(function).parameters.values() if p.name not in bundles]
        for bundle in bundles.values():
            parameters += [keyword(name, shape, default) for name, (shape, default) in bundle.items()]
        command.__name__, command.__doc__ = function.__name__, function.__doc__
        return with_parameters(command, parameters)

    return decorate


def keyword(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def with_parameters(command: Command, parameters: list[Parameter]) -> Command:
    """Typer reads a command's options from its signature."""
    vars(command)["__signature__"] = Signature([p.replace(kind=Parameter.KEYWORD_ONLY) for p in parameters])
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """The values of a repeatable KEY=VALUE option."""
    for pair in given or []:
        if "=" not in pair:
            raise InputError(f"{option} {pair} has no value.", f"Write it as {option} KEY=VALUE.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in given or [])}


def _columns(given: list[str]) -> dict[str, str | list[str]]:
    texts = [name for pair in given for field, name in pairs("--column", [pair]).items() if field == "text"]
    return {**pairs("--column", given), **({"text": texts} if len(texts) > 1 else {})}
