"""No command replaces a file or a project that it cannot give back."""

import json
import shutil

import pytest

import ontograft
from tests.states import contents


@pytest.fixture(scope="module")
def obo_project(example, tmp_path_factory):
    home = tmp_path_factory.mktemp("obo")
    ontograft.convert(example.tree, "obo", home / "master.obo")
    project = ontograft.expand(example.pile[:60], ontology=home / "master.obo", out=home / "p")
    project.rename("Fire", "Blaze")
    return home


@pytest.fixture
def home(obo_project, tmp_path, monkeypatch):
    """The working folder, with a project `p` and its `master.obo`."""
    monkeypatch.chdir(home := shutil.copytree(obo_project, tmp_path / "home"))
    return home


def refused(cli, home, command, *, saying):
    before = contents(home)
    result = cli(*command.split())
    return (result.code, saying in result.err, contents(home)) == (2, True, before)


def test_a_master_that_has_changed_is_replaced_only_after_add(cli, home):
    release = "export p --format obo --accepted --out master.obo"
    for month in range(3):
        with (home / "master.obo").open("a") as master:
            master.write(f"\n[Term]\nid: X:{month}\nname: Colleague's {month}\n")
        assert refused(cli, home, release, saying="ontograft add DIR --ontology master.obo")
        assert cli("add", "p", "--ontology", "master.obo").code == 0
        for name in (f"Gale {month}", f"Tempest {month}"):
            ontograft.load("p").rename("Storm", name)
            assert cli(*["diff", "master.obo", "p", "--accepted", "--format", "ids", "--out", "relabel.tsv"]).code == 0
            assert cli(*release.split()).code == 0
    text = (home / "master.obo").read_text()
    assert [name in text for name in ("Colleague's 0", "Colleague's 2", "Tempest 2", "Blaze")] == [True] * 4


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(
    "options", ["obo --additions", "obo --no-text", "ttl", "kgcl", "jsonl", "html", "tsv --accepted"]
)
def test_a_master_takes_only_an_export_that_holds_all_of_it(cli, home, options, released):
    if released:
        ontograft.load("p").export("obo", "master.obo", accepted=True)
    assert refused(cli, home, f"export p --out master.obo --format {options}", saying="master tree")


def test_one_project_does_not_undo_the_release_of_another(cli, home, example):
    ontograft.expand(example.pile[:20], ontology="master.obo", out="other")
    ontograft.load("p").rename("Storm", "Weather of the first project")
    assert cli(*["export", "p", "--format", "obo", "--out", "master.obo"]).code == 0
    assert refused(cli, home, "export other --format obo --out master.obo", saying="has changed")


@pytest.mark.parametrize(
    "command", ["export p --format json", "export p --format html", "convert master.obo --to tsv", "diff master.obo p"]
)
def test_any_other_file_takes_force(cli, home, command):
    (home / "out").write_text("A year of notes.")
    assert refused(cli, home, f"{command} --out out", saying="--force")
    assert cli(*command.split(), "--out", "out", "--force").code == 0
    # An earlier output gives way to any other, until someone works on it.
    assert cli(*["export", "p", "--format", "kgcl", "--additions", "--out", "out"]).code == 0
    (home / "out").write_bytes((home / "out").read_bytes() + b"# checked\n")
    assert refused(cli, home, f"{command} --out out", saying="has changed")


@pytest.mark.parametrize("name", ["project.sqlite", "project.sqlite-journal", ".lock", "arrays/new", "../link"])
def test_a_projects_own_files_are_never_replaced(cli, home, name):
    (home / "link").symlink_to(home / "p" / "project.sqlite")
    assert refused(cli, home, f"export p --format json --force --out p/{name}", saying="project's own files")
    assert cli(*["export", "p", "--format", "json", "--out", "p/tree.json"]).code == 0


def test_an_input_is_not_replaced_by_its_output(cli, home):
    (home / "in.jsonl").write_text(json.dumps({"text": "It broke.", "trigger": "broke", "plant": 4}) + "\n")
    assert refused(cli, home, "convert in.jsonl --to jsonl --out ./p/../in.jsonl", saying="input")
    assert refused(cli, home, "diff master.obo p --out master.obo", saying="input")
    assert cli(*["convert", "in.jsonl", "--to", "jsonl", "--out", "in.jsonl", "--force"]).code == 0
    assert json.loads((home / "in.jsonl").read_text())["start"] == 3


def test_an_export_with_the_masters_bytes_is_no_master(cli, home):
    ontograft.load("p").undo()
    assert cli(*["export", "p", "--format", "obo", "--accepted", "--out", "copy.obo"]).code == 0
    assert (home / "copy.obo").read_bytes() == (home / "master.obo").read_bytes()
    assert cli(*["export", "p", "--format", "obo", "--additions", "--out", "copy.obo"]).code == 0


def test_a_branch_goes_back_into_its_json_master(example, tmp_path):
    ontograft.convert(example.tree, "json", master := tmp_path / "master.json")
    before = {type_["id"] for type_ in json.loads(master.read_text())["types"]}
    project = ontograft.expand(example.pile[:20], ontology=master, root="Crime")
    project.rename("Crime", "Offence")
    project.export("json", master, accepted=True)
    after = {type_["id"]: type_["name"] for type_ in json.loads(master.read_text())["types"]}
    assert (after.keys(), after["Crime"]) == (before, "Offence")


@pytest.mark.parametrize("command", ["demo --out p", "demo --out p --force", "expand none.txt --out p --force"])
def test_a_project_with_decisions_is_not_replaced(cli, home, command):
    assert refused(cli, home, command, saying="holds 1 decision,")
    assert "--force" not in cli(*command.split()).err


def test_an_accepted_export_names_only_what_it_holds(cli, folder):
    project = ontograft.load(folder)
    project.merge("Storm", project.proposals[0].id)
    types = {t["id"]: t for t in json.loads(cli("export", folder, "--format", "json", "--accepted").out)["types"]}
    assert (types["Storm"]["deprecated"], types["Storm"].get("replaced_by")) == (True, None)
    lines = cli("export", folder, "--format", "textee", "--accepted").out.splitlines()
    events = [event["event_type"] for line in lines for event in json.loads(line)["event_mentions"]]
    assert len(events) == sum(answer.type in types for answer in project.assignments) > 0
    assert set(events) <= types.keys()
