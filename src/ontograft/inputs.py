"""The inputs of a job, read and checked before any encoding starts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats.labels import without_filler
from ontograft.formats.mentions import MentionSource, read_mentions
from ontograft.formats.mentions.ids import Found, identified
from ontograft.formats.reading import Context, Reading, job
from ontograft.formats.trees import OntologySource, read_tree
from ontograft.formats.trees.paths import tree_of_labels
from ontograft.mention import Mention, Sentence
from ontograft.ontology import EventType, Ontology

__all__ = [
    "Inputs",
    "MentionSource",
    "OntologySource",
    "Reading",
    "read_inputs",
    "read_pile",
    "read_scored",
    "read_text",
]

ROOT_OF_NEW_TREE = "Event"


@dataclass(frozen=True)
class Inputs:
    ontology: Ontology
    labelled: list[Mention]
    pile: list[Mention]
    notes: list[str]
    raw: list[Sentence]


def read_inputs(
    pile: MentionSource, ontology: OntologySource | None, labelled: MentionSource | None, reading: Reading
) -> Inputs:
    """The tree, the labelled mentions with their types' ids, and the pile: its mentions and its raw text."""
    notes: list[str] = []
    with job(reading, notes) as context:
        tree = None if ontology is None else _as_known(read_tree(ontology, context))
        examples = [] if labelled is None else list(read_mentions(labelled, "labelled", context))
        if tree is None:
            tree = _tree_of_labels(examples, context)
        known = list(identified(_typed(examples, tree, context), context))
        if labelled is not None and not known:
            raise _nothing("There are no labelled mentions.", labelled, context)
        raw: list[Sentence] = []
        context.raw = raw
        if not (mentions := _pile(pile, context)) and not raw:
            raise _nothing("The pile has no mentions.", pile, context)
    return Inputs(tree, known, mentions, notes, raw)


def read_text(source: MentionSource, reading: Reading, notes: list[str]) -> list[Sentence]:
    """The sentences of raw text, and those of any mentions that come with it."""
    with job(reading, notes) as context:
        sentences: list[Sentence] = []
        context.raw = sentences
        marked: dict[tuple[str, str | None, int | None], Sentence] = {}
        for m in identified(read_mentions(source, "text", context), context):
            own = Sentence(m.text, m.document or m.id, m.offset or 0, m.date, m.source)
            marked.setdefault((m.text, m.document, m.offset), own)
    return [*sentences, *marked.values()]


def read_pile(source: MentionSource, reading: Reading, notes: list[str]) -> list[Mention]:
    """Mentions in input order, without their types."""
    with job(reading, notes) as context:
        return _pile(source, context)


def read_scored(source: MentionSource, reading: Reading, notes: list[str]) -> list[Mention]:
    """Mentions with their types as written, which may be absent or lie outside any tree."""
    with job(reading, notes) as context:
        return list(identified(read_mentions(source, "mentions", context), context))


def _pile(source: MentionSource, context: Context) -> list[Mention]:
    def untyped(found: Found) -> Found:
        if found.mention.type is None:
            return found
        context.note("Types in the pile were ignored.", found.where)
        return found._replace(mention=replace(found.mention, type=None))

    return list(identified(map(untyped, read_mentions(source, "pile", context)), context))


def _as_known(tree: Ontology) -> Ontology:
    """What an earlier run proposed is part of the given tree now."""
    return Ontology((replace(type_, new=False, status=None) for type_ in tree.values()), tree.prefixes, tree.source)


def _tree_of_labels(examples: list[Found], context: Context) -> Ontology:
    labels = {found.mention.type: found.where for found in examples if found.mention.type}
    if not labels:
        return Ontology([EventType(ROOT_OF_NEW_TREE, ROOT_OF_NEW_TREE)])
    context.note("No ontology was given, so the labels are the tree.")
    return tree_of_labels(labels, context)


def _typed(examples: Iterable[Found], tree: Ontology, context: Context) -> Iterator[Found]:
    outcomes: dict[str | None, str | InputError] = {
        None: InputError("The labelled mention has no type.", "Give it one, or move it to the pile.")
    }
    for found in examples:
        label = found.mention.type
        if label is not None and label not in outcomes:
            try:
                outcomes[label] = _current(tree.find(label if label in tree else without_filler(label)), tree, context)
            except InputError as error:
                outside = f" Only the branch {context.reading.root!r} is in use." * (context.reading.root is not None)
                outcomes[label] = InputError(error.cause + outside, error.remedy)
        outcome = outcomes[label]
        if isinstance(outcome, InputError):
            context.bad(outcome, found.where)
        else:
            yield found if outcome == label else found._replace(mention=replace(found.mention, type=outcome))


def _current(id: str, tree: Ontology, context: Context) -> str:
    """The type that stands for a deprecated one today."""
    trail = [id]
    while tree[id].deprecated and (successor := tree[id].replaced_by) and successor in tree and successor not in trail:
        trail.append(id := successor)
    if len(trail) > 1:
        context.note(
            "Labels of a deprecated type went to its replacement.", f"{tree[trail[0]].name} to {tree[id].name}"
        )
    return id


def _nothing(cause: str, source: MentionSource, context: Context) -> InputError:
    paths = source if isinstance(source, list | tuple) else [source]
    where = ", ".join(str(path) for path in paths[:3] if isinstance(path, str | os.PathLike))
    return InputError(cause, " ".join([*context.sentences(), "Check that it is the right file."]), where)
