"""ConceptE's hierarchy stage: composes a vector for each type, and scores child-parent edges."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ontograft.arrays import Bools, Floats, Ints, State
from ontograft.nn import losses
from ontograft.nn.device import array, device, seeded, tensor
from ontograft.nn.parts import Head, perceptron
from ontograft.nn.training import Count, Job, Positive, Schedule, Weight, batches, load_state, to_state, train

HIDDEN_WIDTH = 64
# More mentions bring no more edges to learn from.
MOST_MENTIONS_AN_EPOCH = 1024
Features = Literal["both", "product", "difference", "neither"]
INTERACTIONS = {"both": (0, 1), "product": (0,), "difference": (1,), "neither": ()}


class Settings(Schedule, frozen=True):
    """Without `compose` a set's vector is its mean, and without `link` an edge's score is a cosine.

    `features` says which of product and difference the linker sees, besides the two vectors.
    """

    epochs: Count = 100
    batch: Count = 256
    rate: Positive = 1e-3
    decay: bool = False
    compose: bool = True
    link: bool = True
    features: Features = "both"
    negatives: Count = 10
    composition: Weight = 0.1
    edges: Weight = 2.0


class Tree:
    """Nodes by number. The root's parent is -1, and `names` holds a vector for each node's name."""

    def __init__(self, parents: Ints, names: Floats) -> None:
        self.parents, self.names = parents, tensor(names)
        self.children = np.flatnonzero(parents >= 0)
        self.above: Bools = np.zeros((len(parents), len(parents)), bool)
        self.heights = np.zeros(len(parents), np.int64)
        for node in range(len(parents)):
            ancestor, steps = parents[node], 1
            while ancestor >= 0:
                self.above[node, ancestor] = True
                self.heights[ancestor] = max(self.heights[ancestor], steps)
                ancestor, steps = parents[ancestor], steps + 1

    def false_parents(self, count: int, rng: Generator) -> tuple[Ints, Ints]:
        """Children, and up to `count` wrong parents for each: first from the true parent's depth, then from any."""
        order = self._preference + rng.random(self._preference.shape)
        chosen = order.argsort(axis=1)[:, :count]
        rows, columns = np.nonzero(np.isfinite(np.take_along_axis(order, chosen, axis=1)))
        return self.children[rows], chosen[rows, columns]

    @cached_property
    def _preference(self) -> Floats:
        depths = self.above.sum(axis=1)
        barred = self.above | np.eye(len(depths), dtype=bool)
        return np.where(barred, np.inf, depths != depths[:, None] - 1)[self.children]


class Composer(nn.Module):
    """Turns each set of vectors into one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attend = perceptron(width, width, 1, activation=nn.Tanh)
        self.project = perceptron(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, members: Tensor) -> Tensor:
        """`members` has a row for each set, which marks its vectors."""
        weights = torch.where(members, self.attend(vectors).T, -torch.inf).softmax(dim=1)
        composed: Tensor = self.norm(functional.leaky_relu(self.project(weights @ vectors)) + _mean(vectors, members))
        return composed


class Network(nn.Module):
    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.compose = Composer(width) if settings.compose else _mean
        inputs = (2 + len(INTERACTIONS[settings.features])) * width
        self.link = Head(nn.Linear(inputs, HIDDEN_WIDTH), nn.LayerNorm(HIDDEN_WIDTH), nn.LeakyReLU())
        self.judge = nn.Linear(HIDDEN_WIDTH, 1)
        self.to(device())

    def nodes(self, tree: Tree, vectors: Tensor, labels: Ints) -> tuple[Tensor, Ints]:
        """A vector for each node, bottom-up, and which were composed. A leaf without mentions keeps its name's."""
        nodes = tree.names
        composed = np.union1d(labels, tree.parents[tree.children])
        for height in np.unique(tree.heights[composed]):
            level = composed[tree.heights[composed] == height]
            mentions, children = (np.flatnonzero(np.isin(owners, level)) for owners in (labels, tree.parents))
            members = level[:, None] == np.concatenate([labels[mentions], tree.parents[children]])
            inputs = torch.cat([vectors[tensor(mentions)], nodes[tensor(children)]])
            nodes = nodes.index_copy(0, tensor(level), self.compose(inputs, tensor(members)))
        return nodes, composed

    def score(self, children: Tensor, parents: Tensor) -> Tensor:
        """For each pair of rows, the logit of the first being a child of the second."""
        u, v = functional.normalize(children), functional.normalize(parents)
        if not self.settings.link:
            return (u * v).sum(dim=1)
        interactions = u * v, (u - v).abs()
        features = torch.cat([u, v, *(interactions[at] for at in INTERACTIONS[self.settings.features])], dim=1)
        if self.training:
            # Dropout of a half. torch's own draws its mask several times more slowly on a CPU.
            features = features * (2 * (torch.rand_like(features) < 0.5))
        logits: Tensor = self.judge(self.link(features))
        return logits[:, 0]

    def loss(self, tree: Tree, vectors: Tensor, labels: Ints, rng: Generator) -> Tensor:
        settings = self.settings
        nodes, composed = self.nodes(tree, vectors, labels)
        total = torch.zeros((), device=nodes.device)
        if settings.compose:
            total = settings.composition * losses.cosine_distance(nodes, tree.names)[tensor(composed)].sum()
        if settings.link:
            true = tree.children, tree.parents[tree.children]
            for (children, parents), real in ((true, True), (tree.false_parents(settings.negatives, rng), False)):
                logits = self.score(nodes.index_select(0, tensor(children)), nodes.index_select(0, tensor(parents)))
                total = total + settings.edges * losses.edges(logits, tensor(tree.parents[children]), real)
        return total


def fit(tree: Tree, vectors: Floats, labels: Ints, seed: int, settings: Settings) -> State:
    with seeded(seed):
        network = Network(vectors.shape[1], settings)
    mentions = tensor(vectors)

    def epoch(number: int, rng: Generator) -> Iterator[Tensor]:
        for rows in batches(len(labels), settings.batch, rng):
            yield network.loss(tree, mentions[tensor(rows)], labels[rows], rng)

    if len(tree.children) and (settings.compose or settings.link):
        data = tree.parents, array(tree.names), vectors, labels
        examples = min(max(len(labels), 1), MOST_MENTIONS_AN_EPOCH)
        train(network, Job("Linking", settings, seed, data, examples), epoch)
    return to_state(network)


def predict(
    state: State, tree: Tree, vectors: Floats, labels: Ints, clusters: Sequence[Floats], settings: Settings
) -> list[Floats]:
    """For each cluster, the score of every node as its parent."""
    network = load_state(lambda: Network(vectors.shape[1], settings), state)
    nodes, _ = network.nodes(tree, tensor(vectors), labels)
    composed = (network.compose(tensor(members), tensor(np.ones((1, len(members)), bool))) for members in clusters)
    return [array(network.score(cluster.expand_as(nodes), nodes)) for cluster in composed]


def _mean(vectors: Tensor, members: Tensor) -> Tensor:
    return (members / members.sum(dim=1, keepdim=True)) @ vectors
