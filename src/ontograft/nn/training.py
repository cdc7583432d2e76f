"""The one training loop. It shows progress, keeps checkpoints, and resumes from them."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import safetensors.torch
import torch
from msgspec import Meta, Struct
from numpy.random import Generator
from safetensors import SafetensorError
from torch import Tensor, nn

from ontograft._util.cache import digest
from ontograft._util.cache.folder import trim
from ontograft._util.files import text_cache_folder, whole
from ontograft._util.progress import log, track
from ontograft.arrays import Ints, State
from ontograft.errors import OntograftError
from ontograft.nn.device import array, device, seeded, tensor

# Raise it when a change to the code changes what training gives, so that old checkpoints are not taken for new.
VERSION = 1
SECONDS_BETWEEN_CHECKPOINTS = 20.0

Model = TypeVar("Model", bound=nn.Module)
Count = Annotated[int, Meta(ge=1)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]


class Schedule(Struct, frozen=True):
    """The settings that every trained method has. With `decay`, Adam's rate falls linearly to 0."""

    trains: ClassVar[bool] = True

    epochs: Count
    batch: Count
    rate: Positive
    decay: bool


class Job(NamedTuple):
    """`data` holds all that the result depends on, besides the settings and the seed."""

    title: str
    settings: Schedule
    seed: int
    data: object
    examples: int

    @property
    def steps(self) -> int:
        """In one epoch."""
        return -(-self.examples // self.settings.batch)


def train(model: nn.Module, job: Job, losses: Callable[[int, Generator], Iterator[Tensor]]) -> None:
    """`losses(epoch, rng)` yields each step's loss. The last epoch is kept, and nothing is scored along the way.

    An epoch's random numbers come from the seed and its number alone, so a resumed run ends as an unbroken one does.
    """
    settings, epochs = job.settings, job.settings.epochs
    path = text_cache_folder() / "training" / f"{digest(VERSION, *job)}.safetensors"
    optimizer = torch.optim.Adam(model.parameters(), settings.rate, fused=True)
    done = _restore(path, model, optimizer)
    if done:
        log.info("%s: %d of %d epochs were kept from an earlier run.", job.title, done, epochs)
    started = saved = time.monotonic()
    for epoch in range(done, epochs):
        rng = np.random.default_rng([job.seed, epoch])
        total = torch.zeros((), device=device())
        with seeded(int(rng.integers(2**32))):
            model.train()
            steps = islice(losses(epoch, rng), job.steps)
            for step, loss in enumerate(track(steps, f"{job.title}, epoch {epoch + 1}/{epochs}", job.steps, "steps")):
                if settings.decay:
                    optimizer.param_groups[0]["lr"] = settings.rate * (1 - (epoch + step / job.steps) / epochs)
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()
                optimizer.zero_grad()
                total += loss.detach()
        if not total.isfinite():
            raise OntograftError(f"{job.title} diverged in epoch {epoch + 1}.", "Lower the rate with --set rate=VALUE.")
        last = epoch + 1 == epochs
        if last or time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
            _save(path, epoch + 1, model, None if last else optimizer)
            saved = time.monotonic()
            minutes = (saved - started) / (epoch + 1 - done) * (epochs - epoch - 1) / 60
            left = "" if last else f", about {minutes:.0f} min left"
            log.info("%s: epoch %d of %d, loss %.3f%s.", job.title, epoch + 1, epochs, total / job.steps, left)
    model.eval()


def batches(size: int, batch: int, rng: Generator) -> Iterator[Ints]:
    """Shuffled row numbers without end. An empty set gives empty batches."""
    while True:
        order = rng.permutation(size)
        yield from (order[first : first + batch] for first in range(0, max(size, 1), batch))


def to_state(model: nn.Module) -> State:
    return {name: array(weights) for name, weights in model.state_dict().items()}


def load_state(build: Callable[[], Model], state: State) -> Model:
    """A trained model, ready to answer."""
    with seeded(0):
        model = build()
    model.load_state_dict({name: tensor(weights) for name, weights in state.items()})
    return model.eval().requires_grad_(False)


def _save(path: Path, done: int, model: nn.Module, optimizer: torch.optim.Optimizer | None) -> None:
    tensors = {"done": torch.tensor(done)} | {f"model/{name}": value for name, value in model.state_dict().items()}
    for number, moments in optimizer.state_dict()["state"].items() if optimizer else ():
        tensors |= {f"adam/{number}/{name}": value for name, value in moments.items()}
    try:
        with whole(path) as draft:
            safetensors.torch.save_file(tensors, draft)
    except (OSError, SafetensorError) as error:
        log.warning("No checkpoint could be kept in %s (%s). Training goes on.", path.parent, error)
    trim()


def _restore(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """How many epochs the checkpoint holds. A damaged one holds none."""
    try:
        tensors = safetensors.torch.load(path.read_bytes())
    except (OSError, SafetensorError):
        return 0
    model.load_state_dict({key.removeprefix("model/"): v for key, v in tensors.items() if key.startswith("model/")})
    moments: dict[int, dict[str, Any]] = {}
    for key, value in tensors.items():
        if key.startswith("adam/"):
            _, number, name = key.split("/")
            moments.setdefault(int(number), {})[name] = value.clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return int(tensors["done"])
