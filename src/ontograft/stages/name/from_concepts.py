"""ConceptE's naming: an LLM names the cluster from its five commonest concepts. Else top1-concept."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.llm.prompts import CONCEPTE_DECODING, CONTEXT_CHARACTERS, quoted
from ontograft.model.results import Concept
from ontograft.stages._examples import joined_path, listed_types
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.name import top1_concept
from ontograft.stages.name._cleaning import hyphenated, is_name, last_part
from ontograft.stages.services import Services

CONCEPTS_SHOWN = 5
PROMPT = """\
Name a new type in an event ontology.

The names of existing types, as a guide to style only: {types}
The path down to the new type's parent: {path}
The commonest concepts among its mentions:
{concepts}

Give a short, reusable name for the whole type. It must be narrower than the parent, cover all of these concepts, and \
fit the style. Write no sentence and no explanation.
Reply with nothing but a JSON object whose key "event_type_name" holds that name."""


class Reply(Struct):
    event_type_name: str


class Method(Struct, frozen=True):
    asks_llm: ClassVar[bool] = True

    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        fallbacks = top1_concept.Method().apply(known, clusters, placements, services)
        if services.llm is None:
            services.note("No LLM was named, so the names come from Top1_Concept: the commonest concept.")
            return fallbacks
        prompts = [
            PROMPT.format(
                types=quoted([known.ontology[id].name for id in listed_types(known, cluster)[1:]]),
                path=quoted(joined_path(known.ontology, placement.parent)),
                concepts="\n".join(map(quoted, _commonest(services.concepts.of(cluster.mentions)))),
            )
            for cluster, placement in zip(clusters, placements, strict=True)
        ]
        services.note(f"The names come from the LLM {services.llm.name}.")
        replies = services.llm.ask(
            "naming", prompts, Reply, lambda _, r: is_name(last_part(r.event_type_name)), decoding=CONCEPTE_DECODING
        )
        named = zip(replies, fallbacks, strict=True)
        return [Naming(hyphenated(reply.event_type_name)) if reply else fallback for reply, fallback in named]


def _commonest(concepts: Sequence[Concept]) -> list[dict[str, object]]:
    descriptions = {concept.name: concept.description for concept, _ in reversed(Counter(concepts).most_common())}
    counts = Counter(concept.name for concept in concepts).most_common(CONCEPTS_SHOWN)
    return [
        {"concept": name, "count": count, "description": descriptions[name][:CONTEXT_CHARACTERS]}
        for name, count in counts
    ]
