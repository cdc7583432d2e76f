import csv
import io
import json

import pytest

from ontograft import InputError

ADDED = ["type_id", "type_name", "type_path", "score", "runner_up", "evidence"]


def test_raw_rows_give_a_row_for_each_trigger_with_their_own_columns(saved, cli, tmp_path):
    path = tmp_path / "news.csv"
    path.write_text("id,Desk,text\nn1,Local,The river flooded the lane. Police arrested two men.\n")
    rows = list(csv.DictReader(io.StringIO(cli("assign", saved, path, "--format", "tsv").out), delimiter="\t"))
    assert list(rows[0]) == ["id", "Desk", "text", "document", "sentence", "trigger", *ADDED]
    assert [(row["Desk"], row["sentence"], row["trigger"], row["type_path"]) for row in rows] == [
        ("Local", "The river flooded the lane.", "flooded", "Disaster > Flood"),
        ("Local", "Police arrested two men.", "arrested", "Justice > Arrest"),
    ]


def test_a_document_gives_json_lines_with_their_places(saved, cli, tmp_path):
    (tmp_path / "gazette.txt").write_text("The river flooded the lane.")
    line = json.loads(cli("assign", saved, tmp_path / "gazette.txt").out)
    assert (line["document"], line["trigger"], line["type_name"]) == ("gazette.txt", "flooded", "Flood")


def test_mentions_keep_their_columns_and_get_a_runner_up(project):
    (row,) = project.assign_table([{"text": "The river flooded the lane.", "trigger": "flooded", "Desk": 7}])
    assert (row["Desk"], row["type_name"], row["runner_up"], row["evidence"]) == (7, "Flood", "Storm", "flooded")


def test_a_precision_needs_probabilities(project):
    with pytest.raises(InputError, match="no probabilities"):
        project.assign_table([], precision=0.9)
