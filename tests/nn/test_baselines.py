"""How the baselines put their loss terms together, on networks whose outputs are set by hand."""

from math import exp, log

import numpy as np
import pytest
import torch

from ontograft.encoders.passages import Writer
from ontograft.model.mention import Mention
from ontograft.nn import etypeclus, ss_vq_vae, tabs
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import array, tensor
from ontograft.nn.parts import Task
from tests.nn.small import small_bert


def floats(rows):
    return tensor(np.array(rows, np.float32))


def test_ss_vq_vae():
    network = ss_vq_vae.Network(Corpus(small_bert(), [], 1), 1, 1).eval().requires_grad_(False)
    for head in (network.project, network.encode, network.decode):
        for weights in head.parameters():
            weights.zero_()
    # Every mention projects to (1, 0, ...), so its shares are 3/4 known and 1/4 new. The decoder gives zeros.
    network.project[1].bias[0] = 1
    network.known_codes.zero_()[0, 0] = log(3)
    network.new_codes.zero_()
    x = floats(np.full((2, small_bert().width), 2))
    settings = ss_vq_vae.Settings(unlabelled=10, quantisation=1000, variational=0.5)
    expected = log(4 / 3) + 10 * (3 / 4 - 1 / 4) + 1000 * 2 * (log(3) - 1) ** 2 / 500 + 0.5 * 2**2
    assert network.loss(x, tensor(np.array([0])), settings).item() == pytest.approx(expected, rel=1e-4)


def test_etypeclus_shares_go_by_cosine():
    network = etypeclus.Network(4, 2).requires_grad_(False)
    network.centres.copy_(floats(np.eye(2, 100) * [[5], [1]]))
    shares = network.shares(floats([[3, 4] + [0] * 98]))
    assert array(shares)[0] == pytest.approx([1 / (1 + exp(2)), 1 / (1 + exp(-2))], rel=1e-4)


def test_etypeclus_keeps_its_clusters_apart_where_all_vectors_point_one_way():
    kinds = np.repeat(range(6), 10)
    vectors = (5 + np.eye(32)[kinds] + 0.02 * np.random.default_rng(0).normal(size=(60, 32))).astype(np.float32)
    clusters = etypeclus.predict(etypeclus.fit(vectors, 6, 0, etypeclus.Settings(epochs=20)), vectors).argmax(axis=1)
    assert len(set(clusters)) == len(set(zip(kinds, clusters, strict=True))) == 6


def test_ss_vq_vaes_autoencoder_does_not_train_bert():
    network = ss_vq_vae.Network(Corpus(small_bert(), [], 1), 1, 1).eval()
    network.project.requires_grad_(False)[1].weight.zero_()
    x = floats(np.ones((2, small_bert().width))).requires_grad_()
    network.loss(x, tensor(np.array([0])), ss_vq_vae.Settings(variational=1)).backward()
    assert network.decode[0].weight.grad.any()
    assert not x.grad.any()


def test_each_of_tabs_views_learns_from_the_others_pseudo_labels(monkeypatch):
    network = tabs.Network(Corpus(small_bert(), [], 2), 1, 2)
    # One labelled mention and two from the pool. The token view tells these two apart, and the mask view does not.
    token, mask = floats([[0, 0, 0], [0, 0, 0], [0, log(9), 0]]), floats(np.zeros((3, 3)))
    monkeypatch.setattr(network, "forward", lambda pooled: (token, mask))
    apart, together = tensor(np.array([0, 1])), tensor(np.array([0, 0]))
    loss = network.loss(torch.empty(0), tensor(np.array([0])), [apart, together], smoothing=0.1, weight=0)
    both_ways = (0.9 - 0.5) * log(0.9 / 0.5) + (0.1 - 0.5) * log(0.1 / 0.5)
    assert loss.item() == pytest.approx(2 * log(3) + 2 * both_ways / 4 + 2 * (2 + 2) / 4, rel=1e-4)


def test_both_of_tabs_heads_start_with_the_same_clusters_and_use_them_all():
    texts = [f"They {verb} {when}." for verb in ("married", "perished", "sang") for when in ("today", "there", "again")]
    passages = [Writer(small_bert()).cloze(Mention("", text, 5, text.rindex(" "))) for text in texts]
    corpus = Corpus(small_bert(), passages, 2)
    state = tabs.fit(Task(corpus, np.empty(0, int), 3, 0), tabs.Settings(epochs=1))
    # Batch normalisation has seen too few steps to stand in for the batch.
    views = tabs.trained(state, corpus).train()(corpus.pool_all(small_bert().last_block()))
    token, mask = (logits[:, 1:].argmax(dim=1).tolist() for logits in views)
    assert len(set(token)) == 3
    assert np.equal(token, mask).mean() > 2 / 3
