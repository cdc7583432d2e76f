"""SS-VQ-VAE (Huang and Ji, 2020): a codebook row for each known and each new type, beside a variational autoencoder."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ontograft.arrays import Floats, State
from ontograft.nn import losses
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import array, device, seeded, tensor
from ontograft.nn.parts import Head, Task, perceptron
from ontograft.nn.training import CLUSTERING, Count, Job, Positive, Schedule, Weight, load_state, to_state, train

CODE_WIDTH, LATENT_WIDTH = 500, 1024


class Settings(Schedule, frozen=True):
    """The defaults are those with which HALTON's authors ran it. They switch two of its terms off."""

    epochs: Count = 15
    batch: Count = 12
    rate: Positive = 1e-4
    decay: bool = True
    unlabelled: Weight = 0.0
    quantisation: Weight = 1.0
    variational: Weight = 0.0


class Network(nn.Module):
    def __init__(self, corpus: Corpus, types: int, count: int) -> None:
        super().__init__()
        width, rows = corpus.bert.width, types + count
        self.block = corpus.bert.last_block()
        self.project = Head(nn.Dropout(0.1), nn.Linear(width, CODE_WIDTH))
        self.known_codes = nn.Parameter(torch.empty(types, CODE_WIDTH).uniform_(-1 / rows, 1 / rows))
        self.new_codes = nn.Parameter(torch.empty(count, CODE_WIDTH).uniform_(-1 / rows, 1 / rows))
        self.encode = perceptron(width, LATENT_WIDTH, 2 * LATENT_WIDTH)
        self.decode = perceptron(LATENT_WIDTH + rows, width)
        self.to(device())

    def loss(self, x: Tensor, labels: Tensor, settings: Settings) -> Tensor:
        """The first rows of `x` are those that `labels` belong to, and the rest come from the pool."""
        known, codebook = len(labels), torch.cat([self.known_codes, self.new_codes])
        projected = self.project(x)
        logits = projected @ codebook.T
        shares = logits.softmax(dim=1)
        total = settings.unlabelled * losses.known_lead(shares[known:], len(self.known_codes))
        total = total + settings.quantisation * losses.quantisation(projected, codebook[logits.argmax(dim=1)])
        if known:
            total = total + functional.cross_entropy(logits[:known], labels)
        if not settings.variational:
            return total
        # Were these two terms to reach BERT, they would reward it for giving all mentions one vector.
        x = x.detach()
        mean, log_variance = self.encode(x).chunk(2, dim=1)
        latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        types = torch.cat([functional.one_hot(labels, len(codebook)), shares[known:]])
        error = functional.mse_loss(self.decode(torch.cat([latent, types], dim=1)), x)
        return total + settings.variational * (error + losses.gaussian_prior(mean, log_variance))


def fit(task: Task, settings: Settings) -> State:
    with seeded(task.seed):
        network = Network(task.corpus, task.types, task.count)

    def epoch(number: int, rng: Generator) -> Iterator[Tensor]:
        for labelled, pool in task.batches(settings.batch, rng):
            x = task.corpus.pool(network.block, np.concatenate([labelled, pool]))
            yield network.loss(x, tensor(task.labels[labelled]), settings)

    train(network, Job(CLUSTERING, settings, task.seed, task.identity, max(task.labelled, task.pooled)), epoch)
    return to_state(network)


def predict(state: State, corpus: Corpus) -> tuple[Floats, Floats]:
    """Each mention's share in each new type, and its trained vector."""
    network = load_state(lambda: Network(corpus, len(state["known_codes"]), len(state["new_codes"])), state)
    x = corpus.pool_all(network.block)
    return array((network.project(x) @ network.new_codes.T).softmax(dim=1)), array(x)
