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
from ontograft.nn.neighbourhoods import Whitening, agreement, nearest, neighbour_count
from ontograft.nn.parts import K_MEANS_STARTS, PAIR_MARGIN, Head, Task, k_means, perceptron, start_at_centres
from ontograft.nn.training import (
    CLUSTERING,
    Count,
    EarlyStop,
    Job,
    Positive,
    Schedule,
    Weight,
    load_state,
    to_state,
    train,
)
from ontograft.nn.triples import triples, triples_by_pair

HIDDEN_WIDTH, CODE_WIDTH = 512, 256
# Of the fusion layer's first output. The concept's name and description share the rest.
TRIGGER_SHARE = 2 / 3
# A small corpus has one step an epoch. Over many epochs the block learns it by heart, and the clusters fall apart.
MOST_IDLE_EPOCHS = 10


class Settings(Schedule, frozen=True):
    """The defaults are HALTON's. The settings from `ce` on weigh the losses, and 0 switches one off.

    Training ends early once `patience` steps, or ten epochs, have not brought more of the pool's neighbours together.
    """

    epochs: Count = 100
    batch: Count = 128
    rate: Positive = 1e-4
    decay: bool = False
    patience: Count = 128
    # None scales it with the size of the pool.
    neighbours: Count | None = None
    temperature: Positive = 0.07
    # "printed" takes the losses as HALTON prints them.
    form: Literal["released", "printed"] = "released"
    # Without it, pseudo-labels come from an autoencoder's code in the released form, and from h in the printed one.
    whiten: bool = True
    margin_after: Weight = 0.0
    ce: Weight = 1.0
    bce: Weight = 1.0
    ncu: Weight = 1.0
    ncl: Weight = 0.3
    dpm: Weight = 0.05
    reconstruction: Weight = 1.0
    centre: Weight = 0.005
    regularisation: Weight = 1e-5

    @property
    def has_autoencoder(self) -> bool:
        return self.form == "released" and not self.whiten


class Network(nn.Module):
    """The new head and the search for neighbours read `whiten(h)`, and k-means reads `encode` of that."""

    centres: Tensor

    def __init__(self, corpus: Corpus, types: int, count: int, settings: Settings) -> None:
        super().__init__()
        width = corpus.bert.width
        self.block = corpus.bert.last_block()
        self.fuse = _fusion(corpus.parts, width)
        self.known = perceptron(width, types)
        self.new = perceptron(width, count)
        self.contrast = perceptron(width, HIDDEN_WIDTH, CODE_WIDTH)
        self.margin = perceptron(width, CODE_WIDTH)
        self.whiten = Whitening(width) if settings.whiten else nn.Identity()
        self.encode: nn.Module = nn.Identity()
        if settings.has_autoencoder:
            self.encode = perceptron(width, HIDDEN_WIDTH, HIDDEN_WIDTH, CODE_WIDTH, activation=nn.LeakyReLU)
            self.decode = perceptron(CODE_WIDTH, HIDDEN_WIDTH, HIDDEN_WIDTH, width, activation=nn.LeakyReLU)
        self.register_buffer("centres", torch.zeros(count, CODE_WIDTH if settings.has_autoencoder else width))
        self.to(device())

    def logits(self, vectors: Tensor, settings: Settings) -> Tensor:
        """For each cluster. Without the pairwise loss the new head learns nothing, and k-means' centres answer."""
        compared = self.whiten(vectors)
        logits: Tensor = (
            self.new(compared) if settings.bce else -(torch.cdist(self.encode(compared), self.centres) ** 2)
        )
        return logits

    @torch.no_grad()
    def vectors(self, corpus: Corpus) -> Tensor:
        vectors: Tensor = self.fuse(corpus.pool_all(self.block))
        return vectors


def _fusion(parts: int, width: int) -> Head:
    """It starts as a weighted mean of the parts. A random start would scramble what BERT has learnt."""
    if parts == 1:
        return Head()
    fuse, shares = perceptron(parts * width, width), [TRIGGER_SHARE, *[(1 - TRIGGER_SHARE) / (parts - 1)] * (parts - 1)]
    weight = torch.cat([share * torch.eye(width) for share in shares], dim=1)
    fuse[0].load_state_dict({"weight": weight, "bias": torch.zeros(width)})
    return fuse


class Targets(NamedTuple):
    """What is worked out afresh before each epoch. `neighbours` holds rows of the corpus, for each of its rows."""

    pseudo_labels: Tensor
    known_centres: Tensor
    neighbours: Ints


