import io
import json
import shlex

import ontograft
from ontograft import actions
from ontograft.report.questions import arguments
from tests.states import contents, tree_of, types_of
from tests.update.test_adding import HATCHINGS


def test_every_action_works_from_the_command_line(cli, folder):
    steps = [
        ("accept", "Flood"),
        ("reject", "NEW:0000003"),
        ("rename", "Flood", "High water"),
        ("define", "high water", "Land is under water."),
        ("move", "Layoff", "Business"),
        ("merge", "Jailing or fining", "Sentence"),
        ("split", "Fraud or scam", "--by", "trigger", "--part", "scam", "--name", "Scam"),
        ("defer", "Scam"),
        ("create", "Drought", "Disaster"),
        ("retype", "p001", "Drought"),
        ("retype", "p003", "none"),
        ("retire", "Trial", "--replaced-by", "Arrest"),
        ("undo",),
        ("redo",),
    ]
    for number, step in enumerate(steps):
        assert cli("edit", folder, *step, "--note", f"step {number}", "--who", "desk").code == 0
    project = ontograft.load(folder)
    tree, types = tree_of(project), types_of(project)
    assert (tree["High water"]["status"], tree["High water"]["definition"]) == ("accepted", "Land is under water.")
    assert (tree["Layoff"]["parent"], tree["Trial"]["replaced_by"]) == ("Business", "Arrest")
    assert not {"Protest", "Jailing or fining"} & tree.keys()
    assert (types["p001"], types["p002"], types["p003"]) == (tree["Drought"]["id"], tree["Scam"]["id"], None)
    lines = cli("history", folder).out.splitlines()
    assert len(lines) == len(steps)
    assert lines[2].endswith("desk  Renamed Flood to High water — step 2")


def test_a_refused_or_dry_edit_changes_nothing(cli, folder):
    before = contents(folder)
    refused = cli("edit", folder, "move", "Crime", "Theft")
    assert (refused.code, refused.out, "cycle" in refused.err) == (2, "", True)
    assert cli("edit", folder, "rename", "Flood").code == cli("edit", folder, "bless", "Flood").code == 2
    assert "24 mentions moved" in cli("edit", folder, "merge", "Flood", "Storm", "--dry-run").out
    assert contents(folder) == before


def test_the_commands_that_the_queue_prints_can_be_run(cli, folder):
    ontograft.load(folder).merge("Election", "Fire")
    printed = cli("show", folder, "--queue").out + cli("audit", folder).out
    commands = [
        shlex.split(line.partition(": ontograft ")[2]) for line in printed.splitlines() if ": ontograft " in line
    ]
    assert {"accept", "reject", "split", "keep"} <= {command[2] for command in commands}
    assert {cli(*command, "--dry-run").code for command in commands} == {0}


def test_a_printed_command_that_creates_a_type_keeps_the_mentions_of_its_answer(cli, folder):
    action = actions.Create("Deluge", "Disaster", tuple(m.id for m in ontograft.load(folder).search(type="Flood")[:3]))
    assert "3 mentions moved" in cli("edit", folder, *arguments(action)).out
    assert ontograft.load(folder).create("Inundation", "Disaster", take="Deluge").moved == 3


def test_a_spot_check_asks_until_it_has_an_answer(cli, folder, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nmaybe\nYES\nn\ny\n"))
    assert cli("check", folder, "Flood").out == "Flood: 3 of 4 right: precision 75%, 95% interval 30% to 95%.\n"
    assert "3 of 4 right" in cli("show", folder, "Flood").out


def test_add_show_new_and_forget(cli, folder, tmp_path):
    (tmp_path / "june.jsonl").write_text("".join(json.dumps(m | {"document": "fair"}) + "\n" for m in HATCHINGS))
    added = cli("add", folder, tmp_path / "june.jsonl").out.splitlines()
    assert added[:2] == ["Added 8 mentions.", "New since the last review: 8 mentions and 1 type."]
    assert "first seen batch 2 · 1 document" in added[2]
    assert cli("show", folder, "--new").out.splitlines() == added[1:]
    assert "(new since the last review)" in cli("show", folder).out
    assert cli("add", folder, tmp_path / "june.jsonl").out == "Added 0 mentions. The project had 8 already.\n"
    assert cli("add", folder).code == 2
    assert cli("forget", folder, "fair").out.startswith("Forgot 8 mentions")
