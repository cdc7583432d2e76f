import numpy as np
import pytest
from msgspec.structs import replace

import ontograft
from ontograft import InputError, formats
from ontograft.model.ontology import Ontology
from ontograft.stages import _terms
from tests.marked import record
from tests.states import contents, exported, types_of

WORDS = ["quillfeather", "zyxworth", "embalm", "memo-417"]
SECRET = [
    record(f"Agent Quillfeather [embalmed] it {how} at Zyxworth.") | {"document": "memo-417.txt", "id": f"s{number}"}
    for number, how in enumerate(["twice", "loudly", "again", "at dawn", "for hours", "badly", "alone"])
]


def traces(*folders):
    return [
        word
        for word in WORDS
        for folder in folders
        for content in contents(folder).values()
        if word.encode() in content.lower()
    ]


@pytest.mark.parametrize("came_with", ["expand", "add", "labelled"])
def test_a_forgotten_document_is_in_no_file(example, tmp_path, cache_folder, encoded, came_with):
    pile = example.pile + SECRET * (came_with == "expand")
    folder = tmp_path / "project"
    project = ontograft.expand(pile, ontology=example.tree, labelled=example.labelled, out=folder)
    if came_with != "expand":
        project.add(SECRET) if came_with == "add" else project.add(labelled=[m | {"type": "Fire"} for m in SECRET])
    project.accept("Flood", note="unlike Agent Quillfeather embalmed it")
    before = types_of(project)
    assert set(traces(folder)) == set(WORDS)
    vectors = project.pipeline.represent([ontograft.Mention(**mention) for mention in SECRET]).vectors

    removal = project.forget("memo-417.txt")
    assert (removal.mentions, removal.scrubbed) == (7, 1)
    assert came_with != "add" or len(removal.withdrawn) == 1
    assert traces(folder, cache_folder) == []
    again = ontograft.load(folder)
    assert types_of(again) == {id: type_ for id, type_ in before.items() if not id.startswith("s")}
    assert again.ontology[again.ontology.find("Flood")].status == "accepted"
    for array in (
        saved for state in again.pipeline.states.values() for saved in state.values() if saved.shape[1:] == (160,)
    ):
        assert (array @ vectors.T / np.linalg.norm(array, axis=1, keepdims=True).clip(1e-9)).max() < 0.9
    count = len(encoded)
    assert not set(again.add(SECRET).proposals) & set(removal.withdrawn)
    assert len(encoded) >= count + 7


def test_a_type_that_was_decided_on_stays_without_the_words(editable, folder):
    (made,) = editable.add(SECRET).proposals
    editable.rename(made, "Undertaking")
    editable.split(made, "participant", ["dawn"])
    editable.accept(made)
    editable.forget("memo-417.txt")
    assert (traces(folder), editable.ontology[made].name, editable.evidence(made).type.size) == ([], "Undertaking", 0)
    for _ in range(3):
        editable.undo()
    assert not any(word.encode() in exported(editable, "json").lower() for word in WORDS)


def test_a_mentions_id_stands_for_its_sentence(editable):
    assert editable.forget(["p001"]).mentions == 1
    assert editable.search("caravans a year") == []
    with pytest.raises(InputError, match="no document or mention 'p001'"):
        editable.forget(["p002", "p001"])
    assert len(editable.pile) == 226


@pytest.mark.parametrize("format", sorted(set(formats.EXPORTS) - {"textee", "label-studio"}))
def test_no_text_holds_no_sentence(editable, example, format):
    editable.define("Flood", f"As in: {example.pile[0]['text']}")
    content = exported(editable, format, text=False)
    assert content
    assert not [m for m in example.pile + example.labelled if m["text"][:30].encode() in content]


def test_forgetting_takes_nothing_that_only_looks_related(editable):
    editable.add([mention | {"document": "p001"} for mention in SECRET])
    editable.define("Fire", "Someone has embalmed it twice at most.")
    editable.define("Storm", f"Unlike this: {SECRET[0]['text']}")
    assert editable.forget("p001").mentions == 7
    assert editable.excerpts(["p001"])[0].trigger == "floods"
    assert [editable.ontology[id].definition for id in ("Fire", "Storm")] == [
        "Someone has embalmed it twice at most.",
        None,
    ]


