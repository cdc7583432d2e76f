"""The figure that the papers publish: that of the epoch whose clusters agree best with the pool's gold labels.

It is worked out from weights that the training left behind, after `expand` has finished.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from ontograft.analysis import metrics
from ontograft.arrays import Ints, State
from ontograft.nn.training import kept_state
from ontograft.stages.data import Batch
from ontograft.stages.metrics import bcubed
from ontograft.stages.pipeline import Pipeline


def best_epoch(
    pipeline: Pipeline, epochs: Sequence[Path], pool: Batch, test: Batch, gold: Mapping[str, str]
) -> dict[str, float]:
    """No scores if the pool lacks gold labels, or if the cache has dropped an epoch."""
    if not epochs or not all(map(Path.exists, epochs)) or not all(mention.id in gold for mention in pool.mentions):
        return {}

    def clusters(state: State, batch: Batch) -> Ints:
        return np.asarray(pipeline.method("cluster").apply(state, batch, pipeline.services).scores.argmax(axis=1))

    pool_types, test_types = ([gold[mention.id] for mention in batch.mentions] for batch in (pool, test))
    best = int(np.argmax([adjusted_rand_score(pool_types, clusters(kept_state(path), pool)) for path in epochs]))
    assigned = list(map(str, clusters(kept_state(epochs[best]), test)))
    table = metrics.contingency(
        list(zip(assigned, test_types, strict=True)), sorted(set(assigned)), sorted(set(test_types))
    )
    return {"oracle_bcubed": round(100 * bcubed(table), 2)}
