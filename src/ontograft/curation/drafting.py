"""Names and defines a type that a curator makes of some mentions."""

from collections.abc import Sequence

from ontograft.arrays import Ints, thinned
from ontograft.curation.snapshot import Snapshot
from ontograft.model.ontology import name_words
from ontograft.model.state import Draft
from ontograft.stages.data import Batch, Naming, Placement
from ontograft.stages.drafts import Finding, drafts_of, unique_names
from ontograft.stages.name._style import style_of
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.recipes import DEFAULT_RECIPES, configure

NAMING_SAMPLE = 1000


def described(snapshot: Snapshot, pipeline: Pipeline, positions: Ints, parent: str) -> Finding:
    """Named and defined by the default method, which answers at once whatever the project's recipe."""
    cluster = pipeline.keyed(snapshot.batch(thinned(positions, NAMING_SAMPLE)))
    known = pipeline.known(snapshot.ontology, Batch([], cluster.vectors[:0]))
    current_parent = snapshot.curation.tree.adoptive_parent(parent) or snapshot.ontology.root
    recipe = configure(DEFAULT_RECIPES[pipeline.run.recipe.unit], {})
    return pipeline.name(known, [cluster], [Placement(current_parent, 1.0)], recipe)[0]


def new_draft(snapshot: Snapshot, pipeline: Pipeline, positions: Ints, parent: str, name: str | None) -> Draft:
    """Without mentions it needs a `name`."""
    if len(positions):
        finding = described(snapshot, pipeline, positions, parent)
    else:
        finding = Finding(Batch([], snapshot.groups.means[:0]), Placement(parent, 1.0), Naming(""), "")
    finding = finding._replace(naming=Naming(name)) if name else finding
    return drafts_of([finding], snapshot.new_ids(1), snapshot.facts.batches)[0]


def name_by_participants(snapshot: Snapshot, pipeline: Pipeline, source: str, participants: Sequence[str]) -> str:
    """For the part of the type called `source` that involves one of these."""
    choice = " or ".join(participants[:2])
    if snapshot.of_records:
        name = f"{source} involving {choice}"
    else:
        words = [word for key in participants[:2] for word in ("or", key)][1:] + name_words(source.lower())
        name = style_of(snapshot.ontology, pipeline.services.dictionary).write(words)
    return unique_names([Naming(name)], (type_.name for type_ in snapshot.ontology.values()))[0].name
