import json

import ontograft
from tests.llm.scripted import server  # noqa: F401


def grow(example, server, pile=None):  # noqa: F811
    given = {"ontology": example.tree, "labelled": example.labelled, "llm": server.model, "llm_url": server.url}
    return ontograft.expand(pile or example.pile, **given)


def helpful(prompt, request):
    if '"same"' in prompt:
        return json.dumps({"same": "vandalised" in prompt and "defaced" in prompt})
    if '"parent"' in prompt:
        return json.dumps({"parent": "Politics" if "protest" in prompt and "Politics" in prompt else "Event"})
    return json.dumps({"name": "financial crime" if "defrauded" in prompt else "Theft"})


def test_the_llm_merges_places_and_names_where_the_method_is_unsure(example, server):  # noqa: F811
    server.script = helpful
    proposals = {trigger: p for p in grow(example, server).proposals for trigger, _ in p.triggers}
    assert proposals["vandalised"] is proposals["defaced"]
    assert proposals["protest"].parent == "Politics"
    assert proposals["defrauded"].name == "Financial crime"
    assert (proposals["flooded"].name, proposals["flooded"].parent) == ("Flood", "Disaster")
    assert "Theft" not in {proposal.name for proposal in proposals.values()}


def test_useless_replies_change_nothing(example, project, server):  # noqa: F811
    server.script = lambda prompt, request: "I would rather not say."
    assert grow(example, server).proposals == project.proposals


def test_the_questions_are_bounded_by_the_types_and_not_the_mentions(example, server):  # noqa: F811
    server.script = helpful
    pile = [m | {"id": f"{m['id']}-{copy}"} for m in example.pile for copy in range(10)]
    proposals = grow(example, server, pile).proposals
    assert 0 < len(set(server.prompts)) <= 2 * (len(proposals) + 1)
