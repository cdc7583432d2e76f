"""ETypeClus (Shen et al., 2021) for given triggers: clustering on the sphere, in an autoencoder's code. No labels."""

from collections.abc import Iterator

import torch
from msgspec.structs import replace
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ontograft.arrays import Floats, State, unit
from ontograft.nn import losses
from ontograft.nn.device import array, device, seeded, tensor
from ontograft.nn.parts import k_means, perceptron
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

WIDTHS = (500, 1000, 100)
TEMPERATURE = 0.1
K_MEANS_STARTS = 5


class Settings(Schedule, frozen=True):
    """The autoencoder first trains alone, for `pretraining` epochs or for `epochs` if those are fewer."""

    epochs: Count = 40
    batch: Count = 64
    rate: Positive = 1e-4
    decay: bool = True
    pretraining: Count = 10
    clustering: Weight = 5.0


class Network(nn.Module):
    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.encode = perceptron(width, *WIDTHS)
        self.decode = perceptron(*reversed(WIDTHS), width)
        self.centres = nn.Parameter(torch.zeros(count, WIDTHS[-1]))
        self.to(device())

    @torch.no_grad()
    def centre_on(self, mean: Tensor) -> None:
        """BERT's vectors share most of their direction. Left in, it makes all codes alike, and the centres merge."""
        self.get_parameter("encode.0.bias").copy_(-self.get_parameter("encode.0.weight") @ mean)
        self.get_parameter(f"decode.{len(self.decode) - 1}.bias").copy_(mean)

    def shares(self, codes: Tensor) -> Tensor:
        return (functional.normalize(codes) @ functional.normalize(self.centres).T / TEMPERATURE).softmax(dim=1)


def fit(vectors: Floats, count: int, seed: int, settings: Settings) -> State:
    x = tensor(unit(vectors))
    with seeded(seed):
        network = Network(x.shape[1], count)
    network.centre_on(x.mean(dim=0))

    def steps(rng: Generator, targets: Tensor | None) -> Iterator[Tensor]:
        for rows in map(tensor, batches(len(x), settings.batch, rng)):
            codes = network.encode(x[rows])
            loss = losses.cosine_distance(network.decode(codes), x[rows]).mean()
            if targets is not None:
                loss = loss + settings.clustering * losses.divergence(targets[rows], network.shares(codes)).mean()
            yield loss

    def epoch(number: int, rng: Generator) -> Iterator[Tensor]:
        with torch.no_grad():
            targets = losses.sharpened(network.shares(network.encode(x)))
        return steps(rng, targets)

    job = Job(CLUSTERING, settings, seed, (vectors, count), len(x))
    first = replace(settings, epochs=min(settings.pretraining, settings.epochs))
    train(network, job._replace(title="Pretraining ETypeClus", settings=first), lambda _, rng: steps(rng, None))
    with torch.no_grad():
        network.centres.copy_(k_means(functional.normalize(network.encode(x)), count, K_MEANS_STARTS, seed)[0])
    train(network, job, epoch)
    return to_state(network)


def predict(state: State, vectors: Floats) -> Floats:
    network = load_state(lambda: Network(vectors.shape[1], len(state["centres"])), state)
    return array(network.shares(network.encode(tensor(unit(vectors)))))
