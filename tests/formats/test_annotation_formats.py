"""One small document in the format of each corpus and annotation tool."""

import json
from collections import Counter

import pytest

FIRST, SECOND = ["Crews", "drained", "the", "dock", "."], ["The", "ferry", "ran", "aground", "."]
TEXT = "Crews drained the dock. The ferry ran aground."
EXPECTED = [("drained", "Work:Drain"), ("ran aground", "Mishap:Grounding")]
DRAIN, GROUND = (type_ for _, type_ in EXPECTED)


def event(type_, words, start, end, **more):
    return {"event_type": type_, "trigger": {"text": words, "start": start, "end": end, **more}, "arguments": []}


def region(type_, start, end):
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": [type_]}


def annotation(*regions, **more):
    return {"result": [{"type": "labels", "from_name": "e", "to_name": "t", "value": r} for r in regions], **more}


REGIONS = [region(DRAIN, 6, 13), region(GROUND, 34, 45)]
SPANS = [{"start": 6, "end": 13, "label": DRAIN}, {"start": 34, "end": 45, "label": GROUND}]
MAVEN = {
    "id": "d1",
    "title": "Harbour",
    "content": [{"sentence": TEXT[:23], "tokens": FIRST}, {"sentence": TEXT[24:], "tokens": SECOND}],
    "events": [
        {"type": DRAIN, "mention": [{"id": "m1", "trigger_word": "drained", "sent_id": 0, "offset": [1, 2]}]},
        {"type": GROUND, "mention": [{"id": "m2", "trigger_word": "ran aground", "sent_id": 1, "offset": [2, 4]}]},
    ],
    "negative_triggers": [{"id": "n1", "trigger_word": "dock", "sent_id": 0, "offset": [3, 4]}],
}
RECORDS = {
    "maven": [MAVEN],
    "textee": [
        {"doc_id": "d1", "text": TEXT[:23], "tokens": FIRST, "event_mentions": [event(DRAIN, "drained", 1, 2)]},
        {"doc_id": "d1", "text": "Quiet.", "tokens": ["Quiet", "."], "event_mentions": []},
        {"doc_id": "d1", "text": "Other.", "tokens": SECOND, "event_mentions": [event(GROUND, "ran aground", 2, 4)]},
    ],
    "ace as json, with inclusive ends": [
        {
            "sentence": TEXT,
            "words": FIRST + SECOND,
            "golden-event-mentions": [event(DRAIN, "drained", 1, 1), event(GROUND, "ran aground", 7, 8)],
        }
    ],
    "wikievents": [
        {
            "doc_id": "d1",
            "tokens": FIRST + SECOND,
            "sentences": [[[[token, 0, 0] for token in tokens], " ".join(tokens)] for tokens in (FIRST, SECOND)],
            "event_mentions": [
                event(DRAIN, "drained", 1, 2, sent_idx=0),
                event(GROUND, "ran aground", 7, 9, sent_idx=1),
            ],
        }
    ],
    "rams": [
        {
            "doc_key": "d1",
            "sentences": [FIRST, SECOND],
            "evt_triggers": [[1, 1, [[f"{DRAIN}:n/a", 1.0]]], [7, 8, [[GROUND, 1.0]]]],
        }
    ],
    "duee": [
        {
            "id": "d1",
            "text": TEXT,
            "event_list": [
                {"event_type": type_, "trigger": words, "trigger_start_index": TEXT.index(words), "arguments": []}
                for words, type_ in [*EXPECTED, EXPECTED[0]]
            ],
        }
    ],
    "doccano": [{"id": 1, "text": TEXT, "label": [[6, 13, DRAIN], [34, 45, GROUND]]}, {"text": "Calm.", "label": []}],
    "old doccano": [{"id": 1, "data": TEXT, "labels": [[6, 13, DRAIN], [34, 45, GROUND]]}],
    "doccano with emoji": [{"text": f"🚢 {TEXT}", "label": [[9, 16, DRAIN], [37, 48, GROUND]]}],
    "doccano with graphemes": [{"text": f"🚢 {TEXT}", "label": [[8, 15, DRAIN], [36, 47, GROUND]]}],
    "doccano relations": [
        {
            "text": TEXT,
            "entities": [{"start_offset": s["start"], "end_offset": s["end"], "label": s["label"]} for s in SPANS],
        }
    ],
    "prodigy": [
        {"text": TEXT, "spans": [*SPANS, {"start": 0, "end": 5, "label": "X", "answer": "reject"}], "answer": "accept"},
        {"text": TEXT, "spans": SPANS, "answer": "ignore"},
        {"text": "Calm.", "_input_hash": 1, "answer": "accept"},
    ],
    "spacy entities": [{"text": TEXT, "ents": SPANS, "tokens": []}],
    "spacy span groups": [{"text": TEXT, "ents": [{"start": 0, "end": 5, "label": "ORG"}], "spans": {"sc": SPANS}}],
    "label studio": [
        {
            "id": 4,
            "data": {"report": TEXT},
            "annotations": [
                annotation(REGIONS[0]),
                annotation(*REGIONS, completed_by=2),
                annotation(region("X", 0, 5), was_cancelled=True),
            ],
            "predictions": [9],
        },
        {"id": 5, "data": {"report": "Calm."}, "annotations": []},
    ],
    "label studio predictions": [{"data": {"text": TEXT}, "predictions": [annotation(*REGIONS)]}],
    "label studio json-min": [{"text": TEXT, "id": 4, "events": REGIONS, "annotator": 1}],
}


