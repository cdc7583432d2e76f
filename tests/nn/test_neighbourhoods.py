import numpy as np
import pytest

from ontograft.nn.device import array, device, tensor
from ontograft.nn.neighbourhoods import Whitening, agreement, nearest, neighbour_count


def whitened(vectors, labels):
    whitening = Whitening(vectors.shape[1]).to(device())
    whitening.fit(tensor(vectors), labels)
    return array(whitening(tensor(vectors)))


def test_whitening_damps_what_varies_within_known_types():
    rng, types = np.random.default_rng(0), np.repeat(range(4), 20)
    # Each type has a direction of its own, and a louder one that all share stands for tense.
    vectors = np.eye(16)[types] + 0.02 * rng.normal(size=(80, 16))
    vectors[:, -1] = rng.choice([-2, 2], 80)
    pool = vectors[40:]
    before, after = (nearest(space, 20) for space in (pool, whitened(vectors, types[:40])[40:]))
    assert agreement(types[40:], before) < 0.5
    assert agreement(types[40:], after) > 0.8


@pytest.mark.parametrize("labels", [[], [0], [0, 1, 2]])
def test_whitening_needs_no_spread_among_the_labels(labels):
    lengths = np.linalg.norm(whitened(np.eye(9)[:6], np.array(labels, int))[3:], axis=1)
    assert lengths == pytest.approx([3, 3, 3])


def test_the_number_of_neighbours_follows_the_size_of_a_type():
    assert [neighbour_count(pooled, 40) for pooled in (40, 1715, 8282, 10**6)] == [2, 3, 15, 15]


def test_neighbours_go_by_inner_product_and_not_by_angle():
    assert nearest(np.array([[1, 0], [3, 3], [0, 2]], np.float32), 2).tolist() == [[1, 0], [1, 2], [1, 2]]


def test_one_cluster_for_all_earns_no_agreement():
    neighbours = np.array([[1], [0], [3], [2]])
    clusterings = [0, 0, 1, 1], [0, 0, 0, 0], [0, 1, 0, 1]
    assert [agreement(np.array(clusters), neighbours) for clusters in clusterings] == [1, 0, -1]
