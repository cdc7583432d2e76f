"""Pretrained BERT's states at the trigger, before any training. Needs the `train` extra."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.arrays import Floats, State
from ontograft.encoders.passages import Layout
from ontograft.mention import Mention
from ontograft.ontology import Ontology
from ontograft.services import Services
from ontograft.stages._bert import corpus


class Method(Struct, frozen=True):
    reads_with: ClassVar[str] = "bert"

    layout: Layout = "sentence"

    def fit(self, ontology: Ontology, mentions: Sequence[Mention], services: Services) -> tuple[State, Floats]:
        return {}, self.apply({}, mentions, services)

    def apply(self, state: State, mentions: Sequence[Mention], services: Services) -> Floats:
        return corpus(mentions, self.layout, services).untrained()
