"""ConceptE's conceptualisation: one request for each sentence, with all of its triggers. No label is shown."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ontograft.llm.client import Client
from ontograft.llm.prompts import CONCEPTE_DECODING, quoted, sentence
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.results import Concept

STYLE_SAMPLES = 5
TRIGGERS_A_REQUEST = 12

SYSTEM = "You are an expert in information extraction. The events are already identified, and you abstract them."
PROMPT = """\
For each event in the input, say what kind of event its trigger expresses in this sentence.

- concept_name: a brief category that other sentences could share, about as fine as a leaf of an event ontology{style}.
  It is not the trigger word itself, and it names no person, place or time.
- concept_description: one short sentence on what the trigger means here.
- Use the sentence alone. Return every trigger unchanged and in the same order, and add no other field.
- Reply with JSON only.

Input: {{"sentence": "Gunmen stormed the outpost at dawn.", "events": [{{"trigger": {{"text": "stormed"}}}}]}}
Output: {{"events": [{{"trigger": {{"text": "stormed", "concept_name": "Attack", \
"concept_description": "Someone uses force against a person or place."}}}}]}}

Input: {query}
Output:"""


class Trigger(Struct):
    text: str
    concept_name: str
    concept_description: str


class Event(Struct):
    trigger: Trigger


class Events(Struct):
    events: list[Event]


def ask(llm: Client, mentions: Sequence[Mention], ontology: Ontology | None) -> list[Concept | None]:
    """None for the mentions of a sentence that got no usable reply."""
    by_sentence: dict[str, list[int]] = {}
    for row in sorted(range(len(mentions)), key=lambda row: (mentions[row].start, mentions[row].end)):
        by_sentence.setdefault(sentence(mentions[row]), []).append(row)
    requests = [
        (text, rows[first : first + TRIGGERS_A_REQUEST])
        for text, rows in by_sentence.items()
        for first in range(0, len(rows), TRIGGERS_A_REQUEST)
    ]
    style = _style(ontology)
    queries = [
        {"sentence": text, "events": [{"trigger": {"text": mentions[row].trigger}} for row in rows]}
        for text, rows in requests
    ]

    def answers(number: int, reply: Events) -> list[Concept | None]:
        """A model may list further events that it sees in the sentence."""
        unread = (event.trigger for event in reply.events)
        asked = (mentions[row].trigger for row in requests[number][1])
        return [next((_concept(trigger) for trigger in unread if trigger.text == text), None) for text in asked]

    prompts = [PROMPT.format(style=style, query=quoted(query)) for query in queries]
    replies = llm.ask(
        "concepts",
        prompts,
        Events,
        lambda *reply: all(answers(*reply)),
        system=SYSTEM,
        decoding=replace(CONCEPTE_DECODING, limit=1024),
    )
    concepts: list[Concept | None] = [None] * len(mentions)
    for number, reply in enumerate(replies):
        for row, concept in zip(requests[number][1], answers(number, reply) if reply else (), strict=False):
            concepts[row] = concept
    return concepts


def _concept(trigger: Trigger) -> Concept | None:
    name, description = trigger.concept_name.strip(), trigger.concept_description.strip()
    return Concept(name, description) if name and description else None


def _style(ontology: Ontology | None) -> str:
    """Leaves from across the given tree."""
    if ontology is None:
        return ""
    names = sorted(t.name for t in ontology.values() if t.parent and not t.deprecated and not ontology.children(t.id))
    samples = names[:: max(1, len(names) // STYLE_SAMPLES)][:STYLE_SAMPLES]
    return f", in the style of {quoted(samples)}" if samples else ""
