"""Takes mentions, labels or a newer master tree into a project, and finds the types that it then lacks."""

from msgspec.structs import replace

from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import under_one_top
from ontograft.model.groups import LABELLED, PILE
from ontograft.model.log import Added, MasterTaken
from ontograft.model.ontology import Ontology
from ontograft.stages.pipeline import Pipeline
from ontograft.update.amend import amend
from ontograft.update.arrivals import Arrivals
from ontograft.update.identity import Difference
from ontograft.update.inputs import Inputs
from ontograft.update.insert import insert
from ontograft.update.propose import propose_rare_types
from ontograft.update.recode import recode
from ontograft.update.refit import refit
from ontograft.update.save import save
from ontograft.views import Addition

# The stages are fitted again once the pile has grown by this share, so the cost stays linear.
REFIT_GROWTH = 0.05


def with_master(snapshot: Snapshot, master: Ontology | None, note: str = "", who: str | None = None) -> Snapshot:
    latest, run = snapshot.trees[-1], snapshot.run
    master = master and under_one_top(master, latest)
    if master is None or (dict(master) == dict(latest) and master.source == latest.source):
        return snapshot
    counts = snapshot.tally(PILE) + snapshot.tally(LABELLED)
    used = tuple(id for id, count in zip(snapshot.curation.ids, counts, strict=True) if id and count)
    last = max(snapshot.last_number(), master.last_number(run.prefix, run.base_iri))
    grown = snapshot.but(trees=[*snapshot.trees, master], facts=replace(snapshot.facts, last_number=last))
    return grown.logged(MasterTaken(used), note, who)


def add(
    before: Snapshot,
    pipeline: Pipeline,
    inputs: Inputs,
    new: Difference,
    arrivals: Arrivals,
    count: int | None = None,
    note: str = "",
    who: str | None = None,
) -> Addition:
    """`count` is the number of new types, if the user knows it."""
    amended = amend(before, pipeline, inputs, new, note, who)
    snapshot = amended if before.is_new else with_master(amended, inputs.master, note, who)
    pile, labelled, repeated = len(arrivals.pile), len(arrivals.labelled), new.repeated
    new_master = snapshot is not amended
    if not pile and not labelled and not new_master:
        if amended is not before:
            save(before, amended, pipeline)
        return Addition(0, 0, repeated, (), (), len(amended.curation.conflicts))
    recognised = tuple(snapshot.curation.recognised.items()) if new_master else ()
    facts = replace(snapshot.facts, batches=snapshot.facts.batches + bool(pile or before.is_new))
    snapshot = snapshot.but(facts=facts)

    size, prediction = int(snapshot.tally(PILE).sum()) + pile, None
    is_stale = size >= (1 + REFIT_GROWTH) * facts.model.fitted_on or new_master or labelled
    if before.is_new or (is_stale and size and not pipeline.trains):
        snapshot, prediction = refit(snapshot, pipeline, arrivals, count, new_parents=before.is_new)
        if facts.run.recipe.has("classify") and not before.is_new:
            snapshot = recode(snapshot, pipeline)
    earlier = {} if before.is_new else amended.trees[-1]
    described = [type_ for id, type_ in sorted(snapshot.trees[-1].items()) if type_ != earlier.get(id)]
    snapshot = insert(snapshot, pipeline, described, arrivals, prediction, inputs.days)
    if prediction is None and count is None and facts.run.recipe.has("rare"):
        snapshot = propose_rare_types(snapshot, pipeline, amended.sizes)

    proposed = tuple(draft.id for draft in snapshot.drafts[len(amended.drafts) :])
    if before.is_new:
        run = replace(facts.run, notes=tuple(pipeline.services.notes))
        snapshot = snapshot.but(facts=replace(snapshot.facts, run=run))
    elif pile or labelled or proposed:
        snapshot = snapshot.logged(Added(pile + labelled, facts.batches, proposed), note, who)
    save(before, snapshot, pipeline)
    return Addition(pile, labelled, repeated, proposed, recognised, len(snapshot.curation.conflicts))
