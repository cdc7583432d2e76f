"""The files that ontograft reads and writes. A format's library is imported only when that format is used."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

from ontograft._util.extras import require
from ontograft._util.files import PathLike
from ontograft._util.progress import log
from ontograft.errors import InputError
from ontograft.formats.destination import MasterFile, destination

if TYPE_CHECKING:
    from ontograft.model.mention import Mention
    from ontograft.model.ontology import Ontology

# Each format's module has `write(export, stream)`.
TREE_WRITERS = {
    "json": "trees.json_tree",
    **dict.fromkeys(["tsv", "csv", "xlsx"], "trees.table_writer"),
    **dict.fromkeys(["owl", "ttl", "skos"], "trees.rdf_writer"),
    "obo": "trees.obo_writer",
    **{name: f"trees.{name}" for name in ("obographs", "robot", "kgcl", "brat")},
}
MENTION_WRITERS = {
    "jsonl": "mentions.plain",
    "parquet": "parquet",
    "textee": "mentions.textee",
    "label-studio": "mentions.label_studio",
}
WRITERS = TREE_WRITERS | MENTION_WRITERS
# These show a project's evidence, so the project writes them.
REPORTS = ("html", "codebook", "codebook-docx")
EXPORTS = (*WRITERS, *REPORTS)
DIFF_FORMATS = ("text", "kgcl", "ids")


def check_format(format: str, choices: Iterable[str]) -> str:
    """A format's name as ontograft spells it. One that is not installed is refused here, before any work."""
    name = format.strip().lower().removeprefix(".").replace("_", "-")
    if name not in choices:
        raise InputError(f"There is no format {format!r} here.", f"Choose from: {', '.join(choices)}.")
    if name == "parquet":
        require("parquet")
    return name


def check_writable(format: str) -> str:
    if (name := check_format(format, EXPORTS)) in REPORTS:
        remedy = f"Make one with `ontograft expand`, then run `ontograft export DIR --format {name}`."
        raise InputError(f"The {name} report needs a project.", remedy)
    return name


def export(
    format: str,
    ontology: "Ontology | None",
    mentions: "Iterable[tuple[Mention, float | None]]",
    out: PathLike | BinaryIO,
    *,
    additions: bool = False,
    text: bool = True,
    force: bool = False,
    master: MasterFile | None = None,
) -> None:
    """Write the tree or the scored mentions, as the format decides.

    `additions` keeps to the new types. Without `text`, none of the user's sentences is written. `force` and
    `master` are as for `destination`.
    """
    from ontograft.formats.textless import without_text
    from ontograft.formats.writing import Export

    format = check_writable(format)
    if additions and ontology is not None:
        new = {type_.id for type_ in ontology.values() if type_.new}
        mentions = (scored for scored in mentions if scored[0].type in new)
    job = Export(format, ontology, mentions, additions)
    if not text:
        without_text(job)
    write = import_module(f"{__name__}.{WRITERS[format]}").write
    job.replaces_master = bool(master and master.is_at(out))
    with destination(out, force=force, master=master) as stream:
        write(job, stream)
        if master:
            master.is_kept = job.keeps_source
    for sentence in job.sentences():
        log.warning(sentence)
