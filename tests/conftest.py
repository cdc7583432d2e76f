import gc
import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

import ontograft
from ontograft.api import EXAMPLE
from ontograft.cli import main
from ontograft.encoders.network import Network
from ontograft.stages.services import Services

SLOW_TESTS = ("bench/", "faults/", "llm/", "nn/", "papers/", "test_evaluation", "web/", "workers/")


class Result(NamedTuple):
    code: int
    out: str
    err: str


def pytest_collection_modifyitems(items):
    """Slow files go first, so that no process is left with one when the other has finished."""
    items.sort(key=lambda item: not item.nodeid.removeprefix("tests/").startswith(SLOW_TESTS))


def pytest_collection_finish():
    # Otherwise every full garbage collection walks all that the test modules imported, such as torch.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _separate_text_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ONTOGRAFT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache_folder(tmp_path_factory, monkeypatch):
    """An empty cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("ONTOGRAFT_CACHE", str(folder))
    return folder


@pytest.fixture
def encoded(services, cache_folder, monkeypatch):
    """The piece ids of each text that this process encodes, starting from an empty cache."""
    assert services.dictionary
    texts, states = [], Network.states
    monkeypatch.setattr(Network, "states", lambda self, some: texts.extend(map(tuple, some)) or states(self, some))
    return texts


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def services():
    return Services()


@pytest.fixture(scope="session")
def example():
    """The bundled example: its folder, and its mentions as records."""

    class Example:
        folder = EXAMPLE
        tree = EXAMPLE / "ontology.tsv"
        gold = json.loads((EXAMPLE / "gold.json").read_text("utf-8"))
        pile, labelled = (
            [json.loads(line) for line in (EXAMPLE / name).read_text("utf-8").splitlines()]
            for name in ("pile.jsonl", "labelled.jsonl")
        )

    return Example


@pytest.fixture(scope="session")
def project():
    return ontograft.demo()


@pytest.fixture(scope="session")
def saved(project, tmp_path_factory):
    """The demo's project folder. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("saved") / "project"
    project.save(folder)
    return folder


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Result(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def folder(saved, tmp_path):
    """A copy of the demo's project folder, to change."""
    return shutil.copytree(saved, tmp_path / "a project? #1")


@pytest.fixture
def editable(folder):
    """The demo's project, to change."""
    return ontograft.load(folder)
