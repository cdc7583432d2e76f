"""The T5_Template baseline: T5 fills in what the central trigger is the trigger word of. Needs the `train` extra."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ontograft.llm.prompts import sentence
from ontograft.nn.cloze import fill_blanks
from ontograft.stages._examples import central
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.services import Services


class Method(Struct, frozen=True):
    # A closed list, since settings are saved with a project, and a project must not choose what is downloaded.
    t5: Literal["t5-small", "t5-base", "t5-large"] = "t5-base"

    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        mentions = [central(cluster) for cluster in clusters]
        texts = [(f"{sentence(m)} In this text, {m.trigger} is the trigger word of", "event.") for m in mentions]
        services.note(f"The names come from {self.t5}.")
        named = zip(fill_blanks(f"google-t5/{self.t5}", texts), mentions, strict=True)
        return [Naming(filler or mention.plain_trigger) for filler, mention in named]
