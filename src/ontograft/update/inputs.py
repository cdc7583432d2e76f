"""The inputs of a job, read and checked before any encoding starts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from ontograft._util.progress import counted
from ontograft.errors import InputError
from ontograft.formats.dates import AmbiguousDate
from ontograft.formats.labels import spelling, without_filler
from ontograft.formats.mentions import MentionSource, read_mentions
from ontograft.formats.mentions.ids import Located, identified
from ontograft.formats.reading import Context, Reading, job
from ontograft.formats.trees import OntologySource, read_tree
from ontograft.formats.trees.paths import tree_of_labels
from ontograft.model.document import Document
from ontograft.model.mention import Mention, Sentence
from ontograft.model.ontology import EventType, Ontology
from ontograft.model.recipe import NOUNS, Unit
from ontograft.store.spool import Spool
from ontograft.update.codes import catch_alls, two_codes, usual_spellings

__all__ = [
    "Inputs",
    "MentionSource",
    "OntologySource",
    "Reading",
    "check_count",
    "read_inputs",
    "read_pile",
    "read_scored",
    "read_text",
    "read_unseen",
]

ROOT_OF_NEW_TREE = "Event"
# Gives a project's tree after a newer master, if any, and the successors of the ids that it has lost.
ProjectTypes = Callable[[Ontology | None], tuple[Ontology, Mapping[str, str]]]


@dataclass(frozen=True)
class Inputs:
    """`master` is the tree that was given, and `days` has the ordinal of each date as it is written.

    A mention of the pile has a type only if it was reopened from that catch-all.
    """

    master: Ontology | None
    labelled: list[Mention]
    pile: Spool
    notes: list[str]
    raw: list[Sentence]
    days: dict[str, int]
    unit: Unit
    documents: dict[str, Document]
    record_files: dict[str, str]
    date_order: str | None

    def some_texts(self) -> list[str]:
        """Enough to tell their language by."""
        return [m.text for m in self.labelled] + [sentence.text for sentence in self.raw] + self.pile.some_texts()


def read_inputs(
    pile: MentionSource | None,
    ontology: OntologySource | None,
    labelled: MentionSource | None,
    reading: Reading,
    project_types: ProjectTypes | None = None,
) -> Inputs:
    """The input of `expand`, whose `master` is never None, or with `project_types` that of `add`."""
    notes: list[str] = []
    with job(reading, notes) as context:
        context.record_files = record_files = dict[str, str]()
        master = None if ontology is None else _as_known(read_tree(ontology, context))
        examples = [] if labelled is None else list(read_mentions(labelled, "labelled", context))
        if labelled is not None and not examples and project_types is None:
            raise _nothing("There are no labelled mentions.", labelled, context)
        tree, successors = project_types(master) if project_types else (master, {})
        examples = examples if tree is None else list(_typed(examples, tree, context, successors))

        raw: list[Sentence] = []
        context.raw, coded = raw, list[Located]()
        spool = Spool(() if pile is None else _uncoded(_pile(pile, context, with_codes=True), coded, context))
        unit = context.unit or "trigger"
        if tree is None:
            examples, coded = _respelt(examples, coded, context) if unit == "record" else (examples, coded)
            master = tree = _tree_of_labels([*examples, *coded], context)
            examples = list(_typed(examples, tree, context, successors))
        known = list(identified(chain(examples, _typed(coded, tree, context, successors)), context))
        if unit == "record":
            known = _reopen(known, tree, spool, context)
        if project_types is None and pile is not None and not (spool or raw or coded):
            raise _nothing(f"The pile has no {NOUNS[unit]}s.", pile, context)
        try:
            days = context.days()
        except AmbiguousDate as error:
            if project_types:
                raise
            # Dates change nothing that `expand` finds, so it goes on without them.
            context.note(f"{error} Until `ontograft add` gets that, the dates are not used, and trends go by batch.")
            days = {}
    return Inputs(master, known, spool, notes, raw, days, unit, context.documents, record_files, reading.date_order)


def read_text(source: MentionSource, reading: Reading, notes: list[str]) -> list[Sentence]:
    """The sentences of raw text, and those of any mentions that come with it."""
    with job(reading, notes) as context:
        sentences: list[Sentence] = []
        context.raw = sentences
        marked: dict[tuple[str, str | None, int | None], Sentence] = {}
        for m in identified(read_mentions(source, "text", context), context):
            sentence = Sentence(m.text, m.document or m.id, m.offset or 0, m.date, m.source)
            marked.setdefault((m.text, m.document, m.offset), sentence)
    return [*sentences, *marked.values()]


def read_unseen(
    source: MentionSource, reading: Reading, notes: list[str], keep_rows: bool
) -> tuple[Spool, list[Sentence], dict[Sentence, list[bytes]]]:
    """What is to be typed, in input order: mentions or records, raw sentences, and the rows that hold each."""
    with job(reading, notes) as context:
        raw: list[Sentence] = []
        context.dates, context.raw, context.keeps_rows = None, raw, keep_rows
        return Spool(located.mention for located in _pile(source, context)), raw, context.rows


def read_pile(source: MentionSource, reading: Reading, notes: list[str]) -> Spool:
    """Mentions in input order, without their types."""
    with job(reading, notes) as context:
        return Spool(located.mention for located in _pile(source, context))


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


def _pile(source: MentionSource, context: Context, with_codes: bool = False) -> Iterator[Located]:
    """With ids, and still with their places. A mention loses its type, and so does a record unless `with_codes`."""
    latest: list[Located] = []

    def untyped(located: Located) -> Located:
        if located.mention.type is not None and context.unit != "record":
            context.note("Types in the pile were ignored.", located.where)
        if located.mention.type is not None and not (with_codes and context.unit == "record"):
            located = located._replace(mention=replace(located.mention, type=None))
        latest[:] = [located]
        return located

    for mention in identified(map(untyped, read_mentions(source, "pile", context)), context):
        yield Located(mention, latest[0].where, latest[0].unique_id)


def _uncoded(stream: Iterable[Located], coded: list[Located], context: Context) -> Iterator[Mention]:
    """Records that have a code go to `coded`."""
    for located in stream:
        if not located.mention.text:
            context.note("A row without text was passed over.", located.where)
        elif located.mention.type is None:
            yield located.mention
        else:
            coded.append(located)


def _reopen(known: list[Mention], tree: Ontology, pile: Spool, context: Context) -> list[Mention]:
    """Move the records under a catch-all to the pile, and return the others."""
    vague = catch_alls(tree, context.reading.catch_all)
    if reopened := [record for record in known if record.type in vague]:
        pile.extend(reopened)
        names = sorted({tree[record.type or ""].name for record in reopened})
        listed = ", ".join(map(repr, names[:5])) + ", …" * (len(names) > 5)
        context.note(
            f"{counted(len(reopened), 'record')} under {listed} were reopened, as if they had no code. "
            "--catch-all says which codes are catch-alls, and `--catch-all none` keeps every code."
        )
    return [record for record in known if record.type not in vague]


def _respelt(examples: list[Located], coded: list[Located], context: Context) -> tuple[list[Located], list[Located]]:
    """Without a tree to check them against, codes are checked against each other."""
    usual = usual_spellings(located.mention.type for located in (*examples, *coded) if located.mention.type)
    spellings = set(map(spelling, usual))
    errors = {code: two_codes(code, lambda part: spelling(part) in spellings) for code in usual}

    def respelt(stream: list[Located]) -> Iterator[Located]:
        for located in stream:
            if error := errors.get(located.mention.type or ""):
                context.bad(error, located.where)
            else:
                yield located._replace(mention=replace(located.mention, type=usual.get(located.mention.type or "")))

    return list(respelt(examples)), list(respelt(coded))


def _as_known(tree: Ontology) -> Ontology:
    """What an earlier run proposed is part of the given tree now."""
    return Ontology((replace(type_, new=False, status=None) for type_ in tree.values()), tree.prefixes, tree.source)


def _tree_of_labels(examples: list[Located], context: Context) -> Ontology:
    labels = {located.mention.type: located.where for located in examples if located.mention.type}
    if not labels:
        return Ontology([EventType(ROOT_OF_NEW_TREE, ROOT_OF_NEW_TREE)])
    context.note("No ontology was given, so the labels are the tree.")
    return tree_of_labels(labels, context)


def _typed(
    examples: Iterable[Located], tree: Ontology, context: Context, successors: Mapping[str, str]
) -> Iterator[Located]:
    """With the ids of their types."""
    noun = NOUNS[context.unit or "trigger"]
    outcomes: dict[str | None, str | InputError] = {
        None: InputError(f"The labelled {noun} has no type.", "Give it one, or move it to the pile.")
    }
    outcomes.update(successors.items())

    def is_code(label: str) -> bool:
        with suppress(InputError):
            return bool(tree.find(label))
        return False

    for located in examples:
        label = located.mention.type
        if label is not None and label not in outcomes:
            try:
                outcomes[label] = _current(tree.find(label if label in tree else without_filler(label)), tree, context)
            except InputError as error:
                outside = f" Only the branch {context.reading.root!r} is in use." * (context.reading.root is not None)
                outcomes[label] = two_codes(label, is_code) or InputError(error.cause + outside, error.remedy)
        outcome = outcomes[label]
        if isinstance(outcome, InputError):
            context.bad(outcome, located.where)
        elif located.mention.text:
            yield located if outcome == label else located._replace(mention=replace(located.mention, type=outcome))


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
