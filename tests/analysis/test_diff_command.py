import shutil

import pytest

import ontograft
from ontograft import actions


@pytest.fixture(scope="module")
def curated(saved, tmp_path_factory):
    """The demo after decisions of every kind: its folder, and the ids of the proposals concerned."""
    folder = shutil.copytree(saved, tmp_path_factory.mktemp("curated") / "project")
    project = ontograft.load(folder)
    kept, merged, rejected = (proposal.id for proposal in project.proposals[:3])
    for action in [
        actions.Accept(kept),
        actions.Merge(merged, kept),
        actions.Reject(rejected),
        actions.Split(kept, "trigger", name="Part"),
        actions.Rename("Theft", "Larceny"),
        actions.Define("Arrest", "Someone is taken into custody."),
        actions.Move("Fire", "Crime"),
        actions.Merge("Trial", "Arrest"),
        actions.Retire("Hiring", "Merger"),
    ]:
        project.edit(action)
    return folder, kept, merged, rejected


def test_two_states_of_a_project(saved, curated):
    folder, kept, merged, rejected = curated
    changes = {(change.kind, change.id): change for change in ontograft.diff(saved, ontograft.load(folder))}
    (part,) = (id for kind, id in changes if kind == "split")
    given = {
        ("renamed", "Theft"),
        ("redefined", "Arrest"),
        ("moved", "Fire"),
        ("retired", "Trial"),
        ("retired", "Hiring"),
    }
    assert changes.keys() == given | {("merged", merged), ("removed", rejected), ("split", part)}
    assert changes["merged", merged].after == changes["split", part].before == (kept,)


def test_a_release_against_the_master(cli, example, curated, tmp_path):
    folder, kept, *_ = curated
    text = cli("diff", example.tree, folder, "--accepted").out
    assert text.startswith("Added (1)\n")
    assert f"[{kept}], under" in text
    assert "Part" not in text
    assert "Part" in cli("diff", example.tree, folder).out
    assert cli("diff", example.tree, folder, "--format", "ids", "--out", tmp_path / "ids.tsv") == (0, "", "")
    assert sorted((tmp_path / "ids.tsv").read_text().splitlines()[1:]) == [
        "Hiring\tHiring\tMerger\tMerger\tretired",
        "Theft\tTheft\tTheft\tLarceny\trenamed",
        "Trial\tTrial\tArrest\tArrest\tretired",
    ]
    script = cli("diff", example.tree, folder, "--format", "kgcl")
    assert "obsolete ns1:Hiring with replacement ns1:Merger\n" in script.out
    assert "ns1 for https://example.org/ontograft/" in script.err


@pytest.mark.parametrize("format", ["json", "tsv", "xlsx", "owl", "skos", "obo", "obographs"])
@pytest.mark.parametrize("scope", [[], ["--accepted"]])
def test_a_project_and_its_own_export_are_the_same(cli, curated, tmp_path, format, scope):
    folder, export = curated[0], tmp_path / "export"
    assert cli("export", folder, "--format", format, "--out", export, *scope).code == 0
    assert cli("diff", export, folder, *scope).out == cli("diff", folder, export, *scope).out == "No changes.\n"


def test_one_branch(cli, example, curated):
    assert cli("diff", example.tree, curated[0], "--root", "Disaster", "--accepted").out.endswith(
        "Removed (1)\n  Fire\n"
    )


def test_mistakes(cli, example, tmp_path):
    for arguments, message in [
        ([tmp_path / "none.tsv", example.tree], "none.tsv: The file cannot be read"),
        ([example.tree, tmp_path], "project"),
        ([example.tree, example.folder / "pile.jsonl"], "holds mentions, not a tree"),
        ([example.tree, example.tree, "--format", "owl"], "text, kgcl, ids"),
    ]:
        code, out, error = cli("diff", *arguments)
        assert (code, out) == (2, "")
        assert message in error