class Trainer:
    """`margins` holds the path margin for each pair of known types."""

    def __init__(self, task: Task, margins: Floats, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.margins = margins if settings.form == "printed" else margins.clip(0.5, 2)
        with seeded(task.seed):
            self.network = Network(task.corpus, task.types, task.count, settings)
        # What `progress` has encoded serves the next epoch too.
        self._vectors: Tensor | None = None
        self.neighbours = settings.neighbours or neighbour_count(task.pooled, task.count)

    def fit(self) -> State:
        task, network = self.task, self.network
        job = Job(CLUSTERING, self.settings, task.seed, (task.identity, self.margins), max(task.labelled, task.pooled))
        patience = min(-(-self.settings.patience // job.steps), MOST_IDLE_EPOCHS)
        train(network, job, self.epoch, EarlyStop(self.progress, patience))
        if not self.settings.bce:
            self.targets()  # The centres answer, so they must be those of the final weights.
        return to_state(network)

    def epoch(self, number: int, rng: Generator) -> Iterator[Tensor]:
        targets = self.targets(first=number == 0, seed=int(rng.integers(2**31)))
        for labelled, pool in self.task.batches(self.settings.batch, rng):
            yield self.loss(labelled, pool, targets, number, rng)

    @torch.no_grad()
    def targets(self, first: bool = True, seed: int = 0) -> Targets:
        task, network = self.task, self.network
        vectors = network.vectors(task.corpus) if self._vectors is None else self._vectors
        self._vectors = None
        if isinstance(network.whiten, Whitening):
            network.whiten.fit(vectors, task.labels)
        compared = network.whiten(vectors)
        codes = network.encode(compared)
        # The head averages over the epochs' pseudo-labels, so only its start needs the best of several.
        network.centres, pseudo_labels = k_means(
            codes[task.labelled :], task.count, K_MEANS_STARTS if first else 1, seed
        )
        if first and not self.settings.has_autoencoder:
            start_at_centres(network.new[0], network.centres, codes)
        known_centres = tensor(group_means(array(codes[: task.labelled]), task.labels, task.types))
        labelled, pool = (nearest(array(part), self.neighbours + 1) for part in compared.tensor_split([task.labelled]))
        return Targets(pseudo_labels, known_centres, np.concatenate([labelled, pool + task.labelled]))

    @torch.no_grad()
    def progress(self) -> float:
        """How well the clusters keep the pool's neighbours together. It needs no labels of new types."""
        network, self._vectors = self.network, self.network.vectors(self.task.corpus)
        pool = self._vectors[self.task.labelled :]
        neighbours = nearest(array(network.whiten(pool)), self.neighbours + 1)
        return agreement(array(network.logits(pool, self.settings).argmax(dim=1)), neighbours)

    def loss(self, labelled: Ints, pool: Ints, targets: Targets, epoch: int, rng: Generator) -> Tensor:
        """One step's loss, from one pass over all the rows that its terms need."""
        task, settings, network = self.task, self.settings, self.network
        rows = {"labelled": labelled, "pool": pool}
        for name, weight in (("labelled", settings.ncl), ("pool", settings.ncu)):
            if weight and len(rows[name]):
                drawn = rng.integers(targets.neighbours.shape[1], size=len(rows[name]))
                rows[f"{name} views"] = targets.neighbours[rows[name], drawn]
        printed, with_margin = settings.form == "printed", settings.dpm and epoch >= settings.margin_after
        if with_margin and task.types > 1 and not printed:
            rows["positives"], rows["negatives"] = triples(task.labels, labelled, rng)
        vectors = network.fuse(task.corpus.pool(network.block, np.concatenate(list(rows.values()))))
        h = dict(zip(rows, vectors.split([len(part) for part in rows.values()]), strict=True))
        labels, pseudo_labels = tensor(task.labels[labelled]), targets.pseudo_labels[tensor(pool - task.labelled)]

        logits = network.new(network.whiten(h["pool"]))
        total = settings.bce * losses.pairwise(logits, pseudo_labels, PAIR_MARGIN, printed)
        if len(labelled):
            total = total + settings.ce * functional.cross_entropy(network.known(h["labelled"]), labels)
        for name, weight in (("labelled", settings.ncl), ("pool", settings.ncu)):
            if f"{name} views" in h:
                related = tensor((targets.neighbours[rows[name]][:, :, None] == rows[name]).any(axis=1))
                if name == "labelled":
                    related = (labels[:, None] == labels) | (related & printed)
                views = torch.cat([h[name], h[f"{name} views"]])
                views = views if printed else network.contrast(views)
                total = total + weight * losses.neighbourhood(views, related, settings.temperature)
        if "negatives" in h:
            margins = tensor(self.margins[task.labels[labelled], task.labels[rows["negatives"]]])
            triple = network.margin(torch.stack([h["labelled"], h["positives"], h["negatives"]]))
            total = total + settings.dpm * losses.path_margin(triple, margins)
        if with_margin and printed:
            anchors, positives, negatives = triples_by_pair(task.labels[labelled], rng)
            margins = tensor(self.margins[task.labels[labelled[anchors]], task.labels[labelled[negatives]]])
            triple = functional.normalize(h["labelled"])[tensor(np.stack([anchors, positives, negatives]))]
            total = total + settings.dpm * losses.path_margin(triple, margins)
        if settings.has_autoencoder:
            inputs = vectors[: len(labelled) + len(pool)].detach()
            total = total + self._autoencoder_loss(inputs, labels, pseudo_labels, targets)
        return total

    def _autoencoder_loss(self, vectors: Tensor, labels: Tensor, pseudo_labels: Tensor, targets: Targets) -> Tensor:
        settings, network, known = self.settings, self.network, len(labels)
        codes = network.encode(vectors)
        errors = (network.decode(codes) - vectors).square()
        reconstruction = errors[known:].mean()
        centre = losses.new_centre(codes[known:], network.centres, pseudo_labels)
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
    return array(network.logits(vectors, settings).softmax(dim=1)), array(vectors)
