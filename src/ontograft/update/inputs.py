"""The inputs of a job, read and checked before any encoding starts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats.dates import AmbiguousDate
from ontograft.formats.labels import without_filler
from ontograft.formats.mentions import MentionSource, read_mentions
from ontograft.formats.mentions.ids import Found, identified
from ontograft.formats.reading import Context, Reading, job
from ontograft.formats.trees import OntologySource, read_tree
from ontograft.formats.trees.paths import tree_of_labels
from ontograft.model.mention import Mention, Sentence
from ontograft.model.ontology import EventType, Ontology
from ontograft.store.spool import Spool

__all__ = [
    "Inputs",
    "MentionSource",
    "OntologySource",
    "Reading",
    "check_count",
    "read_additions",
    "read_inputs",
    "read_pile",
    "read_scored",
    "read_text",
]

ROOT_OF_NEW_TREE = "Event"


@dataclass(frozen=True)
class Inputs:
    """`days` has the ordinal of each date as it is written. `master` is a newer tree for a project."""

    master: Ontology | None
    labelled: list[Mention]
    pile: Spool
    notes: list[str]
    raw: list[Sentence]
    days: dict[str, int]

    def some_texts(self) -> list[str]:
        """Enough to tell their language by."""
        return [own.text for own in self.labelled] + [own.text for own in self.raw] + self.pile.some_texts()


def read_inputs(
    pile: MentionSource, ontology: OntologySource | None, labelled: MentionSource | None, reading: Reading
) -> tuple[Ontology, Inputs]:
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
        try:
            days = context.days()
        except AmbiguousDate as error:
            # Dates change nothing that `expand` finds, so it goes on without them.
            context.note(f"{error} Until then the dates are not used, and trends go by batch.")
            days = {}
    return tree, Inputs(None, known, mentions, notes, raw, days)


def read_additions(
    pile: MentionSource | None,
    ontology: OntologySource | None,
    labelled: MentionSource | None,
    reading: Reading,
    types: Callable[[Ontology | None], tuple[Ontology, Mapping[str, str]]],
) -> Inputs:
    """`types` gives the project's tree after the newer one, if any, and the successors of the ids that it has lost."""
    notes: list[str] = []
    with job(reading, notes) as context:
        master = None if ontology is None else _as_known(read_tree(ontology, context))
        known: list[Mention] = []
        if labelled is not None:
            tree, successors = types(master)
            examples = read_mentions(labelled, "labelled", context)
            known = list(identified(_typed(examples, tree, context, successors), context))
        raw: list[Sentence] = []
        context.raw = raw
        mentions = Spool() if pile is None else _pile(pile, context)
        days = context.days()
    return Inputs(master, known, mentions, notes, raw, days)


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


def read_pile(source: MentionSource, reading: Reading, notes: list[str]) -> Spool:
    """Mentions in input order, without their types."""
    with job(reading, notes) as context:
        context.dates = None
        return _pile(source, context)


def read_scored(source: MentionSource, reading: Reading, notes: list[str]) -> list[Mention]:
    """Mentions with their types as written, which may be absent or lie outside any tree."""
    with job(reading, notes) as context:
        return list(identified(read_mentions(source, "mentions", context), context))


def check_count(new_types: int | None, mentions: int | None) -> None:
    """`mentions` is None while the triggers of raw text are still to be found."""
    if new_types is not None and not 1 <= new_types <= (mentions or new_types):
        size, most = (f", and the pile has {mentions} mentions", f" to {mentions}") if mentions else ("", " up")
        remedy = f"Give --new-types a number from 1{most}, or leave it out."
        raise InputError(f"{new_types} new types were asked for{size}.", remedy)


def _pile(source: MentionSource, context: Context) -> Spool:
    def untyped(found: Found) -> Found:
        if found.mention.type is None:
            return found
        context.note("Types in the pile were ignored.", found.where)
        return found._replace(mention=replace(found.mention, type=None))

    return Spool(identified(map(untyped, read_mentions(source, "pile", context)), context))


def _as_known(tree: Ontology) -> Ontology:
    """What an earlier run proposed is part of the given tree now."""
    return Ontology((replace(type_, new=False, status=None) for type_ in tree.values()), tree.prefixes, tree.source)


def _tree_of_labels(examples: list[Found], context: Context) -> Ontology:
    labels = {found.mention.type: found.where for found in examples if found.mention.type}
    if not labels:
        return Ontology([EventType(ROOT_OF_NEW_TREE, ROOT_OF_NEW_TREE)])
    context.note("No ontology was given, so the labels are the tree.")
    return tree_of_labels(labels, context)


def _typed(
    examples: Iterable[Found], tree: Ontology, context: Context, successors: Mapping[str, str] | None = None
) -> Iterator[Found]:
    outcomes: dict[str | None, str | InputError] = {
        None: InputError("The labelled mention has no type.", "Give it one, or move it to the pile.")
    }
    outcomes.update((id, heir) for id, heir in (successors or {}).items())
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
