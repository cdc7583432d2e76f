"""Any file that ontograft reads, in any format that it writes."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ontograft._util.files import PathLike
from ontograft._util.progress import track
from ontograft.errors import InputError
from ontograft.formats import MENTION_WRITERS, TREE_WRITERS, check_format, check_writable, export
from ontograft.formats.destination import destination
from ontograft.formats.fields import listed
from ontograft.formats.file import File, opened
from ontograft.formats.mentions import MentionSource, mentions_with_ids, read_mentions
from ontograft.formats.mentions.files import SYNTAXES as MENTION_FORMATS
from ontograft.formats.mentions.files import holds_mentions
from ontograft.formats.reading import Context, Reading, job
from ontograft.formats.trees import SYNTAXES as TREE_FORMATS
from ontograft.formats.trees import OntologySource, read_tree
from ontograft.formats.trees.paths import tree_of_labels
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology


def convert(
    source: MentionSource | OntologySource,
    to: str,
    out: PathLike | BinaryIO,
    *,
    format: str | None = None,
    root: str | None = None,
    columns: Mapping[str, str] | None = None,
    language: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    force: bool = False,
) -> None:
    """Write a tree or mentions in the format `to`. Mentions are streamed; as a tree, they give that of their labels.

    `format` names the source's format where its name and content do not, and `root` picks a branch of a tree.
    `force` replaces a file that ontograft could not give back, such as the source itself.
    """
    to = check_writable(to)
    format = format and check_format(format, MENTION_FORMATS | TREE_FORMATS)
    reading = Reading(root, skip_bad, format, format, columns or {}, language, encoding=encoding)
    with ExitStack() as stack, job(reading) as context:
        context.dates, context.omissions = None, set()
        given: Any = source
        stream = stack.enter_context(destination(out, force=force, inputs=source))
        if isinstance(source, str | os.PathLike) and not Path(source).is_dir():
            given = stack.enter_context(opened(source, context))
        if to in MENTION_WRITERS:
            mentions = _mentions(given, context)
            export(to, None, ((mention, None) for mention in track(mentions, "Converting", unit="mentions")), stream)
        else:
            tree = _tree(given, context)
            context.check_columns()
            context.omissions = set(_tree_omissions(tree, to))
            export(to, tree, [], stream)


def _mentions(source: Any, context: Context) -> Iterator[Mention]:
    """The first mention is read at once, so that a wrong file is refused before anything is written."""
    name = source.name if isinstance(source, File) else ""
    as_tree = InputError("This holds a tree, not mentions.", f"Write it as one of: {', '.join(TREE_WRITERS)}.", name)
    if isinstance(source, Ontology) or context.reading.root is not None:
        raise as_tree
    mentions = mentions_with_ids(source, "mentions", context)
    try:
        first = next(mentions)
    except StopIteration:
        raise InputError("There are no mentions.", " ".join([*context.sentences(), "Check the file."]), name) from None
    except InputError as error:
        if isinstance(source, File) and _has_links(source, context.reading):
            raise InputError(as_tree.cause, f"{as_tree.remedy} Read as mentions: {error.cause}", name) from None
        raise
    context.check_columns()
    return chain([first], mentions)


def _has_links(file: File, reading: Reading) -> bool:
    try:
        tree = read_tree(file, Context(reading))
    except InputError:
        return False
    return any(type_.parent and not tree[type_.parent].synthetic for type_ in tree.values())


def _tree(source: Any, context: Context) -> Ontology:
    if _is_mentions(source, context):
        labels = {f.mention.type: f.where for f in read_mentions(source, "mentions", context) if f.mention.type}
        if not labels:
            remedy = f"Write them as one of: {', '.join(MENTION_WRITERS)}."
            raise InputError("The mentions have no types to make a tree of.", remedy, getattr(source, "name", ""))
        context.note("The input holds mentions, so the tree of their labels was written.")
        return tree_of_labels(labels, context)
    tree = read_tree(source, context)
    # The original file would bring back what lies outside the branch.
    return tree if context.reading.root is None else Ontology(tree.values(), tree.prefixes)


def _tree_omissions(tree: Ontology, to: str) -> Iterator[str]:
    given = tree.source.format if tree.source else None
    columns = {key: None for type_ in tree.values() for key, _ in type_.extras}
    if columns and to not in ("tsv", "csv", "xlsx") and not to == given == "json":
        yield f"the fields {listed(columns)}"
    if given not in (None, "table", "json", "owl" if to == "ttl" else to):
        yield "any relations, arguments and annotations that are no part of the tree"
    if to == "brat" and any(type_.definition for type_ in tree.values()):
        yield "definitions"


def _is_mentions(source: Any, context: Context) -> bool:
    if not isinstance(source, File):
        return isinstance(source, str | os.PathLike)
    format = context.reading.format
    if format and (format in MENTION_FORMATS) != (format in TREE_FORMATS) and format != "jsonl":
        return format in MENTION_FORMATS
    return holds_mentions(source, context)
