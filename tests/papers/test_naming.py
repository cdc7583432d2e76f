import json
import re

import numpy as np
import pytest

from ontograft.model.mention import Mention
from ontograft.model.results import Concept
from ontograft.stages.data import Batch, Placement
from ontograft.stages.name import from_concepts, in_context, t5_template, tabs, top1_concept, trigger_sel
from ontograft.stages.services import Services

CONCEPTS = {
    "raided-0": Concept("Armed raid", "Soldiers strike."),
    "stormed-1": Concept("Assault", "A place is taken."),
    "raided-2": Concept("Armed raid", "Soldiers strike."),
    "sang out-0": Concept("Art: Singing", "Someone sings."),
}


@pytest.fixture
def names(known, batch):
    raids = batch(("raided", [1, 0, 0]), ("stormed", [3, 0, 0]), ("raided", [1, 0, 0]))

    def run(module, services, clusters=(raids, batch(("sang out", [0, 0, 1]))), **settings):  # noqa: B008
        placements = [Placement("Attack", 1), Placement("Event", 1)][: len(clusters)]
        return [naming.name for naming in module.Method(**settings).apply(known, clusters, placements, services)]

    return run


def test_trigger_sel_draws_a_triggers_first_word(names):
    drawn = {tuple(names(trigger_sel, Services(seed))) for seed in range(20)}
    assert drawn == {("raided", "sang"), ("stormed", "sang")}


def test_top1_concept_is_cleaned(names):
    assert names(top1_concept, Services(kept_concepts=CONCEPTS)) == ["Armed-raid", "Singing"]


def test_in_context_naming_shows_known_types_and_falls_back_for_one_cluster(names, server, with_llm):
    server.script = lambda prompt, request: "Conflict:Attack:Ambush.\nMore." if "stormed" in prompt else "..."
    assert names(in_context, with_llm) == ["ambush", "sang"]
    prompt = server.prompts[0]
    assert re.findall('Trigger: "(.*)"', prompt) == ["bombed", "sold", "marched", "stormed"]
    assert re.findall("Answer: (.*)", prompt) == [
        "Conflict:Attack",
        "Event:Trade",
        "Conflict:Protest",
        "Conflict:Attack:",
    ]
    assert server.requests[0]["temperature"] == 0.2


def test_naming_from_concepts_counts_them_and_falls_back_for_one_cluster(names, server, with_llm):
    with_llm.kept_concepts.update(CONCEPTS)
    reply = json.dumps({"event_type_name": "Conflict:'Surprise attack'"})
    server.script = lambda prompt, request: reply if "Armed raid" in prompt else "{}"
    assert names(from_concepts, with_llm) == ["Surprise-attack", "Singing"]
    assert '{"concept": "Armed raid", "count": 2, "description": "Soldiers strike."}' in server.prompts[0]
    assert '"Conflict:Attack"' in server.prompts[0]
    assert len(server.requests) == 1 + 5


def alone(text, trigger):
    start = text.index(trigger)
    return [Batch([Mention("m", text, start, start + len(trigger))], np.ones((1, 3), np.float32))]


def test_t5_fills_the_blank_with_a_word_of_its_own(names):
    cluster = alone("The rebels bombed the bridge <extra_id_1> at night.", "bombed")
    (name,) = names(t5_template, Services(), cluster, t5="t5-small")
    assert re.fullmatch(r"[^<>]{1,30}", name)
    assert name != "bombed"


def test_tabs_takes_the_word_that_transformers_puts_at_the_mask(names):
    from transformers import pipeline

    services = Services()
    (name,) = names(tabs, services, alone("The team won the football match.", "match"))
    offers = pipeline("fill-mask", services.bert.name)("The team won the football match. match is a [MASK] event.")
    # The markers around the trigger move the ranking a little.
    assert name in [offer["token_str"] for offer in offers]
