"""Encodes what is new in some input. That takes long, so it is done before the project is locked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft._util.progress import track
from ontograft._util.workers import batched
from ontograft.curation.snapshot import Snapshot
from ontograft.stages.data import Batch
from ontograft.stages.pipeline import Pipeline
from ontograft.store import spool
from ontograft.store.spool import Spool
from ontograft.update import sampling
from ontograft.update.identity import Difference

# A sample of so many is enough to fit the representer.
MOST_FOR_REPRESENTER = 10_000


@dataclass(frozen=True)
class Arrivals:
    """`keys` are the pile's."""

    pile: Spool
    keys: list[str]
    labelled: Batch

    def batch(self, rows: Sequence[int]) -> Batch:
        return Batch(self.pile.at(rows), self.pile.vectors(rows), keys=[self.keys[row] for row in rows])


def encode(snapshot: Snapshot, pipeline: Pipeline, new: Difference) -> Arrivals:
    """Mentions are sorted by content, so that the order of the input changes nothing."""
    pile = new.pile
    pile.sort()
    examples = sorted(new.labelled, key=lambda m: (m.text, m.start, m.end, m.type or "", m.id))
    keys: list[str] = []

    def keep(batch: Batch) -> None:
        pile.add_vectors(batch.vectors)
        keys.extend(batch.keys)

    if snapshot.is_new and (max(len(pile), len(examples)) <= sampling.MOST_FITTED or pipeline.trains):
        fitted = pipeline.fit_representer(snapshot.trees[-1], [*examples, *pile])
        labelled = fitted.take(np.arange(len(examples)))
        keep(fitted.take(np.arange(len(examples), len(fitted))))
    else:
        width = snapshot.groups.means.shape[1]
        if snapshot.is_new:
            sample = examples[:: 1 + len(examples) // MOST_FOR_REPRESENTER] + pile.at(pile.spread(MOST_FOR_REPRESENTER))
            width = pipeline.fit_representer(snapshot.trees[-1], sample).vectors.shape[1]
        shards = map(pipeline.represent, track(batched(examples, spool.SHARD), "Reading labels", unit="shards"))
        labelled = Batch.join([Batch([], np.empty((0, width), np.float32)), *shards])
    for shard in [] if keys else track(pile.shards(), "Reading mentions", unit="shards"):
        keep(pipeline.represent(pile.at(shard)))
    return Arrivals(pile, keys, labelled)
