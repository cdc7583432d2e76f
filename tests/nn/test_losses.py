"""Each loss against a value worked out with pencil and `math`."""

from math import e, exp, log

import pytest
import torch

from ontograft.nn import losses
from ontograft.nn.bertscore import greedy_f


def floats(rows, gradient=False):
    return torch.tensor(rows, dtype=torch.float64, requires_grad=gradient)


# KL((.5, .5) || (.9, .1)), and the other way round.
FORTH = 0.5 * log(0.5 / 0.9) + 0.5 * log(0.5 / 0.1)
BACK = 0.9 * log(0.9 / 0.5) + 0.1 * log(0.1 / 0.5)
LOGITS = [[0, 0], [log(9), 0]]


def test_divergence():
    assert losses.divergence(floats([[0.5, 0.5], [1, 0]]), floats([[0.9, 0.1], [0.5, 0.5]])) == pytest.approx(
        [FORTH, log(2)]
    )


@pytest.mark.parametrize(
    ("groups", "margin", "as_printed", "one_pair"),
    [
        ([0, 0], 2, False, FORTH + BACK),
        ([0, 1], 2, False, (2 - FORTH) + (2 - BACK)),
        ([0, 1], 0.4, False, 0.4 - BACK),
        ([0, 0], 2, True, FORTH + BACK),
        ([0, 1], 2, True, 2 - FORTH - BACK),
        ([0, 1], 0.4, True, 0),
    ],
)
def test_pairwise_is_a_mean_over_four_ordered_pairs(groups, margin, as_printed, one_pair):
    assert losses.pairwise(floats(LOGITS), torch.tensor(groups), margin, as_printed).item() == pytest.approx(
        2 * one_pair / 4
    )


def test_pairwise_holds_its_targets_still():
    logits = floats(LOGITS, gradient=True)
    losses.pairwise(logits, torch.tensor([0, 0]), 2).backward()
    # The gradient of KL(target || softmax) is softmax - target, and it counts twice among four pairs.
    assert logits.grad.flatten() == pytest.approx([-0.2, 0.2, 0.2, -0.2])


def test_neighbourhood_without_related_mentions():
    views = floats([[1, 0], [0, 2], [3, 0], [0, 1]])
    loss = losses.neighbourhood(views, torch.zeros(2, 2, dtype=torch.bool), 0.5)
    assert loss.item() == pytest.approx(-log(e**2 / (e**2 + 2)))


def test_a_second_view_inherits_its_mentions_positives():
    views = floats([[1, 0], [0, 2], [3, 0], [0, 1]])
    loss = losses.neighbourhood(views, torch.tensor([[False, True], [False, False]]), 0.5)
    same_mention, other_mention = -log(e**2 / (e**2 + 2)), -log(1 / (e**2 + 2))
    assert loss.item() == pytest.approx(((same_mention + 2 * other_mention) / 3 + same_mention) / 2)


def test_path_margin_sums_the_hinges():
    anchors, positives, negatives = floats([[1, 2], [1, 0]]), floats([[1, 1], [9, 0]]), floats([[2, 1], [1, 0]])
    assert losses.path_margin(torch.stack([anchors, positives, negatives]), floats([0.5, 2])).item() == pytest.approx(
        4 + 0.5 - 3
    )


def test_centre_losses():
    codes, centres, labels = floats([[1, 0], [3, 0]]), floats([[0, 0], [3, 0]]), torch.tensor([0, 1])
    assert losses.known_centre(codes, centres, labels).item() == pytest.approx(0.5 * (1 + 0) / 2)
    weight = (1 / 4) / (1 / 4 + 1 / 25)
    assert losses.new_centre(codes, centres, labels).item() == pytest.approx(0.5 * weight / 2)


def test_edges_are_averaged_within_each_parent():
    logits, parents = floats([0, log(3), log(1 / 3)]), torch.tensor([4, 4, 1])
    assert losses.edges(logits, parents, real=True).item() == pytest.approx((log(2) + log(4 / 3)) / 2 + log(4))
    assert losses.edges(logits, parents, real=False).item() == pytest.approx((log(2) + log(4)) / 2 + log(4 / 3))


def test_cosine_distance():
    assert losses.cosine_distance(floats([[3, 4], [1, 0]]), floats([[1, 0], [-2, 0]])) == pytest.approx([0.4, 2])


def test_known_lead_counts_only_where_a_known_type_wins():
    assert losses.known_lead(floats([[0.1, 0.6, 0.3], [0.2, 0.1, 0.7]]), known=2).item() == pytest.approx(0.3 / 2)


def test_quantisation_moves_each_side_by_its_own_term():
    vectors, codes = floats([[1, 0]], gradient=True), floats([[3, 0]], gradient=True)
    loss = losses.quantisation(vectors, codes)
    loss.backward()
    assert (loss.item(), vectors.grad.tolist(), codes.grad.tolist()) == (4, [[-2, 0]], [[2, 0]])


def test_gaussian_prior():
    loss = losses.gaussian_prior(floats([[2, 0], [0, 0]]), floats([[0, 1], [0, 0]]))
    assert loss.item() == pytest.approx((2 + (exp(1) - 2) / 2) / 2)


def test_sharpened_targets():
    first, second = 0.25 / 1.4, 0.25 / 0.6
    assert losses.sharpened(floats([[0.5, 0.5], [0.9, 0.1]]))[0] == pytest.approx(
        [first / (first + second), second / (first + second)]
    )


def test_consistency():
    assert losses.consistency(floats(LOGITS[:1]), floats(LOGITS[1:])).item() == pytest.approx((FORTH + BACK) / 2)


def test_bertscore_matches_greedily_and_counts_no_special_token():
    candidate = floats([[0, 0, 1], [1, 0, 0], [0, 3, 4], [0, 0, 1]])
    reference = floats([[0, 0, 1], [3, 4, 0], [0, 0, 1]])
    precision, recall = (0.6 + 0.8) / 2, 0.6
    assert greedy_f(candidate, reference) == pytest.approx(2 * precision * recall / (precision + recall))
