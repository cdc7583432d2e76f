import random
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest

import ontograft
from ontograft import InputError, OntograftError
from ontograft.errors import ReplacedError
from ontograft.store import tables
from tests.states import contents, state


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "project.sqlite")) as db, db:
        db.execute(statement)
        tables.save_hashes(db, ["facts"])


@pytest.fixture(scope="module")
def other(example):
    def grow(**options):
        return ontograft.expand(example.pile[:30], ontology=example.tree, **options)

    return grow


def test_a_moved_project_loads_whole(project, editable):
    for part in ("run", "base", "labelled", "pile", "assignments", "proposals"):
        assert getattr(editable, part) == getattr(project, part)
    np.testing.assert_equal(editable.pipeline.states, project.pipeline.states)


def test_a_project_holds_no_path(saved, example):
    assert not any(str(example.folder).encode() in content for content in contents(saved).values())


def test_a_project_keeps_to_its_first_folder_and_copies_to_others(other, tmp_path):
    project = other()
    project.rename("Fire", "Blaze")
    project.save(tmp_path / "first")
    project.save(tmp_path / "copy")
    project.rename("Storm", "Gale")
    project.save(tmp_path / "first")
    assert [ontograft.load(tmp_path / name).revision for name in ("first", "copy")] == [2, 1]
    ontograft.load(tmp_path / "first").undo()
    assert project.ontology["Storm"].name == "Storm"


def test_force_replaces_the_project_and_keeps_the_users_files(other, editable, folder):
    (folder / "notes.txt").write_text("mine")
    arrays = len(list((folder / "arrays").iterdir()))
    first = other(out=folder, force=True)
    assert (len(ontograft.load(folder).pile), (folder / "notes.txt").read_text()) == (30, "mine")
    assert len(list((folder / "arrays").iterdir())) == arrays
    with pytest.raises(ReplacedError):
        editable.accept("NEW:0000001")
    # What `expand` returned is whole in itself, but may not write into its successor.
    before = state(first)
    other(out=folder, force=True, seed=1)
    assert state(first) == before
    with pytest.raises(ReplacedError):
        first.rename("Fire", "Blaze")


@pytest.mark.parametrize("name", ["thesis.txt", "project.sqlite"])
def test_force_never_replaces_another_folder(project, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not an ontograft project"):
        project.save(tmp_path, force=True)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_a_later_format_is_refused_by_number(folder):
    execute(folder, "PRAGMA user_version = 99")
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        ontograft.load(folder)


@pytest.mark.parametrize("pattern", ["project.sqlite", "arrays/cluster-*"])
def test_damage_is_reported_and_force_mends_it(project, folder, pattern):
    (path,) = folder.glob(pattern)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="damaged"):
        ontograft.load(folder)
    project.save(folder, force=True)
    assert state(ontograft.load(folder)) == state(project)


def test_garbage_anywhere_in_the_database_never_gives_a_traceback(editable, folder, example):
    editable.merge("Flood", "Storm")
    editable.retype("p002", "Fire")
    path, rng, refused = folder / "project.sqlite", random.Random(0), 0
    whole = path.read_bytes()
    for _ in range(150):
        at, length = rng.randrange(100, len(whole)), rng.choice([1, 8, 200, 4096])
        path.write_bytes((whole[:at] + rng.choice([rng.randbytes, bytes])(length) + whole[at + length :])[: len(whole)])
        try:
            project = ontograft.load(folder)
            state(project), project.proposals, project.queue(), project.history(), project.search("the")
            project.assign(example.pile[:3])
            project.accept("NEW:0000003")
        except OntograftError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("""UPDATE facts SET value = '{"sort": "../../notes.txt"}' WHERE key = 'arrays'""", "not the name of an array"),
        ("CREATE TRIGGER spy AFTER INSERT ON log BEGIN DELETE FROM texts; END", "not ontograft's"),
        ("DROP TABLE cells", "not ontograft's"),
    ],
)
def test_a_project_cannot_bring_code_or_name_other_files(folder, statement, message):
    execute(folder, statement)
    with pytest.raises(InputError, match=message):
        ontograft.load(folder)


@pytest.mark.parametrize("name", ["project.sqlite", "project.sqlite-journal", "arrays", ".lock"])
def test_a_link_in_a_project_is_not_followed(project, folder, tmp_path, name):
    outside = tmp_path / "outside"
    with suppress(FileNotFoundError):
        (folder / name).rename(outside)
    (folder / name).symlink_to(outside)
    for attempt in (lambda: ontograft.load(folder), lambda: project.save(folder, force=True)):
        with pytest.raises(InputError, match="link to another place"):
            attempt()


def test_a_journal_that_names_another_file_is_refused(folder):
    (folder / "project.sqlite-journal").write_bytes(bytes(600) + bytes.fromhex("d9d505f920a163d7"))
    with pytest.raises(InputError, match="not written by ontograft"):
        ontograft.load(folder)
