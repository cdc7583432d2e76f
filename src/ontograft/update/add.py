"""Takes more mentions, more labels or a newer master tree into a project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ontograft._util.progress import counted
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import under_one_top
from ontograft.model.groups import LABELLED, PILE
from ontograft.model.log import Entry
from ontograft.model.mention import Mention, content_id
from ontograft.model.ontology import Ontology
from ontograft.stages.data import Batch, as_mention
from ontograft.stages.pipeline import Pipeline
from ontograft.store import mentions
from ontograft.store.spool import Spool
from ontograft.update.create import judge_all, represent_all
from ontograft.update.inputs import Inputs
from ontograft.update.insert import Inserter
from ontograft.update.rare_types import sprout
from ontograft.update.refit import regroup
from ontograft.update.remove import without
from ontograft.update.sampling import MOST_FITTED
from ontograft.update.save import save
from ontograft.views import Addition

# The sorter and the clusterer are fitted again once the pile has grown by this share, so the cost stays linear.
REFIT_GROWTH = 0.05


@dataclass(frozen=True)
class Encoded:
    """What is new in the input, encoded. It is made without a lock, and holds for one `generation` of the project."""

    generation: int
    pile: Spool
    families: list[str]
    labelled: Batch
    relabelled: list[int]
    repeated: int


def with_master(snapshot: Snapshot, master: Ontology | None, note: str = "", who: str | None = None) -> Snapshot:
    latest, run = snapshot.trees[-1], snapshot.facts.run
    master = master and under_one_top(master, latest)
    if master is None or (dict(master) == dict(latest) and master.source == latest.source):
        return snapshot
    counts = snapshot.tally(PILE) + snapshot.tally(LABELLED)
    used = tuple(id for id, count in zip(snapshot.curation.ids, counts, strict=True) if id and count)
    last = max(snapshot.last_number(), master.last_number(run.prefix, run.base_iri))
    grown = snapshot.but(trees=[*snapshot.trees, master], facts=replace(snapshot.facts, last_number=last))
    return grown.logged(Entry("master", words=used), note, who)


def prepare(snapshot: Snapshot, pipeline: Pipeline, inputs: Inputs) -> Encoded:
    """Only what the project lacks is encoded."""
    pile, labelled, relabelled = Spool(), [], []
    with snapshot.store.reading():
        for shard in inputs.pile.shards():
            pile.extend(m for m, same in _compared(snapshot, pipeline, inputs.pile.at(shard), False) if same is None)
        for mention, same in _compared(snapshot, pipeline, inputs.labelled, True):
            # The same file again must not undo a label that the curator has corrected since.
            if same is None or mention.type not in _labels_so_far(snapshot, same.group):
                labelled.append(mention)
                relabelled += [same.row] if same else []
    pile.sort()
    labelled.sort(key=lambda m: (m.text, m.start, m.end, m.id))
    vectors = pipeline.embed(labelled, snapshot.facts.model.own_space) if labelled else snapshot.groups.means[:0]
    repeated = len(inputs.pile) + len(inputs.labelled) - len(pile) - len(labelled)
    families = represent_all(pipeline, pile)
    return Encoded(snapshot.facts.generation, pile, families, Batch(labelled, vectors), relabelled, repeated)


def add(before: Snapshot, pipeline: Pipeline, inputs: Inputs, encoded: Encoded, note: str, who: str | None) -> Addition:
    snapshot = with_master(before, inputs.master, note, who)
    arrived, new_master = len(encoded.pile) + len(encoded.labelled), snapshot is not before
    if not arrived and not new_master:
        return Addition(0, 0, encoded.repeated, (), (), len(before.curation.conflicts))
    recognised = tuple(snapshot.curation.recognised.items()) if new_master else ()
    facts = replace(snapshot.facts, batches=snapshot.facts.batches + bool(len(encoded.pile)))
    snapshot = without(snapshot.but(facts=facts), mentions.at(snapshot.db, encoded.relabelled))
    snapshot = _taken_in(snapshot, pipeline, inputs, encoded, before.trees[-1])

    size, model = int(snapshot.tally(PILE).sum()), facts.model
    due = size >= (1 + REFIT_GROWTH) * model.fitted_on or new_master or len(encoded.labelled)
    refit = due and size and not model.own_space and not facts.run.recipe.trains("cluster")
    if refit:
        snapshot = regroup(snapshot, pipeline)
    if not refit or size > MOST_FITTED:
        snapshot = sprout(snapshot, pipeline, before.sizes)
    made = tuple(draft.id for draft in snapshot.drafts[len(before.drafts) :])
    if arrived or made:
        snapshot = snapshot.logged(Entry("add", created=made, counts=(arrived, facts.batches)), note, who)
    save(before, snapshot, pipeline)
    conflicts = len(snapshot.curation.conflicts)
    return Addition(len(encoded.pile), len(encoded.labelled), encoded.repeated, made, recognised, conflicts)


def _taken_in(snapshot: Snapshot, pipeline: Pipeline, inputs: Inputs, encoded: Encoded, old: Ontology) -> Snapshot:
    inserter, model = Inserter(snapshot, inputs.days), snapshot.facts.model
    if changed := {id: as_mention(type_) for id, type_ in snapshot.trees[-1].items() if type_ != old.get(id)}:
        inserter.take_names(list(changed), pipeline.embed(list(changed.values()), model.own_space))
    inserter.take_labelled(encoded.labelled, list(map(pipeline.services.dictionary.family, encoded.labelled.mentions)))
    for families, prediction in judge_all(pipeline, encoded.pile, encoded.families):
        inserter.take_pile(prediction.batch, families, *pipeline.decide(prediction, model))
    return snapshot.but(groups=inserter.groups, loaded_index=None)


def _compared(
    snapshot: Snapshot, pipeline: Pipeline, given: Sequence[Mention], labelled: bool
) -> Iterator[tuple[Mention, mentions.Stored | None]]:
    """Each mention, and the same one in the project. Files often number from 1, so a taken id gets a suffix."""

    def content(mention: Mention) -> tuple[object, ...]:
        return *mention.span, mention.document

    there = mentions.with_ids(snapshot.db, (mention.id for mention in given), labelled)
    clashing = np.array([m.id in there and content(there[m.id].mention) != content(m) for m in given], bool)
    own = [
        replace(m, id=f"{m.id}~{content_id(content(m))}") if clash else m
        for m, clash in zip(given, clashing, strict=True)
    ]
    there |= mentions.with_ids(snapshot.db, (own[row].id for row in np.flatnonzero(clashing)), labelled)
    if renamed := [own[row].id for row in np.flatnonzero(clashing) if own[row].id not in there]:
        sentence = f"{counted(len(renamed), 'mention')} had the id of another in the project, and got a suffix"
        pipeline.services.note(f"{sentence}, as in {renamed[0]!r}.")
    return ((mention, there.get(mention.id)) for mention in own)


def _labels_so_far(snapshot: Snapshot, group: int) -> set[str | None]:
    curation, origin = snapshot.curation, snapshot.groups[group].origin
    return {origin, curation.tree.heir(origin), curation.ids[curation.types[group]]}
