import pytest

import ontograft
from tests.marked import record

TREE = [
    {"parent": "Event", "child": "Harm"},
    {"parent": "Harm", "child": "Killing"},
    {"parent": "Event", "child": "Sale"},
]
PEOPLE = ["guard", "driver", "farmer", "clerk", "sailor", "tourist", "porter", "miner", "tailor", "cook"]
PLACES = ["at the docks", "near the bridge", "in the square", "outside the mill"]


def about(verb, type=None, places=PLACES):
    return [record(f"Gunmen [{verb}] a {person} {place}.", type) for place in places for person in PEOPLE]


@pytest.mark.parametrize(("labels", "times", "expected"), [(40, 40, False), (40, 1, True), (1, 40, True)])
def test_a_near_word_is_new_only_if_the_labels_should_have_had_it(labels, times, expected):
    pile = about("killed", places=["at dawn", "at dusk", "at noon", "at night"]) + about("murdered")[:times]
    project = ontograft.expand(pile, ontology=TREE, labelled=about("killed", "Killing")[:labels])
    killed, murdered = project.assign([pile[0], pile[-1]])
    assert killed.type == "Killing"
    assert (murdered.type == "Killing") is expected


def test_a_grouping_type_takes_no_mentions():
    project = ontograft.expand(about("harmed"), ontology=TREE, labelled=about("killed", "Killing"))
    assert [proposal.size for proposal in project.proposals] == [40]


def typed_without_labels(tree, *templates):
    pile = [record(template.format(person)) for template in templates for person in PEOPLE]
    project = ontograft.expand(pile, ontology=[{"parent": "Event", **type_} for type_ in tree])
    return [answer.type if answer.type in project.base else None for answer in project.assign(pile[:: len(PEOPLE)])]


@pytest.mark.parametrize(
    "described", [{"definition": "Someone is taken into custody by the police."}, {"synonyms": "arrest|detention"}]
)
def test_a_definition_or_a_synonym_finds_a_type_whose_name_says_nothing(described):
    tree = [{"child": "Code 17", **described}, {"child": "Flood"}, {"child": "Election"}]
    templates = ["Police [arrested] a {}.", "Officers [detained] the {}.", "The {} [baked] bread."]
    assert typed_without_labels(tree, *templates) == ["Code 17", "Code 17", None]


def test_a_long_name_takes_its_own_word_and_not_a_broad_one():
    caught = "Caught in or compressed by equipment"
    tree = [{"child": name} for name in (caught, "Water vehicle incidents", "Animal incidents", "Chemical weapon")]
    templates = ["The {}'s hand was [caught] in a press.", "The {} [used] a ladder.", "The {} [began] a shift."]
    assert typed_without_labels(tree, *templates) == [caught, None, None]


def test_a_type_named_for_a_thing_takes_a_word_only_where_the_sentences_have_that_thing():
    definition = "An attacker kills themselves and others with a bomb that they carry."
    tree = [{"child": "Suicide bomb", "definition": definition}, {"child": "Peaceful protest"}, {"child": "Agreement"}]
    others = ["The {} [baked] bread.", "A {} [protested] outside."]
    assert typed_without_labels(tree, "Gunmen [killed] a {}.", *others) == [None, None, "Peaceful protest"]
    assert typed_without_labels(tree, "A suicide bomber [killed] a {}.", *others)[0] == "Suicide bomb"
