import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ontograft
from ontograft import InputError, store
from ontograft.store import database
from tests.marked import record


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "a project? #1")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "project.sqlite")) as db, db:
        db.execute(statement)


def test_a_moved_project_loads_whole(project, copy):
    loaded, made = store.load(copy), project.expansion
    for part in ("run", "base", "labelled", "pile", "assignments", "proposals"):
        assert getattr(loaded, part) == getattr(made, part)
    np.testing.assert_array_equal(loaded.vectors, made.vectors)
    np.testing.assert_equal(loaded.model.states, made.model.states)


def test_a_project_holds_no_path(saved, example):
    assert not any(str(example.folder).encode() in content for content in contents(saved).values())


@pytest.mark.parametrize("existing", [False, True])
def test_a_save_that_fails_leaves_what_was_there(project, copy, monkeypatch, existing):
    def fail_halfway(path, *_):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    before = contents(copy.parent)
    monkeypatch.setattr(database, "write", fail_halfway)
    with pytest.raises(OSError, match="No space"):
        store.save(project.expansion, copy if existing else copy.parent / "new", force=True)
    assert {path: content for path, content in contents(copy.parent).items() if path.name != ".lock"} == before


def test_force_replaces_the_project_and_keeps_the_users_files(project, copy):
    (copy / "notes.txt").write_text("mine")
    arrays = len(list((copy / "arrays").iterdir()))
    store.save(replace(project.expansion, proposals=(), vectors=-project.expansion.vectors), copy, force=True)
    assert store.load(copy).proposals == ()
    assert (copy / "notes.txt").read_text() == "mine"
    assert len(list((copy / "arrays").iterdir())) == arrays


@pytest.mark.parametrize("name", ["thesis.txt", "project.sqlite"])
def test_force_never_replaces_another_folder(project, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not an ontograft project"):
        project.save(tmp_path, force=True)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_a_later_format_is_refused_by_number(copy):
    execute(copy, "PRAGMA user_version = 99")
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        store.load(copy)


@pytest.mark.parametrize("pattern", ["project.sqlite", "arrays/cluster-*"])
def test_damage_is_reported(copy, pattern):
    (path,) = copy.glob(pattern)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="damaged"):
        store.load(copy)


def test_a_project_cannot_name_a_file_outside_itself(copy):
    execute(copy, """UPDATE facts SET value = '{"vectors": "../../notes.txt"}' WHERE key = 'arrays'""")
    with pytest.raises(InputError, match="not the name of an array file"):
        store.load(copy)


def test_a_project_of_format_1_opens_whole():
    project = ontograft.load(Path(__file__).with_name("format-1"))
    assert [(p.id, p.name, p.parent, p.size) for p in project.proposals] == [("NEW:0000001", "Flood", "Disaster", 6)]
    assert (len(project.expansion.base), len(project.expansion.labelled), len(project.assignments)) == (16, 20, 8)
    unseen = [record("The brook [flooded] two barns."), record("A [fire] gutted the barn.")]
    assert [answer.type for answer in project.assign(unseen)] == ["NEW:0000001", "Fire"]
