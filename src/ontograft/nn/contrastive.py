"""The clustering network of HALTON and ConceptE, and one epoch of its training."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ontograft.arrays import Floats, Ints, State, group_means
from ontograft.nn import losses
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import array, device, seeded, tensor
from ontograft.nn.parts import K_MEANS_STARTS, PAIR_MARGIN, Head, Task, k_means, perceptron
from ontograft.nn.training import Count, Job, Positive, Schedule, Weight, load_state, to_state, train

HIDDEN_WIDTH, CODE_WIDTH = 512, 256


class Settings(Schedule, frozen=True):
    """The defaults are HALTON's. The settings from `ce` on weigh the losses, and 0 switches one off."""

    epochs: Count = 100
    batch: Count = 128
    rate: Positive = 1e-4
    decay: bool = True
    neighbours: Count = 3
    temperature: Positive = 0.07
    # "printed" takes the pairwise loss and the path margin as HALTON prints them, and has no autoencoder.
    form: Literal["released", "printed"] = "released"
    margin_after: Weight = 30.0
    ce: Weight = 1.0
    bce: Weight = 1.0
    ncu: Weight = 1.0
    ncl: Weight = 0.3
    dpm: Weight = 0.05
    reconstruction: Weight = 1.0
    centre: Weight = 0.005
    regularisation: Weight = 1e-5


class Network(nn.Module):
    centres: Tensor

    def __init__(self, corpus: Corpus, types: int, count: int, settings: Settings) -> None:
        super().__init__()
        width, coded = corpus.bert.width, settings.form == "released"
        self.block = corpus.bert.last_block()
        self.fuse = perceptron(corpus.parts * width, width) if corpus.parts > 1 else Head()
        self.known = perceptron(width, types)
        self.new = perceptron(width, count)
        self.contrast = perceptron(width, HIDDEN_WIDTH, CODE_WIDTH)
        self.margin = perceptron(width, CODE_WIDTH)
        self.encode = (
            perceptron(width, HIDDEN_WIDTH, HIDDEN_WIDTH, CODE_WIDTH, activation=nn.LeakyReLU)
            if coded
            else nn.Identity()
        )
        self.decode = (
            perceptron(CODE_WIDTH, HIDDEN_WIDTH, HIDDEN_WIDTH, width, activation=nn.LeakyReLU)
            if coded
            else nn.Identity()
        )
        self.register_buffer("centres", torch.zeros(count, CODE_WIDTH if coded else width))
        self.to(device())

    @torch.no_grad()
    def vectors(self, corpus: Corpus) -> Tensor:
        vectors: Tensor = self.fuse(corpus.pool_all(self.block))
        return vectors


class Targets(NamedTuple):
    """What is worked out afresh before each epoch. `neighbours` holds rows of the corpus, for each of its rows."""

    pseudo_labels: Tensor
    new_centres: Tensor
    known_centres: Tensor
    neighbours: Ints