@pytest.mark.parametrize("name", RECORDS)
def test_json_formats_are_recognised_as_lines_as_arrays_and_as_records(files, name):
    assert files.triggers("data.json", RECORDS[name]) == EXPECTED
    assert files.triggers("data.json", json.dumps(RECORDS[name], indent=1)) == EXPECTED
    assert files.triggers(RECORDS[name]) == EXPECTED


def test_the_original_sentence_is_kept_only_if_the_tokens_spell_it(files):
    assert [mention.text for mention in files.mentions(RECORDS["textee"])] == [TEXT[:23], " ".join(SECOND)]


def test_naming_the_format_settles_a_key_that_looks_like_a_field(files):
    dated = [RECORDS["doccano"][0] | {"start": 2026}]
    assert "not one piece of text" in files.refusal(files.mentions, "d.jsonl", dated)
    assert files.triggers("d.jsonl", [dated[0] | {"start": "in May"}]) == EXPECTED
    assert files.triggers("d.jsonl", dated, format="doccano") == EXPECTED
    assert "no format 'docano'" in files.refusal(files.mentions, "d.jsonl", dated, format="docano")


def test_dygie_counts_tokens_across_sentences(files):
    record = {"doc_key": "d1", "sentences": [FIRST, SECOND], "events": [[], [[[7, GROUND], [5, 6, "Vessel"]]]]}
    (mention,) = files.mentions([record])
    assert (mention.text, mention.trigger, mention.document) == (" ".join(SECOND), "ran", "d1")


def test_maven_candidates_have_no_type(files):
    test = {"id": "d1", "content": MAVEN["content"], "candidates": MAVEN["negative_triggers"]}
    assert files.triggers([test]) == [("dock", None)]
    assert "not events" in files.notes


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (MAVEN | {"content": MAVEN["content"][:1]}, "in sentence 1, but the document has 1"),
        (MAVEN | {"events": [{"type": "A"}]}, "not valid MAVEN: Object missing required field `mention`"),
        ({"tokens": FIRST, "event_mentions": [event("A", "x", 4, 7)]}, "outside the text, which has 5 tokens"),
        ({"tokens": FIRST, "event_mentions": [event("A", "dock", 1, 2)]}, "mark 'drained', but the trigger is 'dock'"),
        ({"data": {"id": 3}, "annotations": [annotation(*REGIONS)]}, "The text is missing"),
        ({"data": {"text": "/data/upload/1.txt"}, "annotations": [annotation(*REGIONS)]}, "address of its text"),
        ({"data": {"html": TEXT}, "annotations": [{"result": [{"type": "hypertextlabels"}]}]}, "HTML"),
    ],
)
def test_a_bad_record_of_another_format(files, record, message):
    refusal = files.refusal(files.mentions, "data.jsonl", [record])
    assert refusal.startswith("data.jsonl:1: ")
    assert message in refusal


@pytest.mark.parametrize("tags", ["B B I", "I I I", "E I E", "S B E", "U B L"])
@pytest.mark.parametrize("name", ["train.conll", "train.txt", "train.tsv"])
def test_conll_schemes(files, tags, name):
    a, b, c = tags.split()
    column = ["O", f"{a}-{DRAIN}", "O", "O", "O", "O", "O", f"{b}-{GROUND}", f"{c}-{GROUND}", "O"]
    lines = [f"{token}\tNN\t{tag}" for token, tag in zip(FIRST + SECOND, column, strict=True)]
    text = "\n".join(["-DOCSTART- -X- O", "", "# a comment", *lines[:5], "", *lines[5:]])
    assert files.triggers(name, text) == EXPECTED


def test_conll_keeps_hyphens_and_parts_neighbours(files):
    text = "word tag\nheld B-Arrest-Jail\njailed B-Arrest-Jail\n# O\n"
    assert files.triggers("t.bio", text) == [("held", "Arrest-Jail"), ("jailed", "Arrest-Jail")]
    assert "t.bio:5: The line's last column, 'X', is not a tag" in files.refusal(files.mentions, "t.bio", text + "a X")


BRAT = f"""T1\tAgent 0 5\tCrews
T2\t{DRAIN} 6 13\tdrained
E1\t{DRAIN}:T2 Agent:T1
E2\t{DRAIN}:T2
E3\t{GROUND}:T3\x20
T3\t{GROUND} 35 46\tran aground
A1\tNegation E1
#1\tAnnotatorNotes T2\tunsure
"""


