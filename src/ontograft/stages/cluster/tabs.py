"""The TABS baseline: the trigger and a cloze mask give each other pseudo-labels. BERT's last block trains."""

from ontograft.arrays import State
from ontograft.nn import tabs
from ontograft.stages._bert import corpus
from ontograft.stages.cluster._task import task
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.services import Services


class Method(tabs.Settings, frozen=True):
    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        services.note("TABS trains BERT's last block here, and all of BERT as published.")
        return tabs.fit(task(known, pool, count, "cloze", services), self)

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        scores, vectors = tabs.predict(state, corpus(batch.mentions, "cloze", services))
        return Membership(scores, vectors=vectors)
