"""ontograft's own mentions, in each container and as people save them."""

import gzip
import io
import json
import sys
from types import MappingProxyType

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontograft.errors import InputError
from ontograft.formats.mentions import read_mentions
from ontograft.formats.reading import Context, Reading
from ontograft.model.mention import Mention
from ontograft.update.inputs import read_scored

RECORDS = [
    {"id": "007", "text": "Rebels shelled the port, twice.", "start": 7, "end": 14, "type": "Attack"},
    {"id": "b", "text": "Die Bäcker streikten.", "start": 11, "end": 20, "type": "Strike"},
]
MENTIONS = [Mention(**record) for record in RECORDS]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TSV = "id\ttext\tstart\tend\ttype\n" + "".join("\t".join(map(str, r.values())) + "\n" for r in RECORDS)
CSV = TSV.replace("Rebels", '"Rebels').replace("twice.", 'twice."').replace("\t", ",")

SAVED = {
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "no_suffix": LINES,
    "bom_crlf_gaps.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(RECORDS),
    "pretty.json": json.dumps(RECORDS, indent=2),
    "pretty_objects.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 1, "mentions": RECORDS}, indent=2),
    "quoted_numbers.jsonl": LINES.replace(": 7,", ': "7",').replace(": 14,", ": 14.0,"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.csv": CSV,
    "excel.csv": CSV.encode("cp1252"),
    "unicode.txt": TSV.encode("utf-16"),
    "powershell.jsonl": LINES.encode("utf-16"),
    "plain.tsv": TSV,
    "tabs.csv": TSV,
    "tabs.txt": TSV,
    "semicolons.csv": TSV.replace("\t", ";"),
    "excel_hint.csv": "sep=;\r\n" + TSV.replace("\t", ";").replace("\n", "\r\n"),
    "old_mac.csv": CSV.replace("\n", "\r"),
    "titled.csv": "\ufeffIncidents, first draft,,,\n,,,,\n" + CSV + ",,,,\n\n",
    "names.tsv": TSV.replace("id\ttext\tstart\tend\ttype", "ID\tSentence\tTrigger Start\ttrigger-end\tEVENT_TYPE"),
    "joined.tsv": TSV.replace("\nb\t", "\nid\ttext\tstart\tend\ttype\nb\t"),
    "padded.csv": 'id, text, start, end, type\n007, "Rebels shelled the port, twice.", 7, 14, Attack\n'
    "b, Die Bäcker streikten., 11, 20, Strike \n",
    "words.csv": "id;text;trigger;label\n007;Rebels shelled the port, twice.;shelled;Attack\n"
    "b;Die Bäcker streikten.;Streikten;Strike\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_mentions(files, name):
    assert files.mentions(name, SAVED[name]) == MENTIONS


def test_frames_and_parquet(files):
    pd.DataFrame(RECORDS).to_parquet(files.folder / "m.parquet")
    assert files.mentions(files.folder / "m.parquet") == MENTIONS
    assert files.mentions(pd.DataFrame(RECORDS)) == MENTIONS
    assert files.mentions(pd.DataFrame(RECORDS).set_index("id")) == MENTIONS
    assert files.mentions(pl.DataFrame(RECORDS)) == MENTIONS
    assert files.mentions(iter(MENTIONS)) == MENTIONS


def test_a_frame_with_gaps_turns_its_numbers_into_floats(files):
    frame = pd.DataFrame([RECORDS[0] | {"id": 1}, {"id": 2, "text": "It rained.", "trigger": "rained"}])
    assert files.mentions(frame) == [Mention(**RECORDS[0] | {"id": "1"}), Mention("2", "It rained.", 3, 9)]


def workbook(path, *titles):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title in titles:
        sheet = book.create_sheet(title)
        for row in (
            ["Incidents"],
            [],
            list(RECORDS[0]),
            [7, *list(RECORDS[0].values())[1:]],
            list(RECORDS[1].values()),
        ):
            sheet.append(row)
        sheet["A4"].number_format = "000"
    book.save(path)
    return path


def test_a_workbook_is_searched_for_its_table(files):
    assert files.mentions(workbook(files.folder / "m.xlsx", "Data")) == MENTIONS


def test_standard_input(files, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    assert files.mentions("-") == MENTIONS


def test_a_folder_is_read_in_order_of_name(files):
    files.write("pile/b/late.jsonl", RECORDS[1:])
    files.write("pile/a.jsonl", RECORDS[:1])
    files.write("pile/.hidden.jsonl", "{")
    files.write("pile/README.md", "About these files.")
    assert files.mentions(files.folder / "pile") == MENTIONS
    assert "passed over" in files.notes
    assert "README.md" in files.notes


def test_columns_can_be_mapped(files):
    table = TSV.replace("text\tstart\tend", "Satz\tvon\tbis")
    assert "The first row has: 'id', 'Satz', 'von'" in files.refusal(files.mentions, "m.tsv", table)
    assert files.mentions("m.tsv", table, columns={"text": "satz", "start": "von", "end": "bis"}) == MENTIONS
    assert "type=Art matches nothing" in files.refusal(files.mentions, "m.tsv", TSV, columns={"type": "Art"})


def test_unquoted_tsv_may_open_a_sentence_with_a_quotation_mark(files):
    table = 'text\tstart\tend\n"Stop," she said.\t12\t16\n"We left early.\t4\t8\nIt rained.\t3\t9\n'
    assert [mention.trigger for mention in files.mentions("m.tsv", table)] == ["said", "left", "rained"]


def test_a_long_array_is_read_across_the_buffer(files):
    records = [{"id": str(n), "text": "é" * 300 + " left", "start": 301, "end": 305} for n in range(3000)]
    text = json.dumps(records, indent=1)
    assert [mention.id for mention in files.mentions("m.json", text)] == [record["id"] for record in records]
    assert files.refusal(files.mentions, "m.json", text.replace('"2999"', "'2999'")).startswith("m.json:17997: ")


GOOD = json.dumps(RECORDS[0]) + "\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.jsonl", GOOD + '{"text": "one\ntwo"}\n', "m.jsonl:2: This is not valid JSON"),
        ("m.json", "[\n" + GOOD + GOOD + "]", "m.json:3: This is not valid JSON: expecting ','"),
        ("m.json", "[\n" + GOOD + ",", "m.json:3: This is not valid JSON"),
        ("m.jsonl", GOOD + "17\n", "m.jsonl:2: 17 is not a record"),
        ("m.jsonl", [{"text": " ", "start": 0, "end": 1}], "m.jsonl:1: The text is empty"),
        ("m.jsonl", [{"text": "a  b", "start": 1, "end": 3}], "is blank"),
        ("m.jsonl", [{"text": "abc", "start": 1, "end": 9}], "1 to 9 lie outside the text, which has 3 characters"),
        ("m.jsonl", [{"text": "abc", "start": -1, "end": 2}], "lie outside"),
        ("m.jsonl", [{"text": "abc", "start": 2, "end": 2}], "mark no text"),
        ("m.jsonl", [{"text": "abc", "start": 0.5, "end": 2}], "0.5, which is not a whole number"),
        ("m.jsonl", [{"text": "abc", "start": True, "end": 2}], "not a whole number"),
        ("m.jsonl", [{"text": "abc", "start": 0}], "start or end is missing"),
        ("m.jsonl", [{"text": "It hit and hit.", "trigger": "hit"}], "'hit' occurs 2 times"),
        ("m.jsonl", [{"text": "It hit.", "trigger": "miss"}], "'miss' is not in the text"),
        ("m.jsonl", [{"text": "It hit us.", "start": 7, "end": 9, "trigger": "hit"}], "mark 'us', but the trigger"),
        ("m.jsonl", [{"data": "abc", "start": 0, "end": 1}], "Expected the key 'text'; found 'data', 'start', 'end'"),
        ("m.jsonl", [{"text": "It hit."}], "marks no trigger"),
        ("m.jsonl", GOOD + GOOD, "m.jsonl:2: The id '007' is repeated; it was first used at m.jsonl:1"),
        ("m.json", '[{"text": "a\\ud800", "start": 0, "end": 1}]', "surrogate"),
        ("m.csv", CSV.replace('"', ""), "m.csv:2: The row has 6 cells, but the header has 5"),
        ("m.csv", CSV.replace('twice."', "twice."), "m.csv:2: The row's quotes do not pair up"),
        ("m.csv", "text,start,end,Text\na,0,1,b\n", "Several columns have one name: 'text', 'Text'"),
        ("m.jsonl.gz", gzip.compress(LINES.encode())[:-9], "damaged or cut short"),
        ("m.xlsx", b"PK\x03\x04 and no more", "not a readable Excel workbook"),
        ("m.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as .xlsx"),
        ("m.parquet", b"PAR1 and no more", "Parquet file is damaged"),
        ("m.txt", "It rained, and then it hailed.", "plain text, and marks no trigger"),
        ("m.obo", "[Term]\nid: A:1\n", "finds no mentions"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_names_its_place_and_cause(files, name, content, message):
    assert message in files.refusal(files.mentions, name, content)


def test_a_missing_file(files):
    assert "nowhere.csv: The file cannot be read" in files.refusal(files.mentions, files.folder / "nowhere.csv")


@pytest.mark.parametrize(
    ("text", "start", "end", "counted"),
    [
        ("🔥🔥 They attacked us", 10, 18, "in UTF-16 units"),
        ("One.\r\nTwo.\r\nThey attacked us", 15, 23, "with CRLF as one character"),
        ("One.\nTwo.\nThey attacked us", 17, 25, "with each line break as CRLF"),
        ("One.\r\nTwo.\nThree.\rThey attacked us", 25, 33, "with each line break as CRLF"),
        ("Жители attacked us", 13, 21, "in UTF-8 bytes"),
        ("They attacked us", 5, 12, "with an inclusive end"),
        ("They attacked us", 6, 13, "from one, with an inclusive end"),
    ],
)
def test_another_way_of_counting_is_recognised_and_reported(files, text, start, end, counted):
    assert files.triggers([{"text": text, "start": start, "end": end, "trigger": "attacked"}]) == [("attacked", None)]
    assert f"counted {counted}," in files.notes


def test_utf16_is_recognised_without_the_words(files):
    (mention,) = files.mentions([{"text": "🔥 They attacked", "start": 8, "end": 16}])
    assert (mention.start, mention.end) == (7, 15)
    assert "UTF-16" in files.notes
    assert files.triggers([{"text": "🔥 They attacked us", "start": 7, "end": 15}]) == [("attacked", None)]
    assert not files.notes


def test_offsets_that_cut_words_are_reported(files):
    files.mentions([{"text": "They attacked us", "start": 5, "end": 12}])
    assert "inside a word, such as 'attacke'" in files.notes
    files.mentions([{"text": "公司宣布裁员", "start": 2, "end": 4}])
    assert not files.notes


def test_a_trigger_is_found_as_a_whole_word(files):
    (mention,) = files.mentions([{"text": "The attacker denied the attack.", "trigger": "attack"}])
    assert mention.start == 24


_PLAIN = st.text(st.characters(codec="utf-8"), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(_PLAIN, st.text("abé公😀", min_size=1, max_size=4), _PLAIN)
def test_utf16_offsets_with_words_always_find_their_trigger(before, trigger, after):
    start = len(before.encode("utf-16-le")) // 2
    record = {"text": before + trigger + after, "start": start, "trigger": trigger}
    record["end"] = start + len(trigger.encode("utf-16-le")) // 2
    (mention,) = read_scored([record], Reading())
    assert mention.trigger.casefold() == trigger


_KEYS = "id text start end trigger type spans ents label data annotations result value tokens event_mentions content"
_KEYS += " events sentences doc_key evt_triggers event_list entities labels mention"
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.sampled_from(["", "a b c", "1", "labels"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=5),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.dictionaries(st.sampled_from(_KEYS.split()), _VALUES, max_size=5))
def test_any_record_gives_sound_mentions_or_a_refusal(record):
    try:
        mentions, refusal = read_scored([record], Reading()), None
    except InputError as error:
        mentions, refusal = [], error
    assert all(mention.id and mention.trigger.strip() for mention in mentions)
    assert refusal is None or refusal.where == "mentions, record 1"


_WORDS = st.lists(st.sampled_from(["fell", "a", " ", "\n", "é", "🔥", "\ud83d", "\x85"]), max_size=4).map("".join)
_VALUES = dict.fromkeys(
    ["id", "trigger", "Label", "document", "date", "source"], st.none() | _WORDS | st.integers(0, 1)
)
_VALUES |= {"offset": st.none() | st.integers(0, 9), "modality": st.sampled_from([None, "negated", "other"])}
_PLACE = {"text": _WORDS.map("It {} down".format), "start": st.integers(-1, 4), "end": st.integers(2, 12)}


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.fixed_dictionaries(_PLACE, optional=_VALUES))
def test_the_short_way_through_a_record_gives_what_the_long_way_does(record):
    def outcome(record):
        try:
            return list(read_mentions([record], "pile", Context(Reading())))
        except InputError as error:
            return str(error)

    # Only a plain dict takes the short way.
    assert outcome(record) == outcome(MappingProxyType(record))
