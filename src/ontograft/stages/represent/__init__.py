"""Stage 1: a vector for each mention."""

from collections.abc import Sequence
from typing import Protocol

from ontograft.arrays import Floats, State
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.stages.services import Services


class Representer(Protocol):
    """It may also have `keys(state, batch, services)`, which gives a string for each mention.

    Only mentions with the same key are grouped. Without that method, the key is the family of the trigger's word.
    With `glosses(state, texts, services)` it also gives vectors for definitions, which are read as "words: meaning".
    """

    def fit(self, ontology: Ontology, mentions: Sequence[Mention], services: Services) -> tuple[State, Floats]:
        """Learn from the labelled mentions and the pile together, and return their vectors too."""

    def apply(self, state: State, mentions: Sequence[Mention], services: Services) -> Floats:
        """Vectors in the same space. A mention's vector does not depend on the other mentions."""
