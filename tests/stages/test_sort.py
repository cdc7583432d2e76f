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
