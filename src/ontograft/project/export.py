"""Writes a project's tree, mentions or report for other tools and people."""

import hashlib
import os
from collections.abc import Iterator
from typing import BinaryIO

from msgspec.structs import replace

from ontograft import formats
from ontograft._util.files import PathLike
from ontograft._util.progress import log
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import accepted_part
from ontograft.errors import InputError
from ontograft.formats.destination import MasterFile, destination
from ontograft.formats.reading import Notices
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.project.queries import QueryMethods
from ontograft.store import mentions, rows
from ontograft.store.mentions import Stored


class ExportMethods(QueryMethods):
    @property
    def released(self) -> Ontology:
        """The tree without the proposals that still await a decision."""
        return accepted_part(self.ontology)

    def export(
        self,
        format: str,
        out: PathLike | BinaryIO,
        *,
        accepted: bool = False,
        additions: bool = False,
        text: bool = True,
        force: bool = False,
    ) -> None:
        """Write the ontology, the typed pile, the `html` report, or the `codebook`: Word if `out` ends in .docx.

        `accepted` leaves out the proposals that still await a decision, and `additions` the given types.
        Without `text`, none of the user's sentences is written. `force` replaces a file that ontograft could not give
        back: any but an unchanged earlier output, or the master tree as last read if the export holds all of it.
        """
        format = formats.check_format(format, formats.EXPORTS)
        if text and format in formats.TREE_WRITERS:
            self._export(format, out, accepted, additions, text, force)
            return
        # The others read every mention or sentence. They work on a copy, so that no change has to wait for them.
        with self._reading():
            copy = type(self)(self._store.copy(), self._services)
        copy._layout = self._layout
        copy._export(format, out, accepted, additions, text, force)
        self._layout = copy._layout

    def _export(
        self, format: str, out: PathLike | BinaryIO, accepted: bool, additions: bool, text: bool, force: bool
    ) -> None:
        with self._reading() as snapshot:
            master = _master_file(snapshot)
            ontology = self.released if accepted else snapshot.ontology
            if format in formats.REPORTS:
                is_word = isinstance(out, str | os.PathLike) and os.fspath(out).lower().endswith(".docx")
                with destination(out, force=force, master=master) as stream:
                    if format == "html":
                        self._report(snapshot, stream, accepted=accepted, additions=additions, text=text)
                    else:
                        self._codebook(snapshot, ontology, stream, is_word or format != "codebook", additions, text)
                return
            # A tree's writer reads sentences only to find the definitions that quote one.
            scored = _sentences(snapshot) if format in formats.TREE_WRITERS else _typed(snapshot, ontology, format)
            formats.export(format, ontology, scored, out, additions=additions, text=text, force=force, master=master)

    def _report(self, snapshot: Snapshot, stream: BinaryIO, **options: bool) -> None:
        from ontograft.formats.textless import quoting
        from ontograft.report import html

        html.write(self, stream, quoting=lambda texts: quoting(texts, mentions.texts(snapshot.db)), **options)

    def _codebook(
        self, snapshot: Snapshot, tree: Ontology, stream: BinaryIO, as_word: bool, additions: bool, text: bool
    ) -> None:
        from ontograft.formats.textless import without_quotations
        from ontograft.report import codebook, documents

        notices = Notices()
        tree = tree if text else without_quotations(tree, mentions.texts(snapshot.db), notices)
        write = documents.write_word if as_word else documents.write_markdown
        write(codebook.blocks(self, tree, additions=additions, text=text), stream)
        for sentence in notices.sentences():
            log.warning(sentence)


def _master_file(snapshot: Snapshot) -> MasterFile | None:
    if (source := snapshot.trees[-1].source) is None:
        return None
    # Formats 1 and 2 kept the content of most files, and no digest.
    return MasterFile(snapshot.facts.identity, source.digest or hashlib.sha256(source.content).hexdigest())


def _typed(snapshot: Snapshot, ontology: Ontology, format: str) -> Iterator[tuple[Mention, float | None]]:
    """The pile by id, or all records as they came, with the user's columns."""
    if snapshot.of_records and format not in ("jsonl", "parquet"):
        raise InputError(f"The {format} format marks triggers, and records have none.", "Export jsonl or parquet.")
    for shard in _records(snapshot) if snapshot.of_records else mentions.pile(snapshot.db, by_id=True):
        for stored, (type_, score) in zip(shard, snapshot.answers(shard), strict=True):
            # A line for each mention of a long text would repeat all of it.
            mention = stored.mention.shortened() if format == "jsonl" else stored.mention
            yield (replace(mention, type=type_), score) if type_ in ontology else (mention, None)


def _records(snapshot: Snapshot) -> Iterator[list[Stored]]:
    for shard in rows.in_order(snapshot.db):
        records = zip(mentions.at(snapshot.db, (row for row, _ in shard)), shard, strict=True)
        yield [stored._replace(mention=replace(stored.mention, row=cells)) for stored, (_, cells) in records]


def _sentences(snapshot: Snapshot) -> Iterator[tuple[Mention, None]]:
    for text in mentions.texts(snapshot.db):
        yield Mention("", text, 0, 0), None
