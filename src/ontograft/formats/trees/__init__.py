"""Reading a tree. Each format's reader gives a `ParsedTree`, which is checked and rooted in one place."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from msgspec.structs import replace

from ontograft._util.files import PathLike
from ontograft.errors import InputError
from ontograft.formats import check_format, limits
from ontograft.formats.file import File, opened
from ontograft.formats.frames import Frame, numbered_records
from ontograft.formats.mentions.files import holds_mentions
from ontograft.formats.reading import Context, at
from ontograft.formats.recognise import CONFLICT, CONFLICT_MARKER, DOCUMENTS, syntax, unreadable
from ontograft.formats.tables import no_header, views
from ontograft.formats.trees import nested, outline, table
from ontograft.formats.trees.build import ParsedTree, branch, build
from ontograft.formats.trees.levels import NAME_THE_LEVELS
from ontograft.model.ontology import Ontology

OntologySource = PathLike | Ontology | Mapping[str, Any] | Iterable[Any] | Frame

# What `--ontology-format` may name, with the syntax that it means. RDF's syntax is always plain from the content.
SYNTAXES = {
    **dict.fromkeys(["tsv", "csv", "xlsx"], "table"),
    **dict.fromkeys(["json", "obographs"], "json"),
    **dict.fromkeys(["owl", "ttl", "skos"], "turtle"),
    **{name: name for name in ("parquet", "yaml", "outline", "paths", "codes", "obo", "brat")},
}
# Each module has `read(file, context)`.
_READERS = {"json": "json_tree", "yaml": "yaml_tree", "xml": "rdf", "turtle": "rdf", "obo": "obo", "brat": "brat"}


def read_tree(source: OntologySource | File, context: Context) -> Ontology:
    if isinstance(source, Ontology):
        return source if context.reading.root is None else branch(source, context.reading.root)
    if isinstance(source, str | os.PathLike | File):
        with opened(source, context) as file, at(file.name):
            file.check_size(limits.TREE_FILE)
            return build(_with_version(_parsed(file, context), file, context), file.name, context)
    value = source if isinstance(source, Mapping) else [record for _, record in numbered_records(source, "ontology")]
    with at("ontology"):
        return build(nested.from_value(value, "ontology", context), "ontology", context)


def _with_version(parsed: ParsedTree, file: File, context: Context) -> ParsedTree:
    """With what it takes to know the file again, and to edit a table in place."""
    if parsed.source:
        parsed.source = replace(parsed.source, digest=hashlib.sha256(content := file.content()).hexdigest())
        if parsed.source.format == "table":
            columns = tuple(sorted(pair for pair in context.columns if pair[0] in context.mapped_fields))
            parsed.source = replace(parsed.source, content=content, columns=columns, encoding=context.reading.encoding)
    return parsed


def _parsed(file: File, context: Context) -> ParsedTree:
    chosen = context.reading.ontology_format and check_format(context.reading.ontology_format, SYNTAXES)
    kind = syntax(file)
    if chosen and kind not in ("foreign", *DOCUMENTS):
        kind = SYNTAXES[chosen]
    if not file.head.strip():
        raise InputError("The file is empty.", "Check that it is the right file.")
    if kind == "codes" and (kind := syntax(file)) == "text":
        chosen = None
    # A table's rows are checked as they are read.
    if not file.is_zip and kind not in ("table", "parquet", "foreign", *DOCUMENTS):
        _refuse_conflicts(file)
    if kind == "json" and holds_mentions(file, context):
        raise table.not_a_tree(file.name)
    if kind in _READERS:
        parsed: ParsedTree = import_module(f"{__name__}.{_READERS[kind]}").read(file, context)
        return parsed
    if kind == "parquet":
        return ParsedTree(table.from_records(import_module("ontograft.formats.parquet").records(file), context))
    if kind in ("outline", "paths"):
        return outline.read(file, context, paths=kind == "paths")
    # A name may end like a tag, as in "Type B".
    if kind not in ("table", "text", "conll") or (kind == "conll" and re.search(r"\sB-\w", file.head)):
        raise unreadable(file, "tree")
    if tree_table := table.find(candidates := views(file, indented=True), context):
        return table.from_table(tree_table, file, context)
    if kind == "table" and not file.is_zip:
        _refuse_conflicts(file)
    if chosen or file.is_zip or outline.has_columns(file, candidates):
        error = no_header(candidates, file, table.EXPECTED)
        raise InputError(error.cause, f"{error.remedy} {NAME_THE_LEVELS}", error.where)
    return outline.read(file, context)


def _refuse_conflicts(file: File) -> None:
    for number, line in enumerate(file.pieces(limits.TREE_FILE), 1):
        if CONFLICT_MARKER.match(line):
            raise InputError(*CONFLICT, f"{file.name}:{number}")