@pytest.mark.parametrize("format", ["obo", "tsv", "xlsx", "json", "owl"])
def test_a_quotation_in_the_master_goes_too(editable, folder, project, tmp_path, format):
    master = tmp_path / f"master.{format}"
    types = [
        replace(t, definition=f"As in: {SECRET[3]['text']}") if t.id == "Fire" else t for t in project.base.values()
    ]
    quoting = ontograft.expand(SECRET, ontology=Ontology(types))
    quoting.export(format, master, accepted=True)
    editable.add(SECRET, ontology=master)
    removal = editable.forget("memo-417.txt")
    assert ([editable.ontology[id].name for id in removal.undefined], traces(folder)) == (["Fire"], [])
    assert (editable.base.source, editable.ontology[editable.ontology.find("Fire")].definition) == (None, None)
    assert b"uillfeather" not in exported(editable, "obo", text=False) + exported(editable, "html", text=False)


def test_a_note_loses_rare_names_and_keeps_common_phrases(editable):
    editable.add([record("Ms Baker [embalmed] Quillfeather at the end of the day on Monday.") | {"document": "memo-9"}])
    editable.accept("Flood", note="Agreed on Monday, at the end of the day.")
    editable.rename("Fire", "Blaze", note="Ask quillfeather and Baker about memo-9 today.")
    assert editable.forget("memo-9").scrubbed == 1
    notes = [decision.note for decision in editable.history() if decision.note]
    assert notes == ["Ask […] and […] about […] today.", "Agreed on Monday, at the end of the day."]


def test_copies_and_documents_without_a_trigger_can_be_forgotten(editable, folder, cli, cache_folder):
    story = "A storm flooded the harbour on Monday night. Crews rescued four sailors from a sinking trawler."
    texts = {"wire": f"{story} The quay stays shut until its wall is mended.", "copy": story}
    texts |= {"near": f"{story} Quillfeather drowned.", "blank": "The blue Zyxworth."}
    editable.add([{"id": id, "text": text} for id, text in texts.items()])
    size = len(editable.pile)
    assert [editable.forget(name).mentions for name in ("blank", "near")] == [0, 1]
    assert (traces(folder), len(editable.pile)) == ([], size - 1)
    assert "Other documents have 2 sentences" in cli("forget", folder, "copy", "--dry-run").out
    assert editable.forget("wire").copies == ("copy",)
    assert editable.add([{"id": "copy", "text": story}]).mentions > 0


def test_a_preview_tells_all_and_changes_nothing(editable, folder, cli, cache_folder):
    editable.add(SECRET)
    before = contents(folder), contents(cache_folder)
    preview = editable.forget("memo-417.txt", dry_run=True)
    assert SECRET[0]["text"][:20] in cli("forget", folder, "memo-417.txt", "--dry-run").out
    assert (contents(folder), contents(cache_folder)) == before
    revision = editable.revision
    assert (editable.forget("memo-417.txt"), editable.revision) == (preview, revision + 1)


def test_a_record_is_forgotten_with_its_cells_and_its_words(example, tmp_path):
    rows = [
        {"id": m["id"], "text": m["text"], "type": m.get("type")} for m in example.labelled[::3] + example.pile[::9]
    ]
    rows += [{"id": m["id"], "text": m["text"], "type": None, "file": "memo-417"} for m in SECRET]
    project = ontograft.expand(rows, ontology=example.tree, unit="record", out=tmp_path / "project")
    assert project.forget([m["id"] for m in SECRET]).mentions == 7
    assert traces(tmp_path / "project") == []
    arrays = [
        array for state in project.pipeline.states.values() for array in state.values() if array.dtype.kind in "iu"
    ]
    assert not any(np.isin(_terms.hashes("Quillfeather"), array).any() for array in arrays)
