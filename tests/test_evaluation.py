import json
import os
import shlex
import subprocess
import sys

import pytest

import ontograft
from ontograft import EventType, InputError, Ontology
from ontograft.analysis import evaluation

TREE = Ontology(
    [
        EventType("root", "root"),
        EventType("X", "X", "root"),
        EventType("N:0", "group", "X", new=True),
        EventType("N:1", "flood", "N:0", new=True),
        EventType("N:2", "fraud", "root", new=True),
    ]
)


def test_open_scores_count_an_untyped_mention_as_wrong():
    pairs = [("X", "X"), (None, "X"), ("N:1", "Flood"), ("N:1", "Flood"), (None, "Flood"), ("X", "Fraud")]
    scores = evaluation.score(TREE, pairs, {"Flood": ["X"], "Fraud": []})
    assert scores["known_accuracy"] == scores["new_accuracy"] == scores["h_score"] == 50
    assert (scores["untyped"], scores["new_types"], scores["true_new_types"]) == (2, 1, 2)
    # The added parent is no part of the path, and the type that nothing matched halves the recall.
    assert (scores["taxo_p"], scores["taxo_r"], scores["rouge_l"]) == (100, 50, 100)


def test_leaving_mentions_untyped_lowers_every_clustering_score():
    right = [("N:1", "Flood"), ("N:2", "Fraud")] * 3
    whole, part = (evaluation.score(TREE, pairs) for pairs in (right, [*right, (None, "Flood"), (None, "Fraud")]))
    for key in ("ari", "nmi", "accuracy", "bcubed"):
        assert whole[key] == 100
        assert part[key] <= 75


def test_types_may_come_with_the_mentions(project, example):
    types = example.gold["types"]
    scores = project.evaluate([m | {"type": types[m["id"]].lower()} for m in example.pile if m["id"] in types])
    assert scores["known_accuracy"] > 95
    assert scores["true_new_types"] == 7
    assert "taxo_f1" not in scores


def test_a_mention_without_a_gold_type_is_named(project, example):
    with pytest.raises(InputError, match="has no gold type"):
        project.evaluate(example.pile, example.folder / "gold.json")


@pytest.mark.parametrize(("setting", "floors"), [("closed", {"bcubed": 70}), ("open", {"h_score": 72})])
def test_evaluate_agrees_with_the_outside_scorer(shared, setting, floors):
    folder = shared / "geneva"
    command = [sys.executable, shared.parent / "score.py", setting, folder]
    environment = os.environ | {"ONTOGRAFT": shlex.join([sys.executable, "-m", "ontograft"])}
    outside = json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)
    given = {"new_types": 40, "all_new": True} if setting == "closed" else {}
    pile = folder / ("pool.jsonl" if given else "mixed.jsonl")
    project = ontograft.expand(pile, ontology=folder / "ontology.tsv", labelled=folder / "labelled.jsonl", **given)
    scores = project.evaluate(folder / "test.jsonl", folder / "gold.json")
    del outside["expand_seconds"]
    assert {key: scores[key] for key in outside} == pytest.approx(outside, abs=0.06)
    assert scores["taxo_f1"] > scores["taxo_f1_best_constant"]
    for key, floor in floors.items():
        assert scores[key] >= floor
