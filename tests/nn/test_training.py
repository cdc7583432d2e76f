import subprocess
import sys

import numpy as np
import pytest
import torch

from ontograft.errors import OntograftError
from ontograft.nn import training
from ontograft.nn.device import device, seeded, tensor
from ontograft.nn.training import (
    CLUSTERING,
    EarlyStop,
    Job,
    Schedule,
    batches,
    keeping_epochs,
    kept_state,
    to_state,
    train,
)

SCHEDULE = Schedule(epochs=4, batch=3, rate=0.1, decay=True)


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_CACHE", str(tmp_path))
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    return tmp_path / "training"


def fit(data="a", seed=0, during=lambda epoch: None, stop=None):
    """The weights of a small model with dropout, and the epochs that were run to get them."""
    x, ran = tensor(np.arange(14.0).reshape(7, 2)), []
    with seeded(seed):
        model = torch.nn.Sequential(torch.nn.Dropout(0.5), torch.nn.Linear(2, 1)).to(device())

    def epoch(number, rng):
        ran.append(number)
        for rows in batches(len(x), SCHEDULE.batch, rng):
            yield model(x[rows]).square().mean()
            during(number)

    train(model, Job(CLUSTERING, SCHEDULE, seed, data, len(x)), epoch, stop)
    return to_state(model)["1.weight"].tolist(), ran


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(request):
    script = (
        "import os; from ontograft.nn import training; training.SECONDS_BETWEEN_CHECKPOINTS = 0\n"
        "from tests.nn.test_training import fit; fit(during=lambda epoch: epoch == 2 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=request.config.rootpath).returncode == 9
    resumed, ran = fit()
    assert ran == [2, 3]
    assert fit(data="b") == (resumed, [0, 1, 2, 3])


def test_a_finished_run_is_reused_only_for_the_same_seed():
    first, _ = fit()
    assert fit() == (first, [])
    assert fit(seed=1)[0] != first


@pytest.mark.parametrize(
    ("progress", "patience", "epochs"),
    [([0.5, 0.51], 1, 2), ([0.5, 0.6, 0.6], 1, 3), ([0.5, 0.4, 0.4], 2, 3), ([0.5, 0.4, 0.6, 0.7], 2, 4)],
)
def test_training_stops_when_progress_does_and_stays_finished(progress, patience, epochs):
    stop = EarlyStop(iter(progress).__next__, patience)
    weights, ran = fit(stop=stop)
    assert ran == list(range(epochs))
    assert fit(stop=stop) == (weights, [])


def test_every_epochs_weights_are_kept_on_request_also_from_an_earlier_run():
    plain, _ = fit()
    for expected_to_run in ([0, 1, 2, 3], []):
        with keeping_epochs() as paths:
            assert fit() == (plain, expected_to_run)
        kept = [kept_state(path)["1.weight"].tolist() for path in paths]
        assert (len(set(map(str, kept))), kept[-1]) == (4, plain)


def test_a_damaged_checkpoint_is_trained_again(checkpoints):
    first = fit()
    (path,) = checkpoints.iterdir()
    assert path.suffix == ".safetensors"
    path.write_bytes(path.read_bytes()[:50])
    assert fit() == first


def test_the_rate_falls_linearly():
    model = torch.nn.Linear(1, 1, bias=False).to(device())
    before = model.weight.item()
    train(model, Job("Test", SCHEDULE, 0, None, 1), lambda number, rng: iter([model.weight.sum()]))
    # Under a constant gradient, each of Adam's steps is as long as the rate.
    assert before - model.weight.item() == pytest.approx(0.1 + 0.075 + 0.05 + 0.025, rel=1e-4)


def test_a_run_that_diverges_says_so_and_keeps_nothing(checkpoints):
    model = torch.nn.Linear(1, 1).to(device())
    with pytest.raises(OntograftError, match="diverged in epoch 1"):
        train(model, Job("Test", SCHEDULE, 0, None, 1), lambda number, rng: iter([model.weight.sum() * torch.nan]))
    assert not checkpoints.exists()


def test_training_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    fit()
    assert torch.equal(torch.get_rng_state(), before)
