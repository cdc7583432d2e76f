"""The one result object. Each file beside this one gives it one group of methods."""

from ontograft.model.groups import PILE
from ontograft.project.edits import EditMethods
from ontograft.project.export import ExportMethods
from ontograft.project.frames import FrameMethods
from ontograft.project.updates import UpdateMethods


class Project(FrameMethods, EditMethods, ExportMethods, UpdateMethods):
    """A grown ontology, the evidence for it, the decisions on it, and the model that types further mentions.

    Once a project has a folder, each change is saved there at once, and each answer includes what others have saved.
    """

    def __repr__(self) -> str:
        with self._reading() as snapshot:
            mentions, proposals = snapshot.tally(PILE).sum(), sum(type_.new for type_ in snapshot.ontology.values())
        return f"<Project: {proposals} proposals from {mentions} mentions>"

    def _repr_html_(self) -> str:
        from ontograft.report import notebook

        return notebook.tree(self.overview())
