import numpy as np
import pytest
import torch

from ontograft.nn import linker
from ontograft.nn.device import array, tensor
from ontograft.nn.linker import Network, Settings, Tree
from ontograft.nn.training import to_state

# 0 is the root. 1 has the leaves 3 and 4, 2 has the leaf 5, and 6 is a leaf under the root.
PARENTS = np.array([-1, 0, 0, 1, 1, 2, 0])
RNG = np.random.default_rng(0)
NAMES, MENTIONS = RNG.normal(size=(7, 8)), RNG.normal(size=(4, 8))
LABELS = np.array([3, 5, 3, 4])


def leaky(x):
    return np.maximum(x, 0.01 * x)


def normalised(x):
    return (x - x.mean()) / np.sqrt(x.var() + 1e-5)


def layer(weights, name, x):
    return np.asarray(x) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def test_composition_goes_bottom_up_by_the_papers_formula():
    network = Network(8, Settings())
    weights = to_state(network)

    def compose(x):
        attention = np.exp(layer(weights, "compose.attend.2", np.tanh(layer(weights, "compose.attend.0", x))))
        attended = (attention * x).sum(axis=0) / attention.sum()
        return normalised(leaky(layer(weights, "compose.project.0", attended)) + np.mean(x, axis=0))

    three, four, five = compose(MENTIONS[[0, 2]]), compose(MENTIONS[[3]]), compose(MENTIONS[[1]])
    one, two = compose([three, four]), compose([five])
    nodes, composed = network.nodes(Tree(PARENTS, NAMES), tensor(MENTIONS), LABELS)
    assert np.allclose(array(nodes), [compose([one, two, NAMES[6]]), one, two, three, four, five, NAMES[6]], atol=0.03)
    assert composed.tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("features", "seen"),
    [("both", [0.6, 0, 0.4, 0.8]), ("product", [0.6, 0]), ("difference", [0.4, 0.8]), ("neither", [])],
)
def test_an_edges_score_by_the_papers_formula(features, seen):
    network = Network(2, Settings(features=features)).eval()
    weights = to_state(network)
    expected = layer(weights, "judge", leaky(normalised(layer(weights, "link.0", [0.6, 0.8, 1, 0, *seen]))))
    scores = network.score(tensor(np.array([[3.0, 4]])), tensor(np.array([[2.0, 0]])))
    assert array(scores) == pytest.approx(expected, abs=0.02)


def test_the_loss_weighs_true_and_false_edges_for_each_parent():
    network = Network(8, Settings(compose=False))
    with torch.no_grad():
        network.judge.weight.zero_()
        network.judge.bias.fill_(np.log(3))
    loss = network.loss(Tree(PARENTS, NAMES), tensor(MENTIONS), LABELS, RNG)
    assert loss.item() == pytest.approx(3 * (2 * np.log(4 / 3) + 2 * np.log(4)))


def test_false_parents_come_first_from_the_true_parents_depth():
    tree = Tree(PARENTS, NAMES)

    def drawn(child, count):
        children, parents = tree.false_parents(count, RNG)
        return sorted(parents[children == child].tolist())

    assert drawn(3, 2) == [2, 6]
    assert drawn(3, 10) == [2, 4, 5, 6]
    assert drawn(1, 10) == [2, 3, 4, 5, 6]


def test_a_trained_linker_scores_the_true_parent_highest():
    centres, labels = 3 * np.eye(8)[:7], np.repeat([3, 4, 5, 6], 8)
    vectors = centres[labels] + 0.1 * RNG.normal(size=(32, 8))
    tree, settings = Tree(PARENTS, NAMES), Settings(epochs=150, rate=0.01)
    state = linker.fit(tree, vectors, labels, 0, settings)
    scores = linker.predict(state, tree, vectors, labels, [vectors[labels == leaf] for leaf in (3, 5)], settings)
    assert [1 + by_type[1:].argmax() for by_type in scores] == [1, 2]
