import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from ontograft.arrays import unit
from ontograft.stages.cluster._count import CUT, count_types, cut_for
from ontograft.stages.cluster._ensemble import _ward, consensus
from ontograft.stages.grouping import Grouping


def blobs(count, each, noise, seed=0, shared=0.0):
    """Unit vectors around `count` directions. With `shared`, the directions come in close pairs."""
    rng = np.random.default_rng(seed)
    centres = unit(
        unit(rng.normal(size=(count, 200))) + shared * unit(rng.normal(size=(count, 200)))[np.arange(count) // 2]
    )
    labels = np.repeat(np.arange(count), each)
    return unit(centres[labels] + noise * unit(rng.normal(size=(len(labels), 200)))).astype(np.float32), labels


@pytest.mark.parametrize("seed", range(10))
def test_weighted_ward_equals_scipys_on_repeated_points(seed):
    rng = np.random.default_rng(seed)
    points, weights = unit(rng.normal(size=(25, 4))), rng.integers(1, 5, 25)
    expected = fcluster(linkage(np.repeat(points, weights, axis=0), "ward"), 5, "maxclust")
    assert adjusted_rand_score(expected, np.repeat(_ward(points @ points.T, weights, 5), weights)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_consensus_finds_planted_groups_whatever_the_seed(seed):
    points, labels = blobs(8, 12, 1.0)
    assert adjusted_rand_score(labels, consensus(points, np.ones(96, int), 8, 16, 2.5, seed)) == 1


def test_the_count_ignores_what_is_too_rare_to_be_a_type():
    points, _ = blobs(6, 10, 0.7)
    strays, _ = blobs(40, 1, 0, seed=1)
    assert count_types(np.concatenate([points, strays]), np.r_[np.full(60, 5), np.ones(40, int)], CUT, 1000) == 6
    assert count_types(strays, np.ones(40, int), CUT, 1000) == 0


def test_a_fine_tree_lowers_the_cut():
    points, labels = blobs(20, 5, 0.4, shared=1.0)
    labelled = Grouping(np.arange(100), points, np.ones(100, int), [""] * 100)
    assert cut_for(labelled, labels // 2) == pytest.approx(CUT)
    assert cut_for(labelled, labels) < CUT - 0.1
