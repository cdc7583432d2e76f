"""Pretrained BERT's states at the trigger, before any training. Needs the `train` extra."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.arrays import Floats, State
from ontograft.encoders.passages import Layout
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.stages._bert import corpus
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    reads: ClassVar[str] = "bert"

    layout: Layout = "sentence"

    def fit(self, ontology: Ontology, mentions: Sequence[Mention], services: Services) -> tuple[State, Floats]:
        return {}, self.apply({}, mentions, services)

    def apply(self, state: State, mentions: Sequence[Mention], services: Services) -> Floats:
        return corpus(mentions, self.layout, services).untrained()
