"""After a classifier is fitted again, gives each undecided mention its own new type and score."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as with_fields

from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import PILE
from ontograft.stages.data import NO_GUIDE, Batch
from ontograft.stages.pipeline import Pipeline
from ontograft.store import mentions
from ontograft.store.spool import SHARD
from ontograft.update.insert import Grouper


def recode(snapshot: Snapshot, pipeline: Pipeline) -> Snapshot:
    curation, predictor, grouper = snapshot.curation, Predictor(snapshot, pipeline), Grouper(snapshot)
    free = snapshot.positions(np.flatnonzero(curation.free & ~snapshot.groups.held()))
    column, scores = snapshot.index.group.copy(), snapshot.index.score.copy()
    for first in range(0, len(free), SHARD):
        positions = free[first : first + SHARD]
        batch = pipeline.keyed(snapshot.batch(positions))
        answers = predictor.answer(pipeline.predict(batch))
        scores[positions] = answers.scores
        rows = np.flatnonzero(curation.successors[answers.types] != curation.group_codes[column[positions]])
        leaving, sources = batch.take(rows), column[positions[rows]]
        for source in np.unique(sources).tolist():
            grouper.take_out(source, leaving.vectors[sources == source])
        reopened = (snapshot.groups[source].reopened for source in sources)
        typed = [with_fields(m, type=type_) for m, type_ in zip(leaving.mentions, reopened, strict=True)]
        types, unguided = [curation.ids[code] for code in answers.types[rows]], np.full(len(rows), NO_GUIDE)
        column[positions[rows]] = grouper.put(PILE, Batch(typed, leaving.vectors, keys=leaving.keys), types, unguided)
    index = replace(snapshot.index, group=column, score=scores)
    mentions.move(snapshot.db, snapshot.index, index)
    return snapshot.but(groups=grouper.groups, loaded_index=index)