class Trainer:
    """`margins` holds the path margin for each pair of known types."""

    def __init__(self, task: Task, margins: Floats, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.margins = margins if settings.form == "printed" else margins.clip(0.5, 2)
        with seeded(task.seed):
            self.network = Network(task.corpus, task.types, task.count, settings)

    def fit(self) -> State:
        task, network = self.task, self.network
        data = task.identity, self.margins
        train(network, Job("Clustering", self.settings, task.seed, data, max(task.labelled, task.pooled)), self.epoch)
        if not self.settings.bce:
            network.centres = self.targets().new_centres
        return to_state(network)

    @torch.no_grad()
    def targets(self) -> Targets:
        task, count = self.task, self.settings.neighbours + 1
        vectors = self.network.vectors(task.corpus)
        codes = self.network.encode(vectors)
        centres, pseudo_labels = k_means(codes[task.labelled :], task.count, K_MEANS_STARTS, 0)
        known_centres = tensor(group_means(array(codes[: task.labelled]), task.labels, task.types))
        labelled, pool = (nearest(array(part), count) for part in vectors.tensor_split([task.labelled]))
        return Targets(pseudo_labels, centres, known_centres, np.concatenate([labelled, pool + task.labelled]))

    def epoch(self, number: int, rng: Generator) -> Iterator[Tensor]:
        targets = self.targets()
        for labelled, pool in self.task.batches(self.settings.batch, rng):
            yield self.loss(labelled, pool, targets, number, rng)

    def loss(self, labelled: Ints, pool: Ints, targets: Targets, epoch: int, rng: Generator) -> Tensor:
        """One step's loss, from one pass over all the rows that its terms need."""
        task, settings, network = self.task, self.settings, self.network
        rows = {"labelled": labelled, "pool": pool}
        for name, weight in (("labelled", settings.ncl), ("pool", settings.ncu)):
            if weight and len(rows[name]):
                drawn = rng.integers(targets.neighbours.shape[1], size=len(rows[name]))
                rows[f"{name} views"] = targets.neighbours[rows[name], drawn]
        if settings.dpm and epoch >= settings.margin_after and task.types > 1:
            rows["positives"], rows["negatives"] = triples(task.labels, labelled, rng)
        vectors = network.fuse(task.corpus.pool(network.block, np.concatenate(list(rows.values()))))
        h = dict(zip(rows, vectors.split([len(part) for part in rows.values()]), strict=True))
        labels, pseudo_labels = tensor(task.labels[labelled]), targets.pseudo_labels[tensor(pool - task.labelled)]

        printed = settings.form == "printed"
        total = settings.bce * losses.pairwise(network.new(h["pool"]), pseudo_labels, PAIR_MARGIN, printed)
        if len(labelled):
            total = total + settings.ce * functional.cross_entropy(network.known(h["labelled"]), labels)
        related = {
            "labelled": labels[:, None] == labels,
            "pool": tensor((targets.neighbours[pool][:, :, None] == pool).any(axis=1)),
        }
        for name, weight in (("labelled", settings.ncl), ("pool", settings.ncu)):
            if f"{name} views" in h:
                views = network.contrast(torch.cat([h[name], h[f"{name} views"]]))
                total = total + weight * losses.neighbourhood(views, related[name], settings.temperature)
        if "negatives" in h:
            margins = tensor(self.margins[task.labels[labelled], task.labels[rows["negatives"]]])
            triple = network.margin(torch.stack([h["labelled"], h["positives"], h["negatives"]]))
            total = total + settings.dpm * losses.path_margin(triple[0], triple[1], triple[2], margins)
        if not printed:
            inputs = vectors[: len(labelled) + len(pool)].detach()
            total = total + self._autoencoder_loss(inputs, labels, pseudo_labels, targets)
        return total

    def _autoencoder_loss(self, vectors: Tensor, labels: Tensor, pseudo_labels: Tensor, targets: Targets) -> Tensor:
        settings, network, known = self.settings, self.network, len(labels)
        codes = network.encode(vectors)
        errors = (network.decode(codes) - vectors).square()
        reconstruction = errors[known:].mean()
        centre = losses.new_centre(codes[known:], targets.new_centres, pseudo_labels)
        if known:
            reconstruction = (reconstruction + errors[:known].mean()) / 2
            centre = centre + losses.known_centre(codes[:known], targets.known_centres, labels)
        weights = [w.flatten() for w in (*network.encode.parameters(), *network.decode.parameters()) if w.ndim > 1]
        size = torch.stack([weight @ weight for weight in weights]).sum()
        total: Tensor = settings.reconstruction * reconstruction + settings.centre * centre
        return total + settings.regularisation * size


def predict(state: State, corpus: Corpus, settings: Settings) -> tuple[Floats, Floats]:
    """Each mention's share in each cluster, and its trained vector."""
    network = load_state(lambda: Network(corpus, len(state["known.0.bias"]), len(state["centres"]), settings), state)
    vectors = network.vectors(corpus)
    # Without the pairwise loss the new head has learnt nothing.
    logits = network.new(vectors) if settings.bce else -torch.cdist(network.encode(vectors), network.centres).square()
    return array(logits.softmax(dim=1)), array(vectors)


def nearest(vectors: Floats, count: int) -> Ints:
    """For each row, the `count` rows with the largest inner product. A set with fewer repeats them."""
    neighbours = np.empty((len(vectors), count), np.int64)
    for first in range(0, len(vectors), 1024):
        best = torch.from_numpy(vectors[first : first + 1024] @ vectors.T).topk(min(count, len(vectors))).indices
        neighbours[first : first + 1024] = best.numpy()[:, np.arange(count) % best.shape[1]]
    return neighbours


def triples(labels: Ints, anchors: Ints, rng: Generator) -> tuple[Ints, Ints]:
    """For each anchor, a uniform draw from the other rows of its type, and one from the rows of other types.

    The only mention of a type is its own positive.
    """
    by_type, sizes = labels.argsort(kind="stable"), np.bincount(labels)
    size, start = sizes[labels[anchors]], (sizes.cumsum() - sizes)[labels[anchors]]
    ahead = 1 + rng.integers(np.maximum(size - 1, 1))
    positives = start + (by_type.argsort()[anchors] - start + ahead) % size
    negatives = (start + size + rng.integers(len(labels) - size)) % len(labels)
    return by_type[positives], by_type[negatives]
