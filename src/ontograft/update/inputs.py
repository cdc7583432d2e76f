"""The inputs of a job, read and checked before any encoding starts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from ontograft._util.files import paths_in
from ontograft._util.progress import log
from ontograft.errors import InputError
from ontograft.formats.dates import AmbiguousDate
from ontograft.formats.mentions import MentionSource, mentions_with_ids, read_mentions
from ontograft.formats.mentions.ids import Located, identified
from ontograft.formats.reading import Context, Reading, Tell, job
from ontograft.formats.trees import OntologySource, read_tree
from ontograft.model.document import Document
from ontograft.model.mention import Mention, Sentence
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import NOUNS, Unit
from ontograft.store.spool import Spool
from ontograft.update.codes import reopen, respelt
from ontograft.update.labels import tree_for, with_type_ids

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
    with job(reading, notes.append) as context:
        context.record_files = record_files = dict[str, str]()
        master = None if ontology is None else _as_known(read_tree(ontology, context))
        examples = [] if labelled is None else list(read_mentions(labelled, "labelled", context))
        if labelled is not None and not examples and project_types is None:
            raise _nothing("There are no labelled mentions.", labelled, context)
        tree, successors = project_types(master) if project_types else (master, {})
        examples = examples if tree is None else list(with_type_ids(examples, tree, context, successors))

        raw: list[Sentence] = []
        context.raw, coded = raw, list[Located]()
        spool = Spool(() if pile is None else _uncoded(_pile(pile, context, with_codes=True), coded, context))
        unit = context.unit or "trigger"
        if tree is None:
            examples, coded = respelt(examples, coded, context) if unit == "record" else (examples, coded)
            master = tree = tree_for([*examples, *coded], context)
            examples = list(with_type_ids(examples, tree, context, successors))
        with_types = chain(examples, with_type_ids(coded, tree, context, successors))
        known = [located.mention for located in identified(with_types, context)]
        if unit == "record":
            known = reopen(known, tree, spool, context)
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


def read_text(source: MentionSource, reading: Reading, tell: Tell = log.warning) -> list[Sentence]:
    """The sentences of raw text, and those of any mentions that come with it."""
    with job(reading, tell) as context:
        sentences: list[Sentence] = []
        context.raw = sentences
        marked: dict[tuple[str, str | None, int | None], Sentence] = {}
        for m in mentions_with_ids(source, "text", context):
            sentence = Sentence(m.text, m.document or m.id, m.offset or 0, m.date, m.source)
            marked.setdefault((m.text, m.document, m.offset), sentence)
    return [*sentences, *marked.values()]


def read_unseen(
    source: MentionSource, reading: Reading, tell: Tell, keep_rows: bool
) -> tuple[Spool, list[Sentence], dict[Sentence, list[bytes]]]:
    """What is to be typed, in input order: mentions or records, raw sentences, and the rows that hold each."""
    with job(reading, tell) as context:
        raw: list[Sentence] = []
        context.dates, context.raw, context.keeps_rows = None, raw, keep_rows
        return Spool(located.mention for located in _pile(source, context)), raw, context.rows


def read_pile(source: MentionSource, reading: Reading, tell: Tell = log.warning) -> Spool:
    """Mentions in input order, without their types."""
    with job(reading, tell) as context:
        return Spool(located.mention for located in _pile(source, context))


def read_scored(source: MentionSource, reading: Reading, tell: Tell = log.warning) -> list[Mention]:
    """Mentions with their types as written, which may be absent or lie outside any tree."""
    with job(reading, tell) as context:
        return list(mentions_with_ids(source, "mentions", context))


def check_count(new_types: int | None, mentions: int | None) -> None:
    """`mentions` is None while the triggers of raw text are still to be found."""
    if new_types is not None and not 1 <= new_types <= (mentions or new_types):
        size, most = (f", and the pile has {mentions} mentions", f" to {mentions}") if mentions else ("", " up")
        remedy = f"Give --new-types a number from 1{most}, or leave it out."
        raise InputError(f"{new_types} new types were asked for{size}.", remedy)


def _pile(source: MentionSource, context: Context, with_codes: bool = False) -> Iterator[Located]:
    """With ids. A mention loses its type, and so does a record unless `with_codes`."""

    def untyped(located: Located) -> Located:
        if located.mention.type is not None and context.unit != "record":
            context.note("Types in the pile were ignored.", located.where)
        return located if with_codes and context.unit == "record" else located.with_type(None)

    return identified(map(untyped, read_mentions(source, "pile", context)), context)


def _uncoded(stream: Iterable[Located], coded: list[Located], context: Context) -> Iterator[Mention]:
    """Records that have a code go to `coded`."""
    for located in stream:
        if not located.mention.text:
            context.note("A row without text was passed over.", located.where)
        elif located.mention.type is None:
            yield located.mention
        else:
            coded.append(located)


def _as_known(tree: Ontology) -> Ontology:
    """What an earlier run proposed is part of the given tree now."""
    return Ontology((replace(type_, new=False, status=None) for type_ in tree.values()), tree.prefixes, tree.source)


def _nothing(cause: str, source: MentionSource, context: Context) -> InputError:
    where = ", ".join(map(str, paths_in(source)[:3]))
    return InputError(cause, " ".join([*context.sentences(), "Check that it is the right file."]), where)
