"""Projects that were saved by each release. `format-N.json` has the answers that this very release gave."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import ontograft
from ontograft import InputError
from ontograft.encoders import hub, onnx
from ontograft.lexicon import index
from ontograft.stages.services import Services
from tests.states import contents, exported, names, state, tree_of, types_of
from tests.store.remake import answers

HERE = Path(__file__).parent
UNSEEN = "The brook [flooded] two barns.", "A [fire] gutted the barn."


def format_of(folder):
    with closing(sqlite3.connect(folder / "project.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("name", sorted(path.stem for path in HERE.glob("format-*.json")))
def test_a_saved_project_keeps_its_answers_also_through_its_upgrade(tmp_path, name):
    folder = shutil.copytree(HERE / name, tmp_path / "saved")
    project, pinned = ontograft.load(folder), json.loads((HERE / f"{name}.json").read_text())
    given = answers(project)
    differences = [abs(answer[1] - pin[1]) for answer, pin in zip(given, pinned, strict=True) if answer[0] == pin[0]]
    # Processors round an int8 model's sums differently, which may tip a mention that lies on a threshold.
    assert len(differences) >= 0.98 * len(pinned) > 300
    assert np.mean(differences) < 0.003
    assert contents(folder) == contents(HERE / name)

    before = state(project)
    project.reviewed()
    upgraded = ontograft.load(folder)
    assert (format_of(folder), answers(upgraded), state(upgraded)) == (3, given, before)


@pytest.mark.parametrize("format", [1, 2])
def test_only_a_change_that_succeeds_upgrades_a_project(tmp_path, format):
    folder = shutil.copytree(HERE / f"format-{format}", tmp_path / "old")
    project = ontograft.load(folder)
    for refused in (lambda: project.move("Disaster", "Fire"), lambda: project.forget("nothing")):
        with pytest.raises(InputError):
            refused()
    assert project.add(project.pile).mentions == 0
    assert project.forget(project.pile[0].id, dry_run=True).mentions == 1
    assert contents(folder) == contents(HERE / f"format-{format}")
    assert project.forget(project.pile[0].id).mentions == 1
    assert (format_of(folder), state(ontograft.load(folder))) == (3, state(project))


@pytest.mark.parametrize("format", [1, 2])
def test_an_old_project_gets_the_manifest_of_a_new_one(project, format):
    assert ontograft.load(HERE / f"format-{format}").run.manifest == project.run.manifest
    encoder = project.run.manifest["encoder"]
    assert (len(encoder.revision), encoder.window, project.run.manifest["dictionary"].version) == (40, 128, 2)


@pytest.mark.parametrize(("module", "constant"), [(onnx, "WINDOW"), (onnx, "VERSION"), (index, "VERSION")])
def test_a_release_that_reads_text_in_another_way_refuses_to_answer(editable, example, monkeypatch, module, constant):
    monkeypatch.setattr(module, constant, 64)
    with pytest.raises(InputError, match="in another way"):
        editable.assign(example.pile[:1])


def test_another_tokenizer_is_refused(folder, example, tmp_path):
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(hub.model_file(hub.DEFAULT_ENCODER, name), tmp_path)
    assert ontograft.load(folder, encoder=tmp_path).assign(example.pile[:1])
    tokenizer = json.loads((tmp_path / "tokenizer.json").read_bytes())
    tokenizer["normalizer"]["lowercase"] = False
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    with pytest.raises(InputError, match="another tokenizer"):
        ontograft.load(folder, encoder=tmp_path).assign(example.pile[:1])


@pytest.mark.parametrize("name", [hub.DEFAULT_ENCODER, "someone/encoder"])
def test_the_saved_revision_is_loaded(project, tmp_path, monkeypatch, name):
    saved = replace(project.run.manifest["encoder"], name=name, revision="a" * 40)
    snapshot = tmp_path / f"models--{name.replace('/', '--')}" / "snapshots" / saved.revision
    (snapshot / "onnx").mkdir(parents=True)
    for file in ("onnx/model_quantized.onnx", "tokenizer.json"):
        (snapshot / file).symlink_to(hub.model_file(hub.DEFAULT_ENCODER, file))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert Services(manifest={"encoder": saved}).encoder.network.revision == saved.revision


def test_a_project_of_format_1_opens_whole_and_is_upgraded_by_its_first_change(tmp_path):
    folder = shutil.copytree(HERE / "format-1", tmp_path / "old")
    project, reader = ontograft.load(folder), ontograft.load(folder)
    assert [(p.id, p.name, p.parent, p.size) for p in project.proposals] == [("NEW:0000001", "Flood", "Disaster", 6)]
    assert (len(project.base), len(project.labelled), len(project.assignments)) == (16, 20, 8)
    assert names(project, *UNSEEN) == ["Flood", "Fire"]
    assert contents(folder) == contents(HERE / "format-1")
    before = exported(project, "jsonl")
    project.accept("Flood")
    assert tree_of(reader)["Flood"]["status"] == "accepted"
    assert exported(ontograft.load(folder), "jsonl") == before
    assert reader.add([{"text": "The cellar flooded.", "trigger": "flooded", "id": "late"}]).mentions == 1
    assert types_of(project)["late"] == "NEW:0000001"


def test_a_project_of_format_2_opens_whole(tmp_path):
    project = ontograft.load(shutil.copytree(HERE / "format-2", tmp_path / "old"))
    tree = tree_of(project)
    assert [one.kind for one in project.history()] == ["forget", "add", "master", "retype", "rename", "accept"]
    assert (tree["High water"]["id"], tree["High water"]["status"], tree["Blaze"]["id"]) == (
        "NEW:0000001",
        "accepted",
        "Fire",
    )
    assert (len(project.labelled), len(project.pile), project.overview().arrived) == (20, 11, 3)
    assert names(project, *UNSEEN) == ["High water", "Blaze"]
    for _ in range(3):
        project.undo(who="curator")
    assert tree_of(project)["Flood"]["status"] == "proposed"
