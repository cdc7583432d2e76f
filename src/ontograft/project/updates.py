"""More input for a project, and less."""

from collections.abc import Iterable
from typing import Any

from ontograft._util.blas import one_blas_thread
from ontograft.errors import InputError
from ontograft.formats.fields import checked_text, encodable
from ontograft.formats.mentions import MentionSource
from ontograft.formats.trees import OntologySource
from ontograft.model.ontology import Ontology
from ontograft.project.base import Base
from ontograft.store import database
from ontograft.store.spool import Spool
from ontograft.update.documents import compare_documents
from ontograft.update.identity import difference
from ontograft.update.inputs import Inputs, check_count, read_inputs
from ontograft.views import Addition, Removal


class UpdateMethods(Base):
    def add(
        self,
        pile: MentionSource | None = None,
        *,
        ontology: OntologySource | None = None,
        labelled: MentionSource | None = None,
        note: str = "",
        who: str | None = None,
        **reading: Any,
    ) -> Addition:
        """Take in more mentions or raw text, more labelled mentions, or a newer version of the tree.

        Every decision and id stays. What the project has already is passed over, and edited text replaces its
        earlier version.
        """
        from ontograft.update.add import with_master

        if pile is None and ontology is None and labelled is None and not reading.get("date_order"):
            raise InputError("There is nothing to add.", "Give a pile, --labelled, --ontology or --date-order.")
        self._store.check_writable()
        note, how = checked_text(note, "note"), self._how_to_read(reading)

        def types(master: Ontology | None) -> tuple[Ontology, dict[str, str]]:
            """The tree in which to look labels up, and the successors of the ids that it has lost."""
            with self._reading() as snapshot:
                after = with_master(snapshot, master)
                tree = after.curation.tree
                successors = {id: successor for id in tree.removals if (successor := tree.successor_in_use(id))}
                return after.ontology, successors

        with database.explained():
            return self._take_in(read_inputs(pile, ontology, labelled, how, types), None, note, who)

    def _take_in(self, inputs: Inputs, count: int | None, note: str = "", who: str | None = None) -> Addition:
        """The work of `expand` and of `add`. `count` is the number of new types, if the user knows it."""
        from ontograft.detection.raw_text import check_language, pile_of
        from ontograft.update.add import add
        from ontograft.update.arrivals import encode

        services = self._services
        if inputs.raw:
            check_language(services.language)
        services.connect()
        self._tell(inputs.notes)
        services.check_legible(inputs.some_texts())
        with one_blas_thread():
            while True:
                with self._reading() as snapshot:
                    pipeline, changes = self._pipeline.copy(), compare_documents(snapshot, inputs)
                    examples = [*snapshot.labelled().mentions, *inputs.labelled] if changes.sentences else []
                self._tell(changes.notes)
                # Finding triggers and encoding take long, so others may change the project meanwhile.
                detected = Spool()
                if changes.sentences:
                    detected.extend(pile_of(changes.sentences, examples, services, may_be_empty=not snapshot.is_new))
                    changes.sentences.clear()
                    check_count(count, len(inputs.pile) + len(detected))
                if snapshot.is_new:
                    inputs.raw.clear()
                with self._reading() as latest:
                    new = difference(latest, inputs, changes, detected)
                self._tell(new.notes)
                arrivals = encode(snapshot, pipeline, new)
                with self._changing(erasing=new.erases) as latest:
                    if latest.facts.generation == snapshot.facts.generation:
                        self._snapshot = None
                        return add(latest, pipeline, inputs, new, arrivals, count, note, who)

    def forget(
        self, documents: Iterable[str], note: str = "", who: str | None = None, dry_run: bool = False
    ) -> Removal:
        """Remove documents, or records and sentences given by id, from the project and from every cache.

        This cannot be undone. `dry_run` tells what would go, and changes nothing.
        """
        from ontograft.update.forget import forget

        names = [encodable(name, "name") for name in ([documents] if isinstance(documents, str) else documents)]
        if not names:
            raise InputError("No document was named.")
        with self._changing(erasing=not dry_run, dry_run=dry_run) as snapshot:
            self._snapshot = None
            return forget(snapshot, self._pipeline.copy(), names, checked_text(note, "note"), who, dry_run)
