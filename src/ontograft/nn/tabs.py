"""TABS (Li, Ji and Han, 2022): the trigger's state and a cloze mask's state give each other pseudo-labels."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta
from msgspec.structs import replace
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ontograft.arrays import Floats, Ints, State
from ontograft.nn import losses
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import array, device, seeded, tensor
from ontograft.nn.parts import K_MEANS_STARTS, PAIR_MARGIN, Task, k_means, perceptron, start_at_centres
from ontograft.nn.training import (
    CLUSTERING,
    Count,
    Job,
    Positive,
    Schedule,
    Weight,
    batches,
    load_state,
    to_state,
    train,
)

CODE_WIDTH = 256
BATCHES_PER_UPDATE = 2
SMOOTHING, SMOOTHED_EPOCHS = 0.1, 3


class Settings(Schedule, frozen=True):
    """The known types may first be learnt alone: TABS's own code has 3 epochs of `pretraining`, and HALTON's none."""

    epochs: Count = 30
    batch: Count = 16
    rate: Positive = 5e-5
    decay: bool = True
    pretraining: Annotated[int, Meta(ge=0)] = 0
    consistency: Weight = 1.0


class View(nn.Module):
    def __init__(self, width: int, types: int, count: int) -> None:
        super().__init__()
        hidden = perceptron(width, CODE_WIDTH), nn.BatchNorm1d(CODE_WIDTH), nn.ReLU()
        self.project = nn.Sequential(
            nn.Dropout(0.1), *hidden, perceptron(CODE_WIDTH, CODE_WIDTH), nn.BatchNorm1d(CODE_WIDTH)
        )
        self.known, self.new = perceptron(CODE_WIDTH, CODE_WIDTH, types), perceptron(CODE_WIDTH, CODE_WIDTH, count)

    def forward(self, vectors: Tensor) -> Tensor:
        """The known types' logits, and then the new types'."""
        codes = self.codes(vectors)
        return torch.cat([self.known(codes), self.new(codes)], dim=1)

    def codes(self, vectors: Tensor) -> Tensor:
        # Batch normalisation cannot train on one row.
        codes: Tensor = self.project(vectors.repeat(2, 1))[:1] if len(vectors) == 1 else self.project(vectors)
        return codes


class Network(nn.Module):
    def __init__(self, corpus: Corpus, types: int, count: int) -> None:
        super().__init__()
        self.types = types
        self.block = corpus.bert.last_block()
        self.token, self.mask = (View(corpus.bert.width, types, count) for _ in range(2))
        self.to(device())

    def forward(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        token, mask = pooled.chunk(2, dim=1)
        return self.token(token), self.mask(mask)

    def loss(self, pooled: Tensor, labels: Tensor, guesses: list[Tensor], smoothing: float, weight: float) -> Tensor:
        """The labelled rows come first. `guesses` holds each view's pseudo-labels for the rest."""
        known, views = len(labels), self(pooled)
        total = weight * losses.consistency(*views)
        for logits, other_guesses in zip(views, reversed(guesses), strict=True):
            total = total + losses.pairwise(logits[known:, self.types :], other_guesses, PAIR_MARGIN)
            if known:
                total = total + functional.cross_entropy(logits[:known], labels, label_smoothing=smoothing)
        return total


def fit(task: Task, settings: Settings) -> State:
    with seeded(task.seed):
        network, fresh = (Network(task.corpus, task.types, task.count) for _ in range(2))
    if task.labelled and settings.pretraining:
        _pretrain(network, task, replace(settings, epochs=min(settings.pretraining, settings.epochs)))
    for view, unused in ((network.token, fresh.token), (network.mask, fresh.mask)):
        view.known, view.new = unused.known, unused.new

    def epoch(number: int, rng: Generator) -> Iterator[Tensor]:
        if number == 0:
            _start_new_heads(network, task)
        guesses = _pseudo_labels(network, task)
        smoothing = SMOOTHING * max(0, 1 - number / SMOOTHED_EPOCHS)
        for update in zip(*[task.batches(settings.batch, rng)] * BATCHES_PER_UPDATE, strict=True):
            terms = []
            pooled = _pool_each(network, task, [np.concatenate(both) for both in update])
            for vectors, (labelled, pool) in zip(pooled, update, strict=True):
                guessed = [view[tensor(pool - task.labelled)] for view in guesses]
                terms.append(
                    network.loss(vectors, tensor(task.labels[labelled]), guessed, smoothing, settings.consistency)
                )
            yield torch.stack(terms).mean()

    train(network, _job(CLUSTERING, task, settings, max(task.labelled, task.pooled)), epoch)
    return to_state(network)


def predict(state: State, corpus: Corpus) -> tuple[Floats, Floats]:
    """Each mention's share in each new type, and its trigger's trained state."""
    network = trained(state, corpus)
    pooled = corpus.pool_all(network.block)
    token, mask = network(pooled)
    return array((token + mask)[:, network.types :].softmax(dim=1)), array(pooled[:, : corpus.bert.width])


def is_trained(state: State) -> bool:
    return "mask.new.2.bias" in state


def trained(state: State, corpus: Corpus) -> Network:
    return load_state(lambda: Network(corpus, len(state["mask.known.2.bias"]), len(state["mask.new.2.bias"])), state)


def _pretrain(network: Network, task: Task, settings: Settings) -> None:
    def epoch(number: int, rng: Generator) -> Iterator[Tensor]:
        for update in zip(*[batches(task.labelled, settings.batch, rng)] * BATCHES_PER_UPDATE, strict=True):
            terms = [
                functional.cross_entropy(logits[:, : task.types], tensor(task.labels[rows]), label_smoothing=SMOOTHING)
                for vectors, rows in zip(_pool_each(network, task, list(update)), update, strict=True)
                for logits in network(vectors)
            ]
            yield torch.stack(terms).sum() / BATCHES_PER_UPDATE

    train(network, _job("Pretraining TABS", task, settings, task.labelled), epoch)


def _job(title: str, task: Task, settings: Settings, examples: int) -> Job:
    return Job(title, settings, task.seed, task.identity, -(-examples // BATCHES_PER_UPDATE))


def _pool_each(network: Network, task: Task, rows: list[Ints]) -> tuple[Tensor, ...]:
    """The batches of one update share one pass through the block."""
    return torch.split(task.corpus.pool(network.block, np.concatenate(rows)), [len(batch) for batch in rows])


@torch.no_grad()
def _start_new_heads(network: Network, task: Task) -> None:
    """At the centres of one k-means on both views, so that the two heads number the clusters alike."""
    views, vectors = (network.token, network.mask), task.corpus.pool_all(network.block).chunk(2, dim=1)
    # The labelled rows take part in the batch normalisation, as they do in training.
    hidden = [
        view.new[1](view.new[0](view.codes(part)))[task.labelled :] for view, part in zip(views, vectors, strict=True)
    ]
    centres = k_means(torch.cat(hidden, dim=1), task.count, K_MEANS_STARTS, task.seed)[0].chunk(2, dim=1)
    for view, own, inputs in zip(views, centres, hidden, strict=True):
        start_at_centres(view.new[2], own, inputs)


@torch.no_grad()
def _pseudo_labels(network: Network, task: Task) -> list[Tensor]:
    network.eval()
    token, mask = task.corpus.pool_all(network.block, first=task.labelled).chunk(2, dim=1)
    codes = network.token.project(token), network.mask.project(mask)
    network.train()
    return [k_means(view, task.count, K_MEANS_STARTS, 0)[1] for view in codes]
