import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ontograft
from ontograft import InputError
from ontograft.detection.copies import without_copies
from ontograft.lexicon.modality import modality
from ontograft.model.mention import Sentence
from ontograft.update.inputs import Reading, read_text
from tests.marked import mention

NEWS = Path(__file__).parents[2] / "examples" / "news.txt"
STORY = "A storm flooded the harbour on Monday night. Crews rescued four sailors from a sinking trawler."


def sentences(source):
    return read_text(source, Reading())


def test_a_text_file_is_cut_at_sentences_titles_and_log_lines(tmp_path):
    text = "Content\r\nThe pump at the north station failed on\r\nMonday, and Dr. Lee left. It leaked.\r\n\r\n"
    text += "Valve stuck\r\nAlarm rang\r\nFan stopped"
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    split = sentences(tmp_path / "a.txt")
    assert [" ".join(s.text.split()) for s in split] == [
        "Content",
        "The pump at the north station failed on Monday, and Dr. Lee left.",
        "It leaked.",
        "Valve stuck",
        "Alarm rang",
        "Fan stopped",
    ]
    assert all(text.startswith(s.text, s.offset) and s.document == "a.txt" for s in split)


def test_markdown_gives_its_prose_alone(tmp_path):
    text = (
        "---\ntitle: Fire\n---\n# Depot fire\n\n- A van burned\n- Crews came\n\n```\nrm everything\n```\n> It ended.\n"
    )
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "b.md").write_text(text)
    split = sentences(tmp_path)
    assert [s.text for s in split] == ["Depot fire", "A van burned", "Crews came", "It ended."]
    assert all(text.startswith(s.text, s.offset) and s.document == "sub/b.md" for s in split)


def test_rows_keep_their_id_date_and_source(tmp_path):
    (tmp_path / "r.csv").write_text("ID;Date;Source;Text\n007;2026-03-04;Gazette;It rained. It hailed.\n")
    assert sentences(tmp_path / "r.csv")[1] == Sentence("It hailed.", "007", 11, "2026-03-04", "Gazette")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(["It fell", ".", " ", "\n", "\r\n", "\r", "🔥", "é", "雨。", '"', "x" * 700, "and"])))
def test_sentences_hold_all_of_a_text_in_order(parts):
    text = "A" + "".join(parts)
    split = sentences([{"text": text}])
    assert all(text.startswith(s.text, s.offset) and len(s.text) <= 1000 for s in split)
    assert "".join("".join(s.text for s in split).split()) == "".join(text.split())


def test_detect_writes_mentions_that_lead_back_to_their_document(cli, tmp_path):
    (tmp_path / "story.txt").write_text(STORY)
    detected = [json.loads(line) for line in cli("detect", tmp_path / "story.txt").out.splitlines()]
    triggers = [STORY[m["offset"] + m["start"] : m["offset"] + m["end"]] for m in detected]
    assert {"flooded", "rescued"} <= set(triggers) <= {"storm", "flooded", "rescued", "sinking"}
    assert {m["document"] for m in detected} == {"story.txt"}
    assert len({m["id"] for m in detected}) == len(detected)


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        ("The parade took place in June.", "took place"),
        ("The explosion shook the street.", "explosion"),
        ("The crew sandbagged the doors at dawn.", "sandbagged"),
        ("It was late , " * 50 + "and soldiers attacked the fort.", "attacked"),
    ],
)
def test_phrases_nouns_and_unseen_words_are_found(text, trigger):
    assert trigger in [m.trigger for m in ontograft.detect([{"text": text}])]


def test_text_without_words_gives_no_mentions():
    assert ontograft.detect([{"text": "\u200b"}]) == ontograft.detect([{"text": "12 ..."}]) == []
    with pytest.raises(InputError, match="No event"):
        ontograft.expand([{"text": "12 ..."}])


def test_labels_adapt_detection_to_their_field(shared):
    folder = shared / "cancer-genetics"
    pool, labelled = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()[:size]]
        for name, size in (("pool.jsonl", 150), ("labelled.jsonl", 400))
    )

    def recall(**options):
        detected = ontograft.detect([{"id": m["id"], "text": m["text"]} for m in pool], **options)
        ends = {(m.document, m.offset + m.end) for m in detected}
        return sum((m["id"], m["end"]) in ends for m in pool) / len(pool)

    assert recall(labelled=labelled) > recall() + 0.2


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("No [leak] was found.", "negated"),
        ("The valve didn't [open].", "negated"),
        ("A [leak] was not found.", "negated"),
        ("The pipe may [burst] in winter.", "possible"),
        ("There is a risk of [flooding].", "possible"),
        ("In May the pipe [burst].", None),
        ("Nobody was hurt when the roof [collapsed].", None),
        ("No fewer than six pumps [failed].", None),
    ],
)
def test_modality(sentence, expected):
    assert modality(mention(sentence)) == expected


def test_copies_are_folded_and_what_they_add_is_kept():
    long_story = f"{STORY} The council closed the quay until the wall is mended. Boats were towed up the river."
    records = [{"id": f"paper{n}", "text": f"{long_story.upper() if n % 2 else long_story}"} for n in range(40)]
    records += [{"id": "local", "text": long_story.replace(" Boats were towed up the river.", " Two dogs drowned.")}]
    records += [{"id": f"log{n}", "text": "The pump failed."} for n in range(2)]
    kept, copies = without_copies(sentences(records))
    assert list(copies.values()) == ["paper0"] * 40
    assert [s.text for s in kept if s.document != "paper0"] == ["Two dogs drowned.", *["The pump failed."] * 2]


def test_negated_mentions_are_no_leading_evidence_and_support_counts_documents():
    towns = ["the village", "the farm", "the school", "the mill", "the lane", "the church"]
    records = [{"id": town, "text": f"The river flooded {town}. Rain did not flood {town} again."} for town in towns]
    flood = ontograft.expand(records).proposals[0]
    assert (flood.size, flood.documents) == (12, 6)
    assert [example.trigger for example in flood.examples] == ["flooded"] * 5


def test_plain_text_alone_grows_a_tree_that_can_grow_further(cli, tmp_path, encoded, example):
    assert cli("expand", NEWS, "--out", tmp_path / "grown").code == 0
    assert len(encoded) == len(set(encoded))
    project = ontograft.load(tmp_path / "grown")
    tree = project.ontology
    assert {"Flood", "Election"} <= {tree[id].name for id in tree}
    assert max(len(tree.path(id)) for id in tree) == 2
    assert all(proposal.definition for proposal in project.proposals)
    assert not {"be", "have", "said", "made"} & {mention.trigger for mention in project.pile}
    project.export("owl", tmp_path / "tree.owl")
    again = ontograft.expand(example.pile, ontology=tmp_path / "tree.owl")
    assert len(again.base) == len(tree)
