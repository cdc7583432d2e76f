import csv
import shutil

import pytest

import ontograft
from ontograft.api import EXAMPLE


@pytest.fixture(scope="session")
def incidents():
    """The rows of the bundled sheet."""
    with (EXAMPLE / "incidents.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture(scope="session")
def saved_scheme(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheme") / "project"
    ontograft.demo(folder, unit="record")
    return folder


@pytest.fixture
def scheme(saved_scheme, tmp_path):
    """The project of the bundled sheet, to change."""
    return ontograft.load(shutil.copytree(saved_scheme, tmp_path / "scheme"))
