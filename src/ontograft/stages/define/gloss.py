"""The dictionary's gloss of the cluster's main sense."""

from collections.abc import Sequence

from msgspec import Struct

from ontograft.services import Services
from ontograft.stages.data import Batch, Known, Placement


class Method(Struct, frozen=True):
    def apply(
        self,
        known: Known,
        clusters: Sequence[Batch],
        placements: Sequence[Placement],
        names: Sequence[str],
        services: Services,
    ) -> list[str]:
        central = [cluster.mentions[cluster.central_rows()[0]] for cluster in clusters]
        senses = services.dictionary.likeliest([m.trigger for m in central], services.encoder.triggers(central))
        return [f"{sense.definition if sense else name}." for sense, name in zip(senses, names, strict=True)]
