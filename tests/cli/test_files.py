import io
import json
import sys

import pytest

import ontograft
from ontograft.formats import MENTION_WRITERS, TREE_WRITERS

MENTIONS = "text,trigger,type\nThe pump failed.,failed,Fault:Breakdown\nWe fixed it.,fixed,Work:Repair\n"


def names(output):
    return sorted(type_["name"] for type_ in json.loads(output)["types"] if not type_.get("synthetic"))


@pytest.mark.parametrize("format", [name for name in TREE_WRITERS if name not in ("kgcl", "robot")])
def test_an_exported_tree_loads_again_by_its_content_alone(cli, saved, project, tmp_path, format):
    assert cli("export", saved, "--format", format, "--out", tmp_path / "tree").code == 0
    actual = names(cli("convert", tmp_path / "tree", "--to", "json").out)
    expected = [type_.name for type_ in project.ontology.values() if not type_.synthetic]
    assert actual == sorted(name.replace(" ", "_") if format == "brat" else name for name in expected)


@pytest.mark.parametrize("format", MENTION_WRITERS)
def test_exported_mentions_load_again_by_their_content_alone(cli, saved, project, tmp_path, format):
    assert cli("export", saved, "--format", format, "--out", tmp_path / "mentions").code == 0
    actual = map(json.loads, cli("convert", tmp_path / "mentions", "--to", "jsonl").out.splitlines())
    assert {
        m["id"]: (m["text"], m["start"], m["end"], project.ontology.find(m["type"]) if "type" in m else None)
        for m in actual
    } == {
        mention.id: (mention.text, mention.start, mention.end, assigned.type)
        for mention, assigned in zip(project.pile, project.assignments, strict=True)
        if assigned.type or format != "textee"
    }


def test_a_saved_project_gives_its_turtle_back_with_the_proposals_added(cli, example, tmp_path):
    given = cli("convert", example.tree, "--to", "ttl").out + "# Agreed in spring.\n"
    (tmp_path / "tree.ttl").write_text(given)
    grown = ontograft.expand(example.pile, ontology=tmp_path / "tree.ttl", labelled=example.labelled)
    grown.save(tmp_path / "project")
    exported = cli("export", tmp_path / "project", "--format", "ttl").out
    assert exported.startswith(given)
    assert exported.removeprefix(given).count("a owl:Class") == len(grown.proposals) > 0


def test_additions_as_kgcl(cli, saved, project):
    assert cli("export", saved, "--format", "kgcl", "--additions").out.count("create node") == len(project.proposals)


def test_convert_reads_standard_input_and_makes_a_tree_of_labels(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(MENTIONS.encode())))
    result = cli("convert", "-", "--to", "json")
    assert names(result.out) == ["Breakdown", "Fault", "Repair", "Work"]
    assert "tree of their labels" in result.err


def test_convert_takes_a_branch_and_leaves_the_rest(cli, tmp_path):
    (tree := tmp_path / "t.obo").write_text("[Term]\nid: E:1\nname: Kept\n\n[Term]\nid: E:2\nname: Dropped\n")
    output = cli("convert", tree, "--to", "obo", "--root", "Kept").out
    assert "Kept" in output
    assert "Dropped" not in output


def test_a_bad_row_stops_convert_or_is_skipped(cli, tmp_path):
    (path := tmp_path / "m.csv").write_text(MENTIONS + "Nothing here.,broke,Fault\n")
    stopped = cli("convert", path, "--to", "jsonl", "--out", tmp_path / "out")
    assert (stopped.code, list(tmp_path.iterdir())) == (2, [path])
    assert f"{path}:4: The trigger 'broke' is not in the text." in stopped.err
    skipped = cli("convert", path, "--to", "jsonl", "--skip-bad")
    assert (skipped.code, skipped.out.count("\n")) == (0, 2)
    assert "Skipped 1 bad record." in skipped.err


@pytest.mark.parametrize("format", ["jsonl", "label-studio"])
def test_a_tree_is_not_mentions(cli, example, format):
    result = cli("convert", example.tree, "--to", format)
    assert (result.code, result.out) == (2, "")
    assert "holds a tree" in result.err


def test_build_benchmark(cli, tmp_path):
    (path := tmp_path / "m.csv").write_text("text,trigger,type\nHe died.,died,Life:Die\nThey wed.,wed,Life:Marry\n")
    result = cli("build-benchmark", "ace", "--train", path, "--test", path, "--out", tmp_path / "ace")
    assert "pool.jsonl: 1 mentions" in result.out
    assert len(list((tmp_path / "ace").iterdir())) == 6
