"""Writes a project's tree, mentions or report for other tools and people."""

from collections.abc import Iterator
from typing import BinaryIO

from msgspec.structs import replace

from ontograft import formats
from ontograft._util.files import PathLike
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import accepted_part
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.project.queries import QueryMethods
from ontograft.store import mentions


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
    ) -> None:
        """Write the ontology, the typed pile, or the `html` report.

        `accepted` leaves out the proposals that still await a decision, and `additions` the given types.
        Without `text`, none of the user's sentences is written.
        """
        format = formats.check_format(format, formats.EXPORTS)
        with self._reading() as now:
            if format == formats.REPORT:
                return self._report(now, out, accepted=accepted, additions=additions, text=text)
            ontology = self.released if accepted else now.ontology
            # A tree's writer reads sentences only to find the definitions that quote one.
            given = _sentences(now) if format in formats.TREE_WRITERS else _typed(now, ontology)
            return formats.export(format, ontology, given, out, additions=additions, text=text)

    def _report(self, now: Snapshot, out: PathLike | BinaryIO, **options: bool) -> None:
        from ontograft.formats.textless import quoting
        from ontograft.report import html

        with formats.destination(out) as stream:
            html.write(self, stream, quoting=lambda texts: quoting(texts, mentions.texts(now.db)), **options)


def _typed(now: Snapshot, ontology: Ontology) -> Iterator[tuple[Mention, float | None]]:
    for shard in mentions.pile(now.db, by_id=True):
        for stored, (type_, score) in zip(shard, now.answers(shard), strict=True):
            yield (replace(stored.mention, type=type_), score) if type_ in ontology else (stored.mention, None)


def _sentences(now: Snapshot) -> Iterator[tuple[Mention, None]]:
    for text in mentions.texts(now.db):
        yield Mention("", text, 0, 0), None
