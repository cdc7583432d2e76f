import json
import subprocess
import sys

import msgspec
import pytest

from tests.marked import record

GOOD = json.dumps(record("The river [flooded] the lane.") | {"id": "a"})


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ontograft", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_imports_nothing_heavy():
    loaded = imported_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "scipy", "onnxruntime", "tokenizers", "torch", "openai", "pyarrow"}


def test_the_default_method_needs_no_torch_and_no_llm(cache_folder):
    loaded = imported_by("demo")
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "transformers", "openai", "sklearn"}


def test_expand_prints_the_tree_that_show_prints(cli, example, tmp_path):
    given = ["--ontology", example.tree, "--labelled", example.folder / "labelled.jsonl", "--out", tmp_path / "p"]
    grown = cli("expand", example.folder / "pile.jsonl", *given, "--prefix", "TOWN")
    assert grown.code == 0
    assert "│   └── + Flood  " in grown.out
    assert grown.out.splitlines()[-1].startswith("227 mentions: ")
    assert cli("show", tmp_path / "p").out == grown.out == cli("demo").out
    assert "TOWN:0000001" in cli("export", tmp_path / "p", "--format", "json").out


def test_show_gives_the_evidence_of_a_type_by_name_or_id(cli, saved, project):
    flood = next(proposal for proposal in project.proposals if proposal.name == "Flood")
    shown = cli("show", saved, "flood").out
    assert shown == cli("show", saved, flood.id).out
    for part in ("Event > Disaster", "[flooded]", "Nearest types", f"{flood.confidence:.2f}"):
        assert part in shown
    assert "8 in the pile, 10 labelled" in cli("show", saved, "Theft").out
    missing = cli("show", saved, "Flod")
    assert missing.code == 2
    assert "'Flood'" in missing.err


def test_show_lists_the_leftovers_with_their_nearest_types(cli, saved, project):
    lines = cli("show", saved, "--leftovers").out.splitlines()
    assert [line.split()[:2] for line in lines] == [[mention.id, "near"] for mention in project.leftovers]


def test_assign_answers_in_input_order(cli, saved, project, example):
    answers = [json.loads(line) for line in cli("assign", saved, example.folder / "pile.jsonl").out.splitlines()]
    expected = {answer.id: msgspec.to_builtins(answer) for answer in project.assignments}
    assert {answer.pop("type_name") for answer in answers} >= {"Flood", "Theft", None}
    assert answers == [expected[mention["id"]] for mention in example.pile]


def test_methods_lists_recipes_and_stages(cli):
    words = [line.split()[0] for line in cli("methods").out.splitlines() if line]
    assert words[:2] == ["Recipes", "graft"]
    assert {"halton", "consensus", "type-similarity"} <= set(words)


def test_names_stay_text_in_the_terminal(cli, tmp_path):
    tree = {"types": [{"id": "r", "name": "[red]x[/] \x1b[2J:smile:", "parent": None}]}
    (tmp_path / "tree.json").write_text(json.dumps(tree))
    (tmp_path / "pile.jsonl").write_text(GOOD)
    out = cli("expand", tmp_path / "pile.jsonl", "--ontology", tmp_path / "tree.json", "--out", tmp_path / "p").out
    assert out.startswith("[red]x[/]  [2J:smile:")


@pytest.mark.parametrize(
    ("option", "content", "line", "cause"),
    [
        ("pile", GOOD + '\n{"id": "b", "text": ', 2, "JSON"),
        ("pile", GOOD + '\n{"id": "b", "text": "", "start": 0, "end": 1}', 2, "empty"),
        ("pile", GOOD + '\n{"id": "b", "text": "It burned.", "start": 3, "end": 99}', 2, "outside"),
        ("pile", GOOD + '\n{"id": "a", "text": "It burned.", "start": 3, "end": 9}', 2, "'a'"),
        ("labelled", json.dumps(record("It [burned].", "Blaze")), 1, "'Blaze'"),
        ("ontology", "parent\tchild\nEvent\tA\nB\tC\nC\tB", 3, "cycle"),
    ],
)
def test_bad_input_is_located_before_any_encoding(cli, example, tmp_path, option, content, line, cause):
    bad = tmp_path / ("bad.tsv" if option == "ontology" else "bad.jsonl")
    bad.write_text(content + "\n")
    files = {"pile": example.folder / "pile.jsonl", "ontology": example.tree} | {option: bad}
    given = [files.pop("pile"), *(part for key, path in files.items() for part in (f"--{key}", path))]
    result = cli("expand", *given, "--out", tmp_path / "p", "--encoder", "/no/such/encoder")
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith(f"Error: {bad}:{line}: ")
    assert cause in result.err
    assert list(tmp_path.iterdir()) == [bad]


def test_skip_bad_goes_on_and_reports(cli, example, tmp_path):
    (tmp_path / "pile.jsonl").write_text(f'{GOOD}\n{{"text": "", "start": 0, "end": 1}}\n')
    result = cli("expand", tmp_path / "pile.jsonl", "--ontology", example.tree, "--out", tmp_path / "p", "--skip-bad")
    assert result.code == 0
    assert "1 mention:" in result.out
    assert "pile.jsonl:2" in result.err


def test_an_existing_folder_is_refused_before_any_encoding(cli, example, saved):
    result = cli("expand", example.folder / "pile.jsonl", "--ontology", example.tree, "--out", saved, "--encoder", "/x")
    assert result.code == 2
    assert "--force" in result.err
