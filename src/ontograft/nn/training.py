"""The one training loop. It shows progress, keeps checkpoints, and resumes from them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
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
VERSION = 2
SECONDS_BETWEEN_CHECKPOINTS = 20.0
LEAST_GAIN = 0.02
# The title of the job that gives a clusterer its final weights.
CLUSTERING = "Clustering"

Model = TypeVar("Model", bound=nn.Module)
Count = Annotated[int, Meta(ge=1)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]

_kept_epochs: ContextVar[list[Path] | None] = ContextVar("kept_epochs", default=None)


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


class EarlyStop(NamedTuple):
    """Ends the training once `progress`, measured after each epoch, has gained too little in `patience` epochs."""

    progress: Callable[[], float]
    patience: int

    def is_reached(self, history: list[float]) -> bool:
        before, since = history[: -self.patience], history[-self.patience :]
        return bool(before) and max(since) < max(before) + LEAST_GAIN


def train(
    model: nn.Module,
    job: Job,
    losses: Callable[[int, Generator], Iterator[Tensor]],
    stop: EarlyStop | None = None,
) -> None:
    """`losses(epoch, rng)` yields each step's loss. The weights of the last epoch that runs are kept.

    An epoch's random numbers come from the seed and its number alone, so a resumed run ends as an unbroken one does.
    """
    settings, epochs = job.settings, job.settings.epochs
    kept = _kept_epochs.get() if job.title == CLUSTERING else None

    def checkpoint(epoch: int | None = None) -> Path:
        return text_cache_folder() / "training" / f"{digest(VERSION, *job, kept is None, epoch)}.safetensors"

    optimizer = torch.optim.Adam(model.parameters(), settings.rate, fused=True)
    history, last = _restore(checkpoint(), model, optimizer)
    if done := len(history):
        log.info("%s: the work up to epoch %d was kept from an earlier run.", job.title, done)
    saved = time.monotonic()
    while not last:
        loss = _run_epoch(model, optimizer, job, done, losses)
        done += 1
        history.append(stop.progress() if stop else loss)
        last = done == epochs or bool(stop and stop.is_reached(history))
        if kept is not None:
            _save(checkpoint(done), history, model, None)
        if last or time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
            _save(checkpoint(), history, model, None if last else optimizer)
            saved = time.monotonic()
            log.info("%s: epoch %d of at most %d, loss %.3f.", job.title, done, epochs, loss)
    if kept is not None:
        kept[:] = map(checkpoint, range(1, done + 1))
    model.eval()


def _run_epoch(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    job: Job,
    epoch: int,
    losses: Callable[[int, Generator], Iterator[Tensor]],
) -> float:
    """The mean loss."""
    settings, rng = job.settings, np.random.default_rng([job.seed, epoch])
    total = torch.zeros((), device=device())
    with seeded(int(rng.integers(2**32))):
        model.train()
        steps = islice(losses(epoch, rng), job.steps)
        for step, loss in enumerate(track(steps, f"{job.title}, epoch {epoch + 1}", job.steps, "steps")):
            if settings.decay:
                optimizer.param_groups[0]["lr"] = settings.rate * (1 - (epoch + step / job.steps) / settings.epochs)
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
            total += loss.detach()
    if not total.isfinite():
        raise OntograftError(f"{job.title} diverged in epoch {epoch + 1}.", "Lower the rate with --set rate=VALUE.")
    return float(total) / job.steps


@contextmanager
def keeping_epochs() -> Iterator[list[Path]]:
    """A clusterer that trains within this block leaves its weights after each epoch in the cache, in these files."""
    paths: list[Path] = []
    token = _kept_epochs.set(paths)
    try:
        yield paths
    finally:
        _kept_epochs.reset(token)


def kept_state(path: Path) -> State:
    """Empty if the cache has dropped the file."""
    return {name: array(weights) for name, weights in _model_weights(_read(path)).items()}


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


def _save(path: Path, history: list[float], model: nn.Module, optimizer: torch.optim.Optimizer | None) -> None:
    tensors = {"history": torch.tensor(history, dtype=torch.float64)}
    tensors |= {f"model/{name}": value for name, value in model.state_dict().items()}
    for number, moments in optimizer.state_dict()["state"].items() if optimizer else ():
        tensors |= {f"adam/{number}/{name}": value for name, value in moments.items()}
    try:
        with whole(path) as draft:
            safetensors.torch.save_file(tensors, draft)
    except (OSError, SafetensorError) as error:
        log.warning("No checkpoint could be kept in %s (%s). Training goes on.", path.parent, error)
    trim()


def _restore(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> tuple[list[float], bool]:
    """A figure for each epoch that is done, and whether the training ended there. A damaged checkpoint holds none."""
    if not (tensors := _read(path)):
        return [], False
    model.load_state_dict(_model_weights(tensors))
    moments: dict[int, dict[str, Any]] = {}
    for key, value in tensors.items():
        if key.startswith("adam/"):
            _, number, name = key.split("/")
            moments.setdefault(int(number), {})[name] = value.clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return tensors["history"].tolist(), not moments


def _read(path: Path) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load(path.read_bytes())
    except (OSError, SafetensorError):
        return {}


def _model_weights(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix("model/"): value for key, value in tensors.items() if key.startswith("model/")}
