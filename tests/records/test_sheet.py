import pytest

from ontograft import EventType, InputError, Ontology
from ontograft.update.codes import catch_alls
from ontograft.update.inputs import Reading, read_inputs

TREE = [{"parent": "Event", "child": name} for name in ("Fall", "Burn", "Slip, trip", "Other")]


def sheet(*codes, column="type"):
    return [{"text": f"Report number {number}.", column: code} for number, code in enumerate(codes)]


def read(pile, ontology=None, labelled=None, **options):
    return read_inputs(pile, ontology, labelled, Reading(**{"unit": "record"} | options))


def test_coded_rows_are_labels_and_blank_or_catch_all_rows_the_pile():
    inputs = read(sheet("Fall", " ", "other", None, "Burn"), TREE)
    assert [record.type for record in inputs.labelled] == ["Fall", "Burn"]
    assert [(record.text[-2], record.type) for record in inputs.pile] == [("1", None), ("3", None), ("2", "Other")]
    assert "1 record under 'Other'" in inputs.notes[0]


@pytest.mark.parametrize(("named", "kept"), [(["none"], ["Fall", "Other"]), (["fall"], ["Other"])])
def test_the_user_says_which_codes_are_catch_alls(named, kept):
    assert [record.type for record in read(sheet("Fall", "Other"), TREE, catch_all=named).labelled] == kept


def test_a_catch_all_is_known_by_its_whole_name_or_its_last_part():
    vague = [
        "Other",
        "OTHERS",
        "Other/unknown",
        "Fall, n.e.c.",
        "Fall, unspecified",
        "Fire - other",
        "Misc.",
        "All other",
    ]
    vague += ["Other (please specify)", "Burn (not elsewhere classified)", "Unknown or unspecified"]
    real = [
        "Other exertions",
        "Injury by other person",
        "Bites and other injuries",
        "Mother",
        "Unknown substance",
        "Nose",
    ]
    tree = Ontology([EventType("Event", "Event"), *(EventType(name, name, "Event") for name in vague + real)])
    assert catch_alls(tree, []) == set(vague)


def test_codes_that_are_typed_in_several_ways_are_one_type():
    inputs = read(sheet("Fall", "fall ", "Fall", "FALL.", "Burn"))
    assert inputs.master.children(inputs.master.root) == ["Burn", "Fall"]


@pytest.mark.parametrize("tree", [TREE, None])
@pytest.mark.parametrize("cell", ["Fall; Burn", "Burn, fall", "Fall and Burn", "Slip, trip | Fall"])
def test_two_codes_in_a_cell_are_refused(tree, cell):
    with pytest.raises(InputError, match="record 4: The cell holds several codes"):
        read(sheet("Fall", "Burn", "Slip, trip", cell), tree)


@pytest.mark.parametrize(
    ("pile", "options", "message"),
    [
        (sheet("Fal"), {}, "record 1: Type 'Fal' is not in the ontology"),
        (sheet("Fall"), {"columns": {"type": "Code"}}, "type=Code matches nothing"),
        (sheet("Fall"), {"columns": {"text": ["text", "Detail"]}}, "There is no column 'Detail'"),
        (sheet("Fall"), {"catch_all": ["Misc"]}, "--catch-all: Type 'Misc'"),
        ([*sheet("Fall"), {"text": "He fell.", "start": 3, "end": 7}], {}, "record 2: This marks a trigger"),
        ([{"text": "He fell.", "trigger": "fell"}], {}, "This marks a trigger"),
    ],
)
def test_bad_input_gets_its_cause(pile, options, message):
    with pytest.raises(InputError, match=message):
        read(pile, TREE, **options)


@pytest.mark.parametrize(
    ("pile", "labelled", "columns", "unit"),
    [
        (sheet(None), sheet("Fall", column="Category"), {}, "record"),
        (sheet("Fall", None), None, {}, "record"),
        (sheet("Fall", column="Category"), None, {"type": "Category"}, "record"),
        (sheet("Sport", column="Category"), None, {}, "trigger"),
        ([{"text": "He fell.", "start": "08:00", "end": "09:30", "type": "Fall"}], None, {}, "record"),
    ],
)
def test_rows_with_a_type_and_no_trigger_choose_the_unit(pile, labelled, columns, unit):
    inputs = read(pile, TREE, labelled, unit=None, columns=columns)
    assert inputs.unit == unit
    assert "--unit record" in " ".join(inputs.notes)


def test_a_record_has_all_its_text_columns():
    rows = [
        {"Title": "Ladder", "Detail": " He fell. "},
        {"Title": None, "Detail": "Hot oil."},
        {"Title": "", "Detail": ""},
    ]
    inputs = read(rows, columns={"text": ["Title", "Detail"]})
    assert [record.text for record in inputs.pile] == ["Ladder\nHe fell.", "Hot oil."]


def test_a_document_is_one_record(tmp_path):
    (tmp_path / "one.txt").write_text("He fell. He was helped up.\n")
    assert [record.text for record in read(tmp_path).pile] == ["He fell. He was helped up."]
