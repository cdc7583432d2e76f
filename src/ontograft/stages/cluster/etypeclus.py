"""The ETypeClus baseline: spherical clustering in an autoencoder's code, without labels."""

from ontograft.arrays import State
from ontograft.nn import etypeclus
from ontograft.stages.cluster._task import cluster_count
from ontograft.stages.data import Batch, Known, Membership
from ontograft.stages.services import Services


class Method(etypeclus.Settings, frozen=True):
    def fit(self, known: Known, pool: Batch, count: int | None, services: Services) -> State:
        return etypeclus.fit(pool.vectors, cluster_count(pool, count, services), services.seed, self)

    def apply(self, state: State, batch: Batch, services: Services) -> Membership:
        return Membership(etypeclus.predict(state, batch.vectors))