def test_brat_gives_sentences_that_lead_back_to_the_document(files):
    text = TEXT.replace(". ", ".\r\n")
    paths = [files.write("brat/a.txt", text), files.write("brat/a.ann", BRAT)]
    for source in (*paths, paths, files.folder / "brat"):
        assert files.triggers(source) == EXPECTED
        assert not files.notes
    second = files.mentions(paths[0])[1]
    assert (second.id, second.text, second.document, second.offset) == ("a:T3", TEXT[24:], "a", 25)


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_brat_whose_line_ends_were_changed(files, end):
    files.write("a.txt", TEXT.replace(". ", f".{end}"))
    assert files.triggers("a.ann", BRAT) == EXPECTED
    assert "each line break as CRLF" in files.notes


def test_brat_spans_without_events(files):
    files.write("a.txt", "They shut it down.")
    path = files.write("a.ann", "T1\tClosure 5 9;13 17\tshut down\n")
    assert files.triggers(path) == []
    assert "--from brat-spans" in files.notes
    assert files.triggers(path, format="brat-spans") == [("shut it down", "Closure")]


def test_bad_brat(files):
    assert "Put a.txt beside them" in files.refusal(files.mentions, "a.ann", BRAT)
    files.write("a.txt", TEXT)
    assert "a.ann:1: The event's trigger T9" in files.refusal(files.mentions, "a.ann", "E1\tA:T9\n")
    assert "a.ann:1: The offsets 0 to 5" in files.refusal(files.mentions, "a.ann", "T1\tA 0 5\tferry\nE1\tA:T1\n")
    assert "a.ann:1: The line is not" in files.refusal(files.mentions, "a.ann", "T1\tA zero five\tCrews\n")


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_ace_counts_without_tags_and_with_entities_as_written(files, end):
    source = f"<DOC>\n<DOCID> d1 </DOCID>\n<SLUG>Port &amp; Co</SLUG>\n\n<TEXT>{TEXT}</TEXT></DOC>"
    files.write("ace/d1.sgm", source.replace("\n", end))
    events = "".join(
        f'<event ID="e{n}" TYPE="{type_.split(":")[0]}" SUBTYPE="{type_.split(":")[1]}">\n'
        f'<event_mention ID="d1-e{n}-1">'
        f'<extent><charseq START="0" END="1">x</charseq></extent>\n<anchor><charseq START="{start}" END="{last}">'
        f"{words}</charseq></anchor></event_mention></event>\n"
        for n, (type_, words, start, last) in enumerate([(DRAIN, " drained", 26, 33), (GROUND, "ran aground", 55, 65)])
    )
    head = '<?xml version="1.0"?>\n<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">\n<source_file URI="d1.sgm">'
    files.write("ace/d1.apf.xml", f'{head}<document DOCID="d1">\n{events}</document></source_file>')
    for name in ("ace", "ace/d1.apf.xml", "ace/d1.sgm"):
        assert files.triggers(files.folder / name) == EXPECTED
        assert not files.notes
    assert files.mentions(files.folder / "ace")[0].text == TEXT[:23]


def test_ere_counts_with_tags(files):
    source = f'<doc id="d1">\n<post author="a" id="p1">\n{TEXT}\n</post>\n</doc>\n'
    files.write("corpus/source/d1.xml", source)
    hoppers = "".join(
        f'<hopper id="h-{n}"><event_mention id="em-{n}" type="{type_.split(":")[0]}" subtype="{type_.split(":")[1]}">'
        f'<trigger source="d1" offset="{source.index(words)}" length="{len(words)}">{words}</trigger>'
        "</event_mention></hopper>\n"
        for n, (words, type_) in enumerate(EXPECTED)
    )
    files.write("corpus/ere/d1.rich_ere.xml", f'<deft_ere doc_id="d1">\n<hoppers>\n{hoppers}</hoppers></deft_ere>')
    mentions = files.mentions(files.folder / "corpus")
    assert [(mention.trigger, mention.type) for mention in mentions] == EXPECTED
    assert [mention.text for mention in mentions] == [TEXT[:23], TEXT[24:]]
    assert not files.notes


def test_the_bionlp_sample(files, shared):
    mentions = files.mentions(shared / "native" / "brat")
    assert list(Counter(mention.document for mention in mentions).values()) == [24, 29, 33, 31, 11, 33, 26, 16]
    assert len({(m.document, m.offset + m.start, m.offset + m.end) for m in mentions}) == 202
    assert len({mention.type for mention in mentions}) == 25
    for mention in mentions:
        text = (shared / "native" / "brat" / f"{mention.document}.txt").read_text("utf-8")
        assert text.startswith(mention.text, mention.offset)


def test_the_oneie_sample(files, shared):
    mentions = files.mentions(shared / "native" / "oneie" / "val.json")
    assert (len(mentions), len({mention.type for mention in mentions})) == (189, 61)
    assert not files.notes
