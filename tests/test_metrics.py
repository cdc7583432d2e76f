import numpy as np
import pytest

from ontograft import EventType, Ontology
from ontograft.analysis import evaluation, metrics
from ontograft.stages.metrics import bcubed, best_matching

TABLE = metrics.contingency(list(zip("112223", "AAABBC", strict=True)), "123", "ABC")


def test_clustering_scores_of_the_worked_example():
    tree = Ontology([EventType("root", "root"), *(EventType(id, id, "root", new=True) for id in "123")])
    scores = evaluation.score(tree, list(zip("112223", "AAABBC", strict=True)))
    assert [scores[name] for name in ("ari", "nmi", "accuracy", "bcubed")] == [31.82, 68.53, 83.33, 77.78]


def test_taxo_scores_of_the_worked_example():
    scores = metrics.taxo(TABLE, [["X", "Y", "Z"], [], []], [["X", "Y"], ["X"], []])
    assert scores == pytest.approx((0.5556, 0.6667, 0.6061), abs=5e-5)


def test_best_constant_tries_each_gold_path():
    # X for all: precision (1 + 1 + 0) / 3 and recall (1/2 + 1 + 0) / 3.
    assert metrics.best_constant(TABLE, [["X", "Y"], ["X"], []]) == pytest.approx(4 / 7)


def test_taxo_matches_greedily_where_the_hungarian_method_would_not():
    table = np.array([[5.0, 4], [3, 0]])
    assert best_matching(table) == [(0, 1), (1, 0)]
    assert metrics.greedy_matching(np.array([[9.0, 4], [3, 0]])) == [(0, 0)]


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        (["change_vir", "damaging"], ["Change_vir", "AlterBadState", "Damaging"], 0.8),
        (["giving"], ["event_type", "Giving"], 2 / 3),
        (["a b a"], ["b a b"], 2 / 3),
    ],
)
def test_rouge_l(predicted, gold, expected):
    assert metrics.rouge_l(predicted, gold) == pytest.approx(expected)


def test_stems_come_from_three_words_and_the_last_dotted_part():
    assert metrics.shares_stem("Cell or tissue growth", "Life.Growing")
    assert not metrics.shares_stem("one two three growth", "Growth")
    assert not metrics.shares_stem("Life", "Life.Die")


def test_a_mention_in_no_cluster_earns_nothing_in_bcubed():
    # Two of three mentions are together: precision 2/3, and recall 2 * (2/3) / 3.
    assert bcubed(np.array([[2.0]]), np.array([3.0])) == pytest.approx(8 / 15)
