import json
from dataclasses import replace

import pytest

import ontograft
from ontograft.formats.concept_file import read_concepts
from ontograft.model.mention import Mention
from ontograft.model.results import Concept
from ontograft.stages.services import Services

TEXT = "Police arrested him after he fled."
ARRESTED, FLED, SANG = Mention("a", TEXT, 7, 15), Mention("f", TEXT, 29, 33), Mention("s", "She sang.", 4, 8)


def conceptualise(prompt, request, change=lambda events: events):
    events = json.loads(prompt.rpartition("Input: ")[2].partition("\n")[0])["events"]
    for event in events:
        event["trigger"] |= {"concept_name": event["trigger"]["text"].upper(), "concept_description": "It happens."}
    return json.dumps({"events": change(events)})


def test_an_llm_gets_each_sentence_once_with_all_its_triggers(server, with_llm, known):
    server.script, with_llm = conceptualise, replace(with_llm, ontology=known.ontology)
    concepts = with_llm.concepts.of([FLED, SANG, Mention("l", TEXT, 7, 15, "Secret_label")])
    assert [concept.name for concept in concepts] == ["FLED", "SANG", "ARRESTED"]
    assert len(server.requests) == 2
    assert '["Attack", "Protest", "Trade"]' in server.prompts[0]
    assert not any("Secret_label" in prompt for prompt in server.prompts)
    assert with_llm.notes == [f"The concepts come from the LLM {server.model}."]


@pytest.mark.parametrize("change", [lambda events: events[::-1], lambda events: events[:1]], ids=["order", "length"])
def test_a_reply_that_changes_the_triggers_falls_back_on_them(server, with_llm, change):
    server.script = lambda prompt, request: conceptualise(prompt, request, change)
    concepts = with_llm.concepts.of([ARRESTED, FLED, SANG])
    assert concepts == [Concept("arrested", "arrested"), Concept("fled", "fled"), Concept("SANG", "It happens.")]
    assert "1 of 2 got no usable reply" in with_llm.notes[-1]


def test_the_dictionary_serves_what_the_file_lacks():
    services = Services(kept_concepts={"a": Concept("Arrest", "Someone is held.")})
    given, looked_up, unlisted = services.concepts.of([ARRESTED, FLED, Mention("u", "It zorbled.", 3, 10)])
    assert given.name == "Arrest"
    assert (looked_up.name, "run away" in looked_up.description) == ("flee", True)
    assert unlisted.name.startswith("zorbl")
    assert "2 mentions that the file lacks come from the dictionary" in services.notes[-1]


def test_a_types_name_is_its_own_concept(server, with_llm):
    concepts = with_llm.concepts.of([Mention("type:Theft", "theft: Taking things.", 0, 5)])
    assert (concepts, server.requests, with_llm.notes) == ([Concept("theft", "Taking things.")], [], [])


def test_a_project_keeps_the_whole_file_for_unseen_mentions(grow, example, tmp_path):
    records = [
        {"id": m["id"], "concept": "Thing", "description": "It occurs."} for m in example.pile + example.labelled
    ]
    file = tmp_path / "concepts.jsonl"
    file.write_text("\n".join(map(json.dumps, records)))
    grown = grow("concepte", concepts=file, out=tmp_path / "project")
    file.unlink()
    loaded = ontograft.load(tmp_path / "project")
    assert loaded.assign(example.pile[:9]) == grown.assign(example.pile[:9])
    assert loaded.pipeline.services.notes == ["The concepts come from the concepts file."]
    assert grown.proposals[0].name == "Thing"


def test_a_project_with_an_llms_concepts_holds_no_key_and_asks_no_one(grow, example, server, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_LLM_KEY", "secret-key-0123456789")
    server.script = lambda prompt, request: (
        conceptualise(prompt, request) if "Input: " in prompt else '{"event_type_name": "Happening"}'
    )
    grown = grow("concepte", llm=server.model, llm_url=server.url, out=tmp_path / "project")
    assert grown.proposals[0].name == "Happening"
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert b"secret-key" not in saved
    assert b"127.0.0.1" not in saved
    asked = len(server.requests)
    ontograft.load(tmp_path / "project").assign([SANG])
    assert len(server.requests) == asked
    ontograft.load(tmp_path / "project", llm=server.model, llm_url=server.url).assign([SANG])
    assert len(server.requests) == asked + 1


GOOD = '{"id": "p1", "concept": "Theft", "description": "Something is stolen."}\n'


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (GOOD + "{oops\n", ":2: This is not valid JSON"),
        (GOOD + '{"id": "b", "concept": "Theft"}\n', ":2: This is not a concept: Object missing required field `descr"),
        (GOOD + GOOD.replace("Theft", " "), ":2: This is not a concept: Expected some text - at `concept`"),
        (GOOD + GOOD.replace("Theft", "Fraud"), ":2: Mention 'p1' already has another concept"),
        (GOOD + "3\n", ":2: This is not a concept"),
        ("", ": The file holds no concepts"),
        (GOOD.replace("p1", "stranger"), ": None of the file's ids is a mention's"),
        (None, ": The file cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(cli, example, tmp_path, content, said):
    file = tmp_path / "concepts.jsonl"
    if content is not None:
        file.write_text(content)
    given = "--ontology", example.tree, "--method", "concepte", "--concepts", file, "--out", tmp_path / "project"
    result = cli("expand", example.folder / "pile.jsonl", *given)
    assert (result.code, f"{file}{said}" in result.err) == (2, True), result.err


def test_bad_lines_can_be_skipped_and_a_number_is_an_id(tmp_path):
    file, notes = tmp_path / "concepts.jsonl", []
    file.write_text("\ufeff" + GOOD.replace('"p1"', "7") + "\r\n{}\r\n", "utf-8")
    assert read_concepts(file, True, notes.append) == {"7": Concept("Theft", "Something is stolen.")}
    assert notes[0] == "Skipped 1 bad record."


def test_events_that_were_not_asked_for_are_passed_over(server, with_llm):
    extra = {"trigger": {"text": "after", "concept_name": "Order", "concept_description": "One follows another."}}
    server.script = lambda prompt, request: conceptualise(prompt, request, lambda events: [extra, *events, extra])
    assert [concept.name for concept in with_llm.concepts.of([ARRESTED, FLED])] == ["ARRESTED", "FLED"]
    assert len(server.requests) == 1
