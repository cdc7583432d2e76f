"""HALTON's in-context naming: an LLM names the central mention after three solved examples. Else trigger-sel."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.llm.prompts import HALTON_DECODING, quoted, shown
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.stages._examples import central, joined_path, solved
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.name import trigger_sel
from ontograft.stages.name._cleaning import is_name, last_part
from ontograft.stages.services import Services

SOLVED_EXAMPLES = 3
SYSTEM = "You give names to types of events."
INSTRUCTION = "Name the type of event that the trigger expresses in its sentence. Answer with one short, clear word."


class Method(Struct, frozen=True):
    asks_llm: ClassVar[bool] = True

    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        fallbacks = trigger_sel.Method().apply(known, clusters, placements, services)
        if services.llm is None:
            services.note("No LLM was named, so the names come from Trigger_Sel: a trigger drawn at random.")
            return fallbacks
        tree = known.ontology
        examples = [
            _case(m, tree, tree[id].parent) + quoted(tree[id].name)[1:-1] for m, id in solved(known, SOLVED_EXAMPLES)
        ]
        prompts = [
            "\n\n".join([INSTRUCTION, *examples, _case(central(cluster), tree, placement.parent)])
            for cluster, placement in zip(clusters, placements, strict=True)
        ]
        services.note(f"The names come from the LLM {services.llm.name}.")
        replies = services.llm.ask(
            "naming", prompts, str, lambda _, reply: is_name(last_part(reply)), system=SYSTEM, decoding=HALTON_DECODING
        )
        named = zip(replies, fallbacks, strict=True)
        return [Naming(last_part(reply).lower()) if reply else fallback for reply, fallback in named]


def _case(mention: Mention, tree: Ontology, parent: str | None) -> str:
    """An example up to the name, which follows the path in the answer."""
    path = quoted(joined_path(tree, parent))
    return f"{shown(mention)}\nPath: {path}\nQuestion: What is this type of event called?\nAnswer: {path[1:-1]}:"
