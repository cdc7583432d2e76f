"""Makes a new project: `expand`, after its input has been read."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import msgspec
import numpy as np

from ontograft._util.progress import track
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import Groups
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.state import Draft, Facts, Model
from ontograft.stages.data import Batch, Known
from ontograft.stages.drafts import drafts_of, new_ids
from ontograft.stages.pipeline import Pipeline, Prediction, sorted_tree
from ontograft.store.spool import Spool
from ontograft.store.store import Store
from ontograft.update.insert import Inserter
from ontograft.update.rare_types import sprout
from ontograft.update.sampling import MOST_FITTED, sample
from ontograft.update.save import save

# The representer only needs the lie of the land.
MOST_FOR_REPRESENTER = 10_000


def found(
    pipeline: Pipeline,
    tree: Ontology,
    labelled: Sequence[Mention],
    pile: Spool,
    days: Mapping[str, int],
    count: int | None,
) -> Store:
    """Fit every stage, and propose `count` new types, or as many as seem to be missing."""
    labelled = sorted(labelled, key=lambda m: (m.text, m.start, m.end, m.type or "", m.id))
    pile.sort()
    # A recipe that trains is a published method, which has all its data.
    whole = len(pile) <= MOST_FITTED or pipeline.run.recipe.trains("cluster")
    opening = pile.at(pile.spread(len(pile) if whole else MOST_FOR_REPRESENTER))
    vectors = pipeline.fit_representer(tree, [*labelled, *opening])
    # Not earlier, since `--encoder` stands for the first model that is asked for.
    family = pipeline.services.dictionary.family
    known = Known(sorted_tree(tree), Batch(labelled, vectors[: len(labelled)]), pipeline.represent)
    if whole:
        fitted, families = Batch(opening, vectors[len(labelled) :]), list(map(family, opening))
    else:
        families = represent_all(pipeline, pile)
        numbers: dict[str, int] = {}
        rows, weights = sample(np.array([numbers.setdefault(own, len(numbers)) for own in families]), MOST_FITTED)
        fitted = Batch(pile.at(rows), pile.vectors(rows), None, weights)

    prediction = pipeline.fit(known, fitted, count)
    own_space = prediction.batch is not fitted
    if own_space:
        known = Known(known.ontology, pipeline.refined(known.examples, True), partial(pipeline.embed, own_space=True))
    last = tree.last_number(pipeline.run.prefix, pipeline.run.base_iri)
    drafts, cluster_types = _propose(pipeline, known, prediction, count, last)
    model = Model(tuple(known.types), cluster_types, len(pile), own_space)

    store = Store.blank()
    with store.changing():
        facts = Facts(secrets.token_hex(8), pipeline.run, model, last)
        snapshot = Snapshot(store, facts, [tree], drafts, [], Groups([], np.empty((0, 0), np.float32)))
        inserter = Inserter(snapshot, days)
        inserter.take_names(known.types, known.described)
        inserter.take_labelled(known.examples, list(map(family, labelled)))
        for own, judged in [(families, prediction)] if whole else judge_all(pipeline, pile, families):
            inserter.take_pile(judged.batch, own, *pipeline.decide(judged, model))
        snapshot = snapshot.but(groups=inserter.groups)
        if count is None and not whole:
            snapshot = sprout(snapshot, pipeline)
        run = msgspec.structs.replace(pipeline.run, notes=tuple(pipeline.services.notes))
        save(None, snapshot.but(facts=msgspec.structs.replace(snapshot.facts, run=run)), pipeline)
    return store


def represent_all(pipeline: Pipeline, pile: Spool) -> list[str]:
    """Give the spool its vectors, and return each mention's family."""
    families: list[str] = []
    for shard in track(pile.shards(), "Reading mentions", unit="shards"):
        mentions = pile.at(shard)
        pile.add_vectors(pipeline.represent(mentions))
        families += map(pipeline.services.dictionary.family, mentions)
    return families


def judge_all(pipeline: Pipeline, pile: Spool, families: Sequence[str]) -> Iterator[tuple[Sequence[str], Prediction]]:
    for shard in track(pile.shards(), "Typing mentions", unit="shards"):
        yield families[shard.start : shard.stop], pipeline.judge(Batch(pile.at(shard), pile.vectors(shard)))


def _propose(
    pipeline: Pipeline, known: Known, prediction: Prediction, count: int | None, last: int
) -> tuple[list[Draft], tuple[str | None, ...]]:
    """The drafts, and the id of each cluster."""
    members = pipeline.members(prediction)
    if count and len(members) < count:
        pipeline.services.note(f"Asked for {count} new types, but the mentions support only {len(members)}.")
    findings = pipeline.describe(known, [prediction.batch.take(rows) for rows in members.values()], new_parents=True)
    ids = new_ids(pipeline.run.prefix, last, len(findings))
    id_of_cluster = dict(zip(members, ids, strict=False))
    clusters = 0 if prediction.membership is None else prediction.membership.scores.shape[1]
    return drafts_of(findings, ids, 1), tuple(map(id_of_cluster.get, range(clusters)))
