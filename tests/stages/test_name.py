import pytest

import ontograft
from ontograft.model.ontology import name_key, name_words
from tests.marked import record

FIRMS = ["bakery", "mill", "brewery", "bank", "garage", "dairy"]


def grow(type_names, *templates, count=1):
    tree = [{"parent": "Top", "child": name} for name in type_names]
    pile = [record(template.format(firm)) for template in templates for firm in FIRMS]
    return ontograft.expand(pile, ontology=tree, new_types=count, all_new=True).proposals


@pytest.mark.parametrize(
    ("type_names", "expected"),
    [
        (["Storm_damage", "Election", "Theft"], "Evacuation_or_leaving"),
        (["Storm Damage", "Election", "Theft"], "Evacuation or Leaving"),
        (["StormDamage", "Election", "Theft"], "EvacuationOrLeaving"),
        (["storm-damage", "election", "theft"], "evacuation-or-leaving"),
        (["STORM_DAMAGE", "ELECTION", "THEFT"], "EVACUATION_OR_LEAVING"),
        (["Life:Die", "Life:Be-Born", "Justice:Sue", "Personnel:Elect"], "Evacuate-or-Leave"),
        (["Killing", "Arriving", "Theft"], "Evacuating or leaving"),
    ],
)
def test_a_name_covers_the_cluster_in_the_trees_style(type_names, expected):
    (proposal,) = grow(type_names, "Crews [evacuated] the {}.", "Crews [left] the {}.")
    assert proposal.name == expected


@pytest.mark.parametrize(
    ("trigger", "expected"),
    [
        ("stopped", "Stopping"),
        ("gave", "Giving"),
        ("freed", "Freeing"),
        ("tied", "Tying"),
        ("took over", "Taking over"),
    ],
)
def test_gerunds_are_spelt_right(trigger, expected):
    assert grow(["Killing", "Arriving"], f"The {{}} [{trigger}] it.")[0].name == expected


def test_a_name_that_the_tree_has_is_not_used_again():
    (proposal,) = grow(["Evacuation", "Theft"], "Crews [evacuated] the {}.")
    assert name_key(proposal.name) != "evacuation"
    assert proposal.name.replace(" ", "").isalpha()


def test_names_are_short_and_definitions_are_distinct_sentences(project):
    assert len({name_key(type_.name) for type_ in project.ontology.values()}) == len(project.ontology)
    assert len({proposal.definition for proposal in project.proposals}) == len(project.proposals)
    for proposal in project.proposals:
        assert len(name_words(proposal.name)) <= 3
        assert proposal.definition[0].isupper()
        assert proposal.definition.index(".") == len(proposal.definition) - 1


def test_unrelated_words_do_not_share_a_name():
    templates = ["Crews [evacuated] the {}.", "The {} was [evacuated].", "The {} [baked] bread."]
    assert grow(["Theft", "Election"], *templates)[0].name == "Evacuation"


@pytest.mark.parametrize("template", ["A hand was [caught] in the {}'s press.", "The storm [produced] hail at the {}."])
def test_a_name_is_no_agent_noun(template):
    assert not grow(["Theft", "Election"], template)[0].name.endswith("er")


def test_a_definition_has_the_sense_of_the_sentences():
    by_wire = [
        "At the {}, a live wire [shocked] an electrician.",
        "A worker was [shocked] by a 480-volt circuit at the {}.",
    ]
    by_wire.append("He touched an energized cable and was [shocked] at the {}.")
    assert "electrical" in grow(["Theft", "Election"], *by_wire)[0].definition
    assert "disgust" in grow(["Theft", "Election"], "News of the {}'s scandal [shocked] the town.")[0].definition


def test_general_words_come_after_the_kind_of_event_that_the_tree_has():
    templates = ["The {} [used] a ladder.", "Staff [used] the {}'s van.", "A boiler [exploded] at the {}."]
    proposals = grow(["Fire", "Flood"], *templates, count=2)
    assert [(proposal.name, proposal.weak) for proposal in proposals] == [("Explosion", False), ("Use", True)]
