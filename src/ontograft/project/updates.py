"""More input for a project, and less."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ontograft.curation.planning import checked_text
from ontograft.errors import InputError
from ontograft.formats.fields import encodable
from ontograft.model.ontology import Ontology
from ontograft.project.base import Base
from ontograft.stages.pipeline import one_blas_thread
from ontograft.store import database
from ontograft.update.inputs import MentionSource, OntologySource, Reading, read_additions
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

        Every decision and id stays. What the project has already is passed over.
        """
        from ontograft.update import add as adding

        if pile is None and ontology is None and labelled is None:
            raise InputError("There is nothing to add.", "Give a pile, --labelled or --ontology.")
        note, services, pipeline = checked_text(note, "note"), self._services, self.pipeline
        how = Reading(**reading)
        how = replace(how, root=how.root or self.run.root, language=how.language or services.models.get("language"))
        services.connect()

        def types(master: Ontology | None) -> tuple[Ontology, dict[str, str]]:
            """The tree in which to look labels up, and the successors of the ids that it has lost."""
            with self._reading() as now:
                after = adding.with_master(now, master)
                tree = after.curation.tree
                return after.ontology, {id: heir for id in tree.fates if (heir := tree.heir(id))}

        with database.explained(), one_blas_thread():
            inputs = read_additions(pile, ontology, labelled, how, types)
            self._tell(inputs.notes)
            services.check_legible(inputs.some_texts())
            if inputs.raw:
                from ontograft.detection.raw_text import pile_of

                with self._reading() as now:
                    examples = [*now.labelled().mentions, *inputs.labelled]
                inputs.pile.extend(pile_of(inputs.raw, examples, services, may_be_empty=True))
            while True:
                with self._reading() as now:
                    pass
                encoded = adding.prepare(now, pipeline, inputs)
                with self._changing() as now:
                    if now.facts.generation == encoded.generation:
                        self._snapshot = None
                        return adding.add(now, pipeline, inputs, encoded, note, who)

    def forget(self, documents: Iterable[str], note: str = "", who: str | None = None) -> Removal:
        """Remove documents, or the sentences of mentions given by id, from the project and from every cache.

        This cannot be undone.
        """
        from ontograft.update.forget import forget

        names = [encodable(name, "name") for name in ([documents] if isinstance(documents, str) else documents)]
        if not names:
            raise InputError("No document was named.")
        with self._changing() as now:
            self._snapshot = None
            removal = forget(now, self.pipeline, names, checked_text(note, "note"), who)
        self._store.compact()
        return removal
