"""The SS-VQ-VAE baseline: a learnt codebook row for each type. BERT's last block trains."""

from typing import Literal

from ontograft.arrays import State
from ontograft.nn import ss_vq_vae
from ontograft.stages._bert import corpus
from ontograft.stages.cluster._task import task
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.services import Services


class Method(ss_vq_vae.Settings, frozen=True):
    layout: Literal["sentence", "marked"] = "sentence"

    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        services.note("SS-VQ-VAE trains BERT's last block here, and all of BERT as published.")
        return ss_vq_vae.fit(task(known, pool, count, self.layout, services), self)

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        scores, vectors = ss_vq_vae.predict(state, corpus(batch.mentions, self.layout, services))
        return Membership(scores, vectors=vectors)
