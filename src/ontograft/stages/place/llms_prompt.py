"""The LLMs_Prompt baseline: an LLM picks the parent from a list of the types. Needs --llm."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.arrays import State
from ontograft.llm.address import no_llm
from ontograft.llm.prompts import HALTON_DECODING, quoted, shown
from ontograft.llm.replies import first_line
from ontograft.model.ontology import name_key
from ontograft.stages._examples import central, listed_types, solved
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.services import Services

PROMPT = """\
An event ontology has these types: {types}
The trigger in the last sentence below expresses a type that is not among them. Under which listed type does it belong?
Answer with one name from the list and nothing else.

{example}{query}
Answer:"""


class Method(Struct, frozen=True):
    asks_llm: ClassVar[bool] = True

    def fit(self, known: Known, services: Services) -> State:
        return {}

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]:
        if services.llm is None:
            raise no_llm("place=llms-prompt")
        tree = known.ontology
        listed = [listed_types(known, cluster) for cluster in clusters]
        choices = [{name_key(tree[id].name): id for id in reversed(ids)} for ids in listed]
        example = "".join(
            f"{shown(m)}\nAnswer: {quoted(tree[tree[id].parent or id].name)}\n\n" for m, id in solved(known, 1)
        )
        prompts = [
            PROMPT.format(types=quoted([tree[id].name for id in ids]), example=example, query=shown(central(cluster)))
            for ids, cluster in zip(listed, clusters, strict=True)
        ]

        def chosen(number: int, reply: str) -> str | None:
            return choices[number].get(name_key(first_line(reply).removeprefix("Answer:").strip(' "')))

        services.note(f"The parents were chosen by the LLM {services.llm.name}.")
        replies = services.llm.ask(
            "placing", prompts, str, lambda *answer: bool(chosen(*answer)), decoding=HALTON_DECODING
        )
        parents = [chosen(number, reply or "") for number, reply in enumerate(replies)]
        # A reply carries no measure of confidence.
        return [Placement(parent, 0.5) if parent else Placement(tree.root, 0.0) for parent in parents]
