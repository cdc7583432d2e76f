import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from hypothesis import given, settings
from hypothesis import strategies as st

import ontograft
from ontograft import InputError, Mention, OntograftError
from ontograft.encoders.hub import DEFAULT_ENCODER, model_file
from ontograft.encoders.network import Network
from ontograft.encoders.onnx import Encoder
from ontograft.encoders.resources import built
from ontograft.encoders.windows import windows
from tests.marked import mention


def test_a_vector_does_not_depend_on_the_other_mentions(example, cache_folder, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_CACHE_LIMIT", "0")
    mentions = [Mention(**record) for record in example.pile[:40]]
    together, alone = Encoder(DEFAULT_ENCODER).triggers(mentions), Encoder(DEFAULT_ENCODER)
    np.testing.assert_array_equal(together, np.concatenate([alone.triggers([one]) for one in mentions]))


def test_the_fused_graph_gives_the_published_one_s_states(example, services, monkeypatch):
    texts = ["", "Fire", *(record["text"] for record in example.pile[:8]), "The river flooded the lane. " * 21]
    ids = [services.encoder.tokenizer.encode(text).ids for text in texts]
    fused = np.concatenate([*services.encoder.network.states(ids)])
    monkeypatch.setattr("ontograft.encoders.network.FUSED_FINGERPRINT", None)
    monkeypatch.setattr("ontograft.encoders.network._sessions", {})
    np.testing.assert_allclose(
        fused, np.concatenate([*Network(DEFAULT_ENCODER, download=False).states(ids)]), atol=1e-5
    )


def test_encoders_of_one_process_share_what_they_loaded(services, monkeypatch):
    first, second = services.encoder, Encoder(DEFAULT_ENCODER)
    vectors = first.embed(["rain"])
    monkeypatch.delattr("onnxruntime.InferenceSession")
    np.testing.assert_array_equal(second.embed(["rain"]), vectors)
    assert first.tokenizer is second.tokenizer


def test_expand_encodes_each_sentence_once(example, services, encoded):
    second_triggers = [{"text": m["text"], "start": 0, "end": 1} for m in example.pile]
    ontograft.expand(example.pile + second_triggers, ontology=example.tree)
    tokenizer = services.encoder.tokenizer
    assert {encoded.count(tuple(tokenizer.encode(m["text"]).ids)) for m in example.pile} == {1}


def test_word_900_is_read_in_its_own_context(services):
    passage = "The meeting went on. " * 225 + "The river [flooded] the lane. " + "The meeting went on. " * 50
    far, near, other = services.encoder.triggers(
        [mention(passage), mention("The river [flooded] the lane."), mention("The [meeting] went on.")]
    )
    assert far @ near > 0.7 > 0.4 > far @ other


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from(["rain", "fell", "市", "🔥", "\u200b", "überflutet", "x" * 150, ","]), min_size=1),
    st.data(),
)
def test_a_window_holds_its_trigger_within_the_width(services, words, data):
    at = data.draw(st.integers(0, len(words) - 1))
    marked = mention(" ".join([*words[:at], f"[{words[at]}]", *words[at + 1 :]]))
    tokenizer = services.encoder.tokenizer
    ((ids, ((_, first, end),)),) = windows(tokenizer, [marked], 6)
    assert 0 < first < end <= len(ids) <= 8
    if pieces := tokenizer.encode(words[at], add_special_tokens=False).ids:
        assert ids[first:end] == pieces


@pytest.fixture
def folder(tmp_path):
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        (tmp_path / "mini" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(model_file(DEFAULT_ENCODER, name), tmp_path / "mini" / name)
    return tmp_path / "mini"


def test_an_encoder_from_a_folder_is_asked_for_again_and_never_replaced(example, folder, tmp_path):
    made = ontograft.expand(example.pile[:20], ontology=example.tree, encoder=folder, out=tmp_path / "p")
    with pytest.raises(InputError, match=r"'mini'.*--encoder"):
        ontograft.load(tmp_path / "p").assign(example.pile[:20])
    assert ontograft.load(tmp_path / "p", encoder=folder).assign(example.pile[:20]) == made.assign(example.pile[:20])


@pytest.mark.parametrize("name", ["onnx/model_quantized.onnx", "tokenizer.json"])
def test_a_damaged_encoder_is_named_though_it_was_loaded_before(folder, name):
    Encoder(str(folder)).embed(["rain"])
    (folder / name).write_text("half a file")
    with pytest.raises(InputError, match="cannot be loaded"):
        Encoder(str(folder)).embed(["rain"])


def test_the_network_is_not_used_once_the_encoder_is_here(services):
    assert services.dictionary
    guard = "import sys; sys.addaudithook(lambda event, _: event.startswith('socket.connect') and sys.exit(9))"
    run = subprocess.run(
        [sys.executable, "-c", f"{guard}; import ontograft; print(ontograft.demo())"], capture_output=True
    )
    assert b"from 227 mentions" in run.stdout


def test_without_the_encoder_and_the_network_nothing_else_is_used(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-m", "ontograft", "demo"], env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.startswith(f"Error: The encoder {DEFAULT_ENCODER!r} is not on this machine")


@pytest.fixture
def own_hub(tmp_path, monkeypatch):
    """A copy of the default encoder in a hub cache of its own. Returns the files, and their copies."""
    paths = {name: model_file(DEFAULT_ENCODER, name) for name in ("onnx/model_quantized.onnx", "tokenizer.json")}
    copies = {name: tmp_path / path.relative_to(constants.HF_HUB_CACHE) for name, path in paths.items()}
    for name, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(paths[name], copy)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    return paths, copies


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("name", ["onnx/model_quantized.onnx", "tokenizer.json"])
def test_a_damaged_download_is_fetched_again_or_named(own_hub, monkeypatch, services, name):
    paths, copies = own_hub
    flip_a_bit(copies[name])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(OntograftError, match=f"{name}: This file of the encoder is damaged"):
        Encoder(DEFAULT_ENCODER)

    def download(model, name, revision, force_download):
        return shutil.copy(paths[name], copies[name]) if force_download else copies[name]

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert Encoder(DEFAULT_ENCODER).identity == services.encoder.identity


def test_a_damaged_graph_is_built_again(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("ONTOGRAFT_HOME", str(tmp_path))
    (model := tmp_path / "model").mkdir()
    for name in ("model.safetensors", "config.json", "tokenizer.json"):
        (model / name).symlink_to(model_file("sentence-transformers/all-MiniLM-L6-v2", name))
    Encoder(str(model))
    (graph,) = tmp_path.glob("*.onnx")
    whole = graph.read_bytes()
    flip_a_bit(graph)
    Encoder(str(model))
    assert graph.read_bytes() == whole
    assert "is damaged" in caplog.text


@pytest.mark.parametrize("damage", [flip_a_bit, Path.unlink])
def test_a_damaged_folder_of_resources_is_built_again(tmp_path, monkeypatch, damage):
    builds = []

    def build(draft):
        builds.append(draft.mkdir())
        for name in "ab":
            (draft / name).write_text(name * 9)

    monkeypatch.setenv("ONTOGRAFT_HOME", str(tmp_path))
    assert built("index", build) == built("index", build)
    damage(tmp_path / "index" / "b")
    assert ((built("index", build) / "b").read_text(), len(builds)) == ("b" * 9, 2)
