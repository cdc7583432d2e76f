import csv
import datetime
import io
import json

import numpy as np
import openpyxl
import polars
import pytest

import ontograft
from ontograft import InputError
from ontograft.api import EXAMPLE
from ontograft.project.typed_rows import lowest_score
from tests.states import exported

ADDED = ["type_id", "type_name", "type_path", "score", "runner_up", "evidence"]
UNSEEN = [
    {"Narrative": "A screw went through the front tyre and it went flat.", "Cost": 80.5, "score": "=1+1"},
    {"Narrative": None, "Cost": -3, "score": "x"},
    {"Narrative": "Vandals sprayed graffiti on the seats.", "Cost": 7, "Seen": datetime.datetime(2026, 3, 4, 5, 6)},
]


def type_of(project, words):
    return project.assign([{"Narrative": words}])[0].type


def test_the_types_under_other_come_out(scheme):
    (other,) = scheme.overview().reopened
    assert (other.name, sum(count for _, count in other.types) + other.left) == ("Other", 51)
    sentences = ["Vandals sprayed graffiti.", "A man was taken ill, and an ambulance came.", "The road was flooded."]
    hidden = {type_of(scheme, sentence) for sentence in sentences}
    assert hidden == {id for id, _ in other.types[:3]} <= {proposal.id for proposal in scheme.proposals}


def test_the_coded_sheet_has_the_users_rows_and_keeps_their_codes(saved_scheme, incidents, cli, tmp_path):
    result = cli("assign", saved_scheme, EXAMPLE / "incidents.csv", "--precision", 0.9, "--out", tmp_path / "coded.csv")
    with (tmp_path / "coded.csv").open(encoding="utf-8-sig", newline="") as stream:
        coded = list(csv.DictReader(stream))
    assert list(coded[0]) == [*incidents[0], *ADDED, "needs_review", "sure_of"]
    assert [{name: row[name] for name in incidents[0]} for row in coded] == incidents
    by_hand = [row for row in coded if row["Category"] not in ("", "Other")]
    assert {(row["type_path"] == row["Category"], row["score"], row["needs_review"]) for row in by_hand} == {
        (True, "1.0", "false")
    }
    accepted = [float(row["score"]) for row in coded if row not in by_hand and row["needs_review"] == "false"]
    assert np.mean(accepted) >= 0.9
    assert f"{len(accepted)} of {len(coded) - len(by_hand)} uncoded records can be coded" in result.err
    assert cli("assign", saved_scheme, tmp_path / "coded.csv", "--out", tmp_path / "coded.csv").code == 2


def test_cells_keep_their_types_and_text_stays_text(scheme, tmp_path):
    for name in ("coded.xlsx", "coded.parquet", "coded.tsv"):
        scheme.assign_to(UNSEEN, tmp_path / name)
    header, *rows = openpyxl.load_workbook(tmp_path / "coded.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == ["Narrative", "Cost", "input_score", "Seen", *ADDED]
    assert [(cell.value, cell.data_type) for cell in rows[0][1:3]] == [(80.5, "n"), ("=1+1", "s")]
    assert (rows[0][6].value, rows[1][4].value, rows[2][3].value) == ("Breakdown > Flat tyre", None, UNSEEN[2]["Seen"])
    assert "tyre" in rows[0][9].value
    frame = polars.read_parquet(tmp_path / "coded.parquet")
    assert (frame["Cost"].to_list(), frame["Seen"][2]) == ([80.5, -3, 7], UNSEEN[2]["Seen"])
    lines = (tmp_path / "coded.tsv").read_text("utf-8").splitlines()
    assert (lines[1].split("\t")[2], lines[2].split("\t")[1]) == ("'=1+1", "-3")


def test_an_unsure_leaf_names_its_sure_parent(scheme):
    (row,) = scheme.assign_table([{"Narrative": "The bus struck a cyclist and then a car."}], precision=0.9)
    assert (row["needs_review"], row["sure_of"]) == (True, "Collision")


@pytest.mark.parametrize(("precision", "expected"), [(0.9, 0.8), (0.8, 0.6), (0.97, 1.0), (0.5, 0.2)])
def test_the_threshold_codes_as_many_as_the_precision_allows(precision, expected):
    assert lowest_score([0.6, 1.0, 0.8, 0.2, 0.92], precision) == expected


def test_exports_bring_back_the_sheet_in_order(scheme, incidents):
    records = [json.loads(line) for line in exported(scheme, "jsonl").splitlines()]
    assert [{name: record[name] for name in incidents[0]} for record in records] == incidents
    assert polars.read_parquet(io.BytesIO(exported(scheme, "parquet")))["Route"].to_list() == [
        row["Route"] for row in incidents
    ]
    assert b"tyre burst" not in exported(scheme, "jsonl", text=False)
    with pytest.raises(InputError, match="records have none"):
        exported(scheme, "textee")


def test_next_months_sheet_keeps_decisions_and_finds_its_new_type(scheme, incidents):
    flood = type_of(scheme, "The road was flooded.")
    scheme.accept(flood)
    odd = next(row for row in incidents if "parrot" in row["Narrative"])
    scheme.retype(odd["Report"], "Assault")
    things = ["wallet", "phone", "handbag", "laptop", "purse", "watch", "camera", "passport", "necklace", "tablet"]
    thefts = [f"A pickpocket stole a passenger's {thing}." for thing in things]
    thefts += [f"A thief snatched a {thing}, and it was reported stolen." for thing in things]
    rows = [{"Report": f"C-{number}", "Narrative": text, "Category": "Other"} for number, text in enumerate(thefts)]
    added = scheme.add([*incidents, *rows])
    assert (added.mentions, added.labelled, added.repeated) == (20, 0, len(incidents))
    assert type_of(scheme, "A thief stole her purse.") in added.proposals
    assert type_of(scheme, "The road was flooded.") == flood
    assert scheme.assign_table([odd])[0]["type_name"] == "Assault"
    assert sum(count for _, count in scheme.overview().reopened[0].types) + scheme.overview().reopened[0].left == 71


def test_a_sheet_that_is_all_coded_gives_a_coder(incidents):
    coded = [row for row in incidents if row["Category"] not in ("", "Other")]
    project = ontograft.expand(coded, columns={"text": "Narrative", "type": "Category"})
    assert (project.proposals, project.assign_table(UNSEEN)[0]["type_name"]) == ((), "Flat tyre")


def test_the_page_is_given_the_words_that_gave_a_record_its_code(scheme):
    excerpt = scheme.evidence("Flat tyre").typical[0]
    assert excerpt.trigger == excerpt.highlights[0]
    assert any("tyre" in words or "puncture" in words for words in excerpt.highlights)
