import os
import shutil
import sqlite3
import stat
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path, PureWindowsPath

import pytest

import ontograft
from ontograft import InputError, OntograftError
from ontograft._util.files import sqlite_uri
from tests.states import contents, state
from tests.update.test_adding import HATCHINGS

NOBODY = 65534


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}


@contextmanager
def without_privileges():
    """Root may write to any file."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize(
    ("table", "written"),
    [
        ("log", b'"type":"NEW:0000002'),
        ("trees", b'"name":"Theft'),
        ("drafts", b'"name":"Flood'),
        ("facts", b'"seed":0'),
        ("cells", b'"NEW:0000002","NEW:0000002'),
    ],
)
def test_one_flipped_bit_is_noticed(editable, folder, table, written):
    editable.reject("NEW:0000002")
    path = folder / "project.sqlite"
    assert written in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(written, written[:-1] + bytes([written[-1] ^ 1])))
    with pytest.raises(InputError, match=f"damaged .its table of {table}"):
        ontograft.load(folder)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE mentions SET cell = cell + 4096 WHERE id = 'p001'",
        "UPDATE mentions SET score = 'high' WHERE id = 'p001'",
        "DELETE FROM log",
        "PRAGMA user_version = 2",
    ],
)
def test_other_damage_is_named_too(editable, folder, statement):
    editable.accept("Flood")
    with closing(sqlite3.connect(folder / "project.sqlite")) as db, db:
        db.execute(statement)
    with pytest.raises(InputError, match="damaged"):
        state(ontograft.load(folder))


def test_a_path_on_a_network_share_opens(saved):
    share = PureWindowsPath("/" + (saved / "project.sqlite").as_posix())
    assert share.as_uri().startswith(f"file://{saved.parts[1]}/")
    with closing(sqlite3.connect(sqlite_uri(share, "ro"), uri=True)) as db:
        assert db.execute("SELECT count(*) FROM mentions").fetchone() == (327,)


def test_a_read_only_project_answers_and_says_why_it_cannot_change(saved, project):
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(saved, Path(name, "project"))
        for path in [folder.parent, folder, *folder.rglob("*")]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        expected, before = state(project), contents(folder)
        with without_privileges():
            opened = ontograft.load(folder)
            assert state(opened) == expected
            with pytest.raises(OntograftError, match="read-only"):
                opened.accept("Flood")
            with pytest.raises(OntograftError, match=r"cannot be saved: Permission denied\. Choose a place"):
                opened.save(folder.with_name("copy"))
        assert contents(folder) == before


def test_a_project_is_private_until_its_owner_shares_it(project, tmp_path):
    folder, mask = tmp_path / "project", os.umask(0)
    try:
        project.save(folder)
        ontograft.load(folder).add(HATCHINGS, labelled=[HATCHINGS[0] | {"type": "Fire"}])
        assert modes(folder) == {0o700, 0o600}
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o770 if path.is_dir() else 0o660)
        os.umask(0o077)
        arrays = set((folder / "arrays").iterdir())
        ontograft.load(folder).add(labelled=[HATCHINGS[1] | {"type": "Storm"}])
        ontograft.load(folder).forget("p001")
        assert set((folder / "arrays").iterdir()) - arrays
        assert modes(folder) == {0o770, 0o660}
    finally:
        os.umask(mask)
