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
        (["Storm_damage", "Election", "Theft"], "Evacuation_or_donation"),
        (["Storm Damage", "Election", "Theft"], "Evacuation or Donation"),
        (["StormDamage", "Election", "Theft"], "EvacuationOrDonation"),
        (["storm-damage", "election", "theft"], "evacuation-or-donation"),
        (["STORM_DAMAGE", "ELECTION", "THEFT"], "EVACUATION_OR_DONATION"),
        (["Life:Die", "Life:Be-Born", "Justice:Sue", "Personnel:Elect"], "Evacuate-or-Donate"),
        (["Killing", "Arriving", "Theft"], "Evacuating or donating"),
    ],
)
def test_a_name_covers_the_cluster_in_the_trees_style(type_names, expected):
    (proposal,) = grow(type_names, "Crews [evacuated] the {}.", "The {} was [evacuated].", "The {} [donated] bread.")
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
