"""HALTON's and ConceptE's clustering: BERT's last block learns from labels, pseudo-labels and neighbours."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ontograft.arrays import Floats, State
from ontograft.model.ontology import Ontology
from ontograft.nn.contrastive import Settings, Trainer, predict
from ontograft.stages._bert import corpus
from ontograft.stages.cluster._task import task
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.services import Services


class Method(Settings, frozen=True):
    layout: Literal["sentence", "concept"] = "sentence"

    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        margins = path_margins(known.ontology, [known.types[number] for number in np.unique(known.labels)])
        return Trainer(task(known, pool, count, self.layout, services), margins, self).fit()

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        scores, vectors = predict(state, corpus(batch.mentions, self.layout, services), self)
        return Membership(scores, vectors=vectors)


def path_margins(ontology: Ontology, types: Sequence[str]) -> Floats:
    """For each pair of types: the nodes on either's path from the root, over those on both, less 1."""
    paths = [{ontology.root, *ontology.path(id)} for id in types]
    return np.array([[len(a | b) / len(a & b) - 1 for b in paths] for a in paths], np.float32)
