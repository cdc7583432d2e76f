"""Takes quotations of removed sentences out of what people wrote: the log, and the master tree."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from ontograft.curation.snapshot import Snapshot
from ontograft.formats.textless import without_texts
from ontograft.model.log import Defined, Entry, Split
from ontograft.model.ontology import EventType, Ontology, Source
from ontograft.stages.data import as_mention
from ontograft.stages.pipeline import Pipeline
from ontograft.update.forget.vanished import Vanished
from ontograft.update.insert import Grouper

REMOVED = "(removed: it quoted a forgotten document)"


def scrubbed_log(snapshot: Snapshot, vanished: Vanished) -> tuple[Snapshot, int]:
    """With how many entries have changed. The notices of `expand` are scrubbed too."""
    run = snapshot.run
    notes = vanished.quotations([*run.notes, *(entry.note for entry in snapshot.log)], are_notes=True)
    definitions = vanished.quotations(entry.definition for entry in snapshot.log if isinstance(entry, Defined))

    def scrubbed(entry: Entry) -> Entry:
        if isinstance(entry, Defined) and entry.definition in definitions:
            entry = replace(entry, definition="")
        elif isinstance(entry, Split):
            entry = replace(entry, participants=tuple("" if vanished.in_(w) else w for w in entry.participants))
        return replace(entry, note=REMOVED if entry.note in notes else vanished.without_names(entry.note))

    log = list(map(scrubbed, snapshot.log))
    notices = tuple(vanished.without_names(n) for n in run.notes if n not in notes and not vanished.in_(_quoted(n)))
    changed = sum(old != new for old, new in zip(snapshot.log, log, strict=True))
    return snapshot.but(log=log, facts=replace(snapshot.facts, run=replace(run, notes=notices))), changed


def scrubbed_trees(
    snapshot: Snapshot, pipeline: Pipeline, vanished: Vanished
) -> tuple[Snapshot, tuple[str, ...], set[str]]:
    """With the types that lost a text, and the descriptions by which they were encoded.

    A copy of the master's file that quotes a sentence is dropped whole, since an export would bring the quotation back.
    """
    source = snapshot.trees[-1].source or Source("", b"")
    in_file = {*_passages(source.content), *(text for type_ in source.whole for text in _texts(type_))}
    in_trees = {text for tree in snapshot.trees for type_ in tree.values() for text in _texts(type_)}
    if not (quotations := vanished.quotations(in_file | in_trees)):
        return snapshot, (), set()
    quoting = [type_ for tree in snapshot.trees for type_ in tree.values() if quotations.intersection(_texts(type_))]

    scrubbed = partial(without_texts, texts=quotations)
    latest = snapshot.trees[-1]
    undefined = [id for id, type_ in latest.items() if scrubbed(type_) != type_]
    kept_source = None if undefined or quotations & in_file else latest.source
    trees = [Ontology(map(scrubbed, tree.values()), tree.prefixes, kept_source) for tree in snapshot.trees]
    grouper = Grouper(snapshot)
    if undefined:
        grouper.put_names(undefined, pipeline.embed([as_mention(trees[-1][id]) for id in undefined]))
    return snapshot.but(trees=trees, groups=grouper.groups), tuple(undefined), {as_mention(t).text for t in quoting}


def _texts(type_: EventType) -> Iterator[str]:
    return filter(None, (type_.definition, *type_.synonyms, *(str(value) for _, value in type_.extras)))


def _passages(content: bytes) -> Iterator[str]:
    """The lines and elements of a file in any format. A workbook is a zip file of XML."""
    parts = [content]
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = list(map(archive.read, archive.namelist()))
    for part in parts:
        # Without its zero bytes, Latin text in UTF-16 reads as any other.
        text = re.sub(r"\\[nrt]", " ", part.replace(b"\0", b"").decode(errors="replace"))
        lines = [html.unescape(line) for line in re.split(r"\n|<[^<>]*>", text) if line.strip()]
        yield from lines
        # A quotation may be wrapped, or cut by markup.
        yield from map(" ".join, pairwise(lines))


def _quoted(notice: str) -> str:
    return " ".join(re.findall(r"'(.*?)'", notice))
