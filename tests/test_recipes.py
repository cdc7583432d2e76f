import pytest

from ontograft import InputError
from ontograft.stages.recipes import configure, recipe_names
from ontograft.stages.registry import STAGES


@pytest.mark.parametrize("name", recipe_names())
def test_every_recipe_has_a_method_for_each_stage(name):
    assert tuple(configure(name, {}).steps) == STAGES


def test_settings_are_read_from_text_and_spelt_out():
    steps = configure("graft", {"runs": "4", "place.new-parents": "false"}).steps
    assert steps["cluster"].settings["runs"] == 4
    assert steps["place"].settings["new_parents"] is False
    assert 0 < steps["sort"].settings["threshold"] < 1


def test_a_stages_own_key_wins_over_the_general_one():
    steps = configure("concepte", {"place.epochs": 7, "epochs": 5}).steps
    assert (steps["cluster"].settings["epochs"], steps["place"].settings["epochs"]) == (5, 7)


def test_a_swapped_stage_takes_its_own_settings():
    assert configure("graft", {"cluster": "kmeans", "starts": 2}).steps["cluster"].settings["starts"] == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rns": 3}, "no setting 'rns'.*cluster.runs"),
        ({"runs": 0}, ">= 1.*runs"),
        ({"name": "x"}, "no name method 'x'"),
    ],
)
def test_a_wrong_setting_is_explained(changes, message):
    with pytest.raises(InputError, match=message):
        configure("graft", changes)
