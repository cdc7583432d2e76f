from itertools import combinations

import numpy as np
import pytest
import torch

from ontograft.arrays import unit
from ontograft.encoders.passages import Writer
from ontograft.model.mention import Mention
from ontograft.nn.contrastive import Settings, Trainer, predict
from ontograft.nn.corpus import Corpus
from ontograft.nn.parts import Task
from ontograft.nn.training import to_state
from ontograft.nn.triples import triples, triples_by_pair
from tests.nn.small import small_bert

VERBS = ["ran", "fled", "sold", "bought", "died", "perished", "sang", "danced", "won", "lost"]
LABELS = np.array([0, 1, 0, 1])
WEIGHTS = ("ce", "bce", "ncu", "ncl", "dpm", "reconstruction", "centre", "regularisation")


def trainer(**settings):
    passages = [Writer(small_bert()).sentence(Mention(verb, f"They {verb}.", 5, 5 + len(verb))) for verb in VERBS]
    task = Task(Corpus(small_bert(), passages, 1), LABELS, 2, 0)
    return Trainer(task, np.array([[0, 4], [4, 0]], np.float32), Settings(**settings))


def step(only, epoch=0, **settings):
    """The network after one backward pass with one loss switched on, and that loss."""
    training = trainer(**{"whiten": False, **dict.fromkeys(WEIGHTS, 0), only: 1, **settings})
    loss = training.loss(np.arange(4), np.arange(4, 10), training.targets(), epoch, np.random.default_rng(0))
    loss.backward()
    return training, loss.item()


@pytest.mark.parametrize(
    ("only", "trained"),
    [
        ("ce", {"block", "known"}),
        ("bce", {"block", "new"}),
        ("ncu", {"block", "contrast"}),
        ("ncl", {"block", "contrast"}),
        ("dpm", {"block", "margin"}),
        ("reconstruction", {"encode", "decode"}),
        ("centre", {"encode"}),
        ("regularisation", {"encode", "decode"}),
    ],
)
def test_each_loss_trains_its_own_parts(only, trained):
    weights = step(only)[0].network.named_parameters()
    assert {name.split(".")[0] for name, w in weights if w.grad is not None and w.grad.any()} == trained


def test_cross_entropy_reconstruction_and_regularisation_by_numpy():
    training, _ = step("ce")
    h, weights = (
        training.task.corpus.untrained(),
        {k: v.cpu().numpy() for k, v in training.network.state_dict().items()},
    )

    def through(name, x, layers):
        for layer in layers:
            x = (np.maximum(x, 0.01 * x) if layer else x) @ weights[f"{name}.{layer}.weight"].T
            x = x + weights[f"{name}.{layer}.bias"]
        return x

    powers = np.exp(through("known", h[:4], [0]))
    errors = (through("decode", through("encode", h, [0, 2, 4]), [0, 2, 4]) - h) ** 2
    squares = sum((w**2).sum() for name, w in weights.items() if "code." in name and name.endswith("weight"))
    assert step("ce")[1] == pytest.approx(-np.log(powers[range(4), LABELS] / powers.sum(1)).mean(), rel=0.01)
    assert step("reconstruction")[1] == pytest.approx((errors[:4].mean() + errors[4:].mean()) / 2, rel=0.01)
    assert step("regularisation")[1] == pytest.approx(squares, rel=1e-3)


def test_the_path_margin_may_start_late_and_is_clipped_unless_as_printed():
    assert step("dpm", epoch=29, margin_after=30)[1] == 0
    assert trainer().margins.tolist() == [[0.5, 2], [2, 0.5]]
    assert trainer(form="printed").margins[0, 1] == 4


def test_neighbours_stay_within_their_own_set():
    neighbours = trainer(neighbours=2).targets().neighbours
    assert neighbours.shape == (10, 3)
    assert neighbours[:4].max() < 4 <= neighbours[4:].min()


def test_the_printed_margin_is_one_hinge_on_cosines_for_each_pair_of_types():
    training, loss = step("dpm", form="printed")
    h = unit(training.task.corpus.untrained())
    possible = [4 + h[a] @ h[n] - h[a] @ h[(a + 2) % 4] for a in range(4) for n in range(4) if (a - n) % 2]
    assert min(abs(loss - hinge) for hinge in possible) < 0.01
    labels = np.array([0, 1, 2, 3, 0, 1, 2, 3])
    anchors, positives, negatives = triples_by_pair(labels, np.random.default_rng(0))
    assert sorted(map(sorted, zip(labels[anchors], labels[negatives], strict=True))) == list(
        map(list, combinations(range(4), 2))
    )
    assert positives.tolist() == ((anchors + 4) % 8).tolist()


def test_the_new_head_starts_with_the_pseudo_labels():
    training = trainer()
    pseudo_labels = training.targets().pseudo_labels.tolist()
    shares, _ = predict(to_state(training.network), training.task.corpus, training.settings)
    assert shares[len(LABELS) :].argmax(axis=1).tolist() == pseudo_labels
    assert set(pseudo_labels) == {0, 1}


def test_triples_draw_every_eligible_mention_and_no_other():
    labels = np.array([1, 0, 1, 2, 1, 0])
    positives, negatives = triples(labels, np.repeat([2, 3], 100), np.random.default_rng(0))
    assert (set(positives[:100]), set(negatives[:100])) == ({0, 4}, {1, 3, 5})
    assert (set(positives[100:]), set(negatives[100:])) == ({3}, {0, 1, 2, 4, 5})


def test_training_learns_the_labels_and_leaves_the_pretrained_block_alone():
    training = trainer(epochs=8, rate=1e-3)
    before = training.task.corpus.untrained()
    training.fit()
    with torch.no_grad():
        shares = training.network.known(training.network.vectors(training.task.corpus)[:4]).softmax(dim=1)
    assert shares[range(4), LABELS].min() > 0.8
    assert np.array_equal(training.task.corpus.untrained(), before)


def test_a_small_corpus_is_not_trained_on_until_it_is_known_by_heart(monkeypatch):
    epochs = []
    monkeypatch.setattr(Trainer, "progress", lambda _: epochs.append(None) or 0.9)
    trainer(rate=2e-4).fit()
    assert len(epochs) == 11
