"""An optional stage: how a curator's decisions change the answers for further mentions, without a refit."""

from typing import Protocol

from ontograft.stages.data import Answers, Batch
from ontograft.stages.services import Services
from ontograft.stages.typed_groups import TypedGroups


class Feedback(Protocol):
    def apply(self, groups: TypedGroups, batch: Batch, answers: Answers, services: Services) -> Answers:
        """The fitted stages' answers, with `guides` or better `probabilities`. Some group is decided or held."""
