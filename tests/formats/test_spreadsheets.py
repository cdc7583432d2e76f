"""Tables as people keep them: several sheets, merged cells, further header rows, and columns for other purposes."""

from datetime import datetime, time

import pandas as pd
import pytest

HEADER = ["id", "text"]
TEXTS = ["The kiln cracked.", "A crane toppled."]


def test_sheets_with_like_headers_are_one_table(files):
    path = files.workbook(
        "r.xlsx",
        Guide=[["Column", "Meaning"], ["text", "What was reported"]],
        May=[HEADER, [1, TEXTS[0]]],
        Empty=[],
        June=[["June"], ["Date", "Text", "ID"], ["2026-06-01", TEXTS[1], 2]],
    )
    assert files.sentences(path) == TEXTS
    assert "one table: 'May', 'June'." in files.notes
    assert "not read: 'Guide'." in files.notes
    assert files.sentences(path, columns={"sheet": "June"}) == TEXTS[1:]
    assert not files.notes


def test_unlike_sheets_need_a_choice(files):
    path = files.workbook("r.xlsx", Calls=[HEADER, [1, TEXTS[0]]], Press=[["date", "body"], ["2026", TEXTS[1]]])
    assert "'Calls', 'Press'. Choose one with --column sheet=NAME" in files.refusal(files.sentences, path)


def test_a_merged_cell_holds_for_its_rows(files):
    rows = [["Reports"], ["text", "trigger", "type"], [TEXTS[0], "cracked", "Damage"], [TEXTS[1], "toppled"], []]
    path = files.workbook("m.xlsx", ["A1:C1", "C3:C5"], Data=[*rows, ["It rained.", "rained"]])
    assert files.triggers(path) == [("cracked", "Damage"), ("toppled", "Damage"), ("rained", None)]


@pytest.mark.parametrize(
    "headings",
    [
        'Began,Who,What went wrong?\n"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}"',
        "Recorded Date,Response ID,What went wrong?",
        ",,Open-Ended Response",
        "(day),(number),(free text)",
        "#date,#meta+id,#description",
    ],
)
def test_further_header_rows_are_no_answers(files, headings):
    table = f"RecordedDate,ResponseId,Q1\n{headings}\n,r1,{TEXTS[0]}\n,r2,{TEXTS[1]}\n"
    assert files.sentences("s.csv", table, columns={"text": "Q1"}) == TEXTS
    assert "taken for a part of it" in files.notes


def test_blank_answers_are_passed_over(files):
    assert files.sentences("s.csv", f"id,text\n1,{TEXTS[0]}\n2,\n3, \n4,{TEXTS[1]}\n") == TEXTS
    assert "without text was passed over (2 cases" in files.notes
    assert files.triggers("s.csv", f"id,text,trigger\n1,,\n2,{TEXTS[0]},cracked\n") == [("cracked", None)]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("08:15", "09:00"),
        (datetime(2026, 3, 4, 8), None),
        (time(8), time(9)),
        ("4 March", "open"),
        ("4.3.2026", ""),
        (46085.25, 46085.5),
        ("1772618400", None),
        ("10,30", "11,45"),
    ],
)
def test_start_and_end_may_hold_times(files, start, end):
    rows = [["Start", "End", "Text"], [None, None, TEXTS[0]], [start, end, TEXTS[1]]]
    assert files.sentences(files.workbook("r.xlsx", Data=rows)) == TEXTS
    assert "'Start', 'End' hold no offsets" in files.notes
    assert files.sentences(pd.DataFrame(rows[1:], columns=rows[0])) == TEXTS
    assert files.triggers([{"start": start, "end": end, "text": TEXTS[0], "trigger": "cracked"}]) == [("cracked", None)]


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        ("start,end,text\n0,2.25", "start end"),
        ("start,end,text\n800,930", "start end"),
        ("trigger,text\nfrost", "trigger"),
    ],
)
def test_a_column_that_only_has_a_fields_name_can_be_set_aside(files, table, fields):
    path = files.write("r.csv", f"{table},{TEXTS[0]}\n")
    assert " ".join(f"--column {field}=" for field in fields.split()) in files.refusal(files.sentences, path)
    assert files.sentences(path, columns=dict.fromkeys(fields.split(), "")) == TEXTS[:1]


def test_unused_columns_may_repeat_or_have_no_name(files):
    path = files.workbook("r.xlsx", Data=[["Note", "text", "Note", "note"], ["a", TEXTS[0], "b", "c", "no heading"]])
    assert files.sentences(path) == TEXTS[:1]
    assert files.sentences("r.csv", f"Q1.1,Q11\nyes,{TEXTS[0]}\n", columns={"text": "Q11"}) == TEXTS[:1]


def test_a_merge_conflict_is_no_text(files):
    table = f"text\n{TEXTS[0]}\n<<<<<<< HEAD\n{TEXTS[1]}\n=======\n>>>>>>> theirs\n"
    assert "r.csv:3: The line is a marker of a merge conflict" in files.refusal(files.sentences, "r.csv", table)
