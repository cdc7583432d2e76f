"""Encodes what is new in some input. That takes long, so it is done before the project is locked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ontograft._util.progress import track
from ontograft.curation.snapshot import Snapshot
from ontograft.stages.data import Batch
from ontograft.stages.pipeline import Pipeline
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

    if snapshot.is_new:
        whole = len(pile) <= sampling.MOST_FITTED or pipeline.trains
        sample = pile.at(range(len(pile)) if whole else pile.spread(MOST_FOR_REPRESENTER))
        fitted = pipeline.fit_representer(snapshot.trees[-1], [*examples, *sample])
        labelled = replace(fitted.take(np.arange(len(examples))), taken_from=None)
        if whole:
            keep(fitted.take(np.arange(len(examples), len(fitted))))
    else:
        labelled = pipeline.represent(examples) if examples else Batch([], snapshot.groups.means[:0])
    for shard in [] if keys else track(pile.shards(), "Reading mentions", unit="shards"):
        keep(pipeline.represent(pile.at(shard)))
    return Arrivals(pile, keys, labelled)
