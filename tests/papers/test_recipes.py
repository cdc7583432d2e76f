"""Every trained recipe, from input to a project that assigns."""

import shutil
import subprocess
import sys
from collections import Counter

import pytest
from msgspec.structs import asdict

import ontograft
from ontograft.model.recipe import ModelId
from ontograft.nn import pretrained
from ontograft.stages.recipes import configure, recipe_names
from ontograft.stages.services import Services
from tests.llm.scripted import error
from tests.nn.small import SMALL_BERT

# The small BERT has no head for masked words, so TABS's namer has a test of its own.
SYSTEMS = {"halton": {}, "concepte": {}, "ss-vq-vae": {}, "etypeclus": {}, "tabs": {"name": "trigger-sel"}}
VARIANTS = [name for name in recipe_names() if name.startswith(("halton-", "concepte-", "ss-vq-vae-"))]


@pytest.mark.parametrize("method", SYSTEMS)
def test_a_saved_project_assigns_as_its_training_did(grow, pool, method, tmp_path):
    grown = grow(method, SYSTEMS[method], out=tmp_path / "project")
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".sqlite", ".safetensors"}
    assert sum(proposal.size for proposal in grown.proposals) == len(pool)
    loaded = ontograft.load(tmp_path / "project")
    assert {a.id: a.type for a in loaded.assign(pool)} == {a.id: a.type for a in grown.assignments}
    assert loaded.assign([]) == []


# No loss of SS-VQ-VAE pushes new types apart.
@pytest.mark.parametrize("method", [name for name in SYSTEMS if name != "ss-vq-vae"])
def test_a_system_separates_two_plain_kinds_of_event(grow, example, method):
    people = ["workers", "farmers", "students", "drivers", "nurses", "teachers"]
    pile = [{"id": f"p{who}", "text": f"The {who} protested in the street.", "trigger": "protested"} for who in people]
    pile += [{"id": f"f{who}", "text": f"Rain flooded the homes of {who}.", "trigger": "flooded"} for who in people]
    settings = {"cluster.epochs": 25, "cluster.rate": 5e-4, "place": "greedy", "name": "trigger-sel"}
    grown = grow(method, settings, pile, labelled=example.labelled[:24:4], new_types=2)
    assert sorted(Counter((a.id[0], a.type) for a in grown.assignments).values()) == [6, 6]
    assert len(grown.proposals) == 2


@pytest.mark.parametrize("method", SYSTEMS)
def test_one_mention_and_no_labels_are_enough(grow, pool, method):
    grown = grow(method, SYSTEMS[method], pool[:1], labelled=None, new_types=None)
    assert [proposal.size for proposal in grown.proposals] == [1]


@pytest.mark.parametrize("method", VARIANTS)
def test_a_variant_differs_from_its_system_and_finishes(grow, pool, method):
    system = next(name for name in SYSTEMS if method.startswith(name))
    assert configure(method, {}).steps != configure(system, {}).steps
    assert sum(proposal.size for proposal in grow(method).proposals) == len(pool)


def test_the_recipes_have_the_papers_settings():
    halton, concepte = (configure(name, {}).steps for name in ("halton", "concepte"))
    keys = "epochs", "batch", "rate", "decay", "neighbours", "ncl", "dpm"
    assert [halton["cluster"].settings[key] for key in keys] == [100, 128, 1e-4, False, None, 0.3, 0.05]
    assert [concepte["cluster"].settings[key] for key in keys] == [60, 64, 1e-4, False, None, 0.3, 0]
    assert [concepte["place"].settings[key] for key in keys[:3]] == [100, 256, 1e-3]
    short = configure("concepte", {"epochs": "5"}).steps
    assert short["cluster"].settings["epochs"] == short["place"].settings["epochs"] == 5


def test_the_output_says_what_stood_in_for_the_llm(grow):
    assert any("Trigger_Sel" in note for note in grow("halton").notes)
    notes = " ".join(grow("concepte").notes)
    assert "Top1_Concept" in notes
    assert "concepts come from the dictionary" in notes


def test_the_result_depends_on_neither_the_inputs_order_nor_the_cache(grow, pool, tmp_path, monkeypatch):
    first = grow("halton")
    monkeypatch.setenv("ONTOGRAFT_CACHE", str(tmp_path))
    assert list(map(asdict, grow("halton", pile=pool[::-1]).proposals)) == list(map(asdict, first.proposals))


def test_a_pile_may_hold_known_types(grow, example):
    grown = grow("halton", pile=example.pile[::3], all_new=False, new_types=None)
    assert {grown.ontology[assignment.type].new for assignment in grown.assignments if assignment.type} == {True, False}


@pytest.mark.parametrize("swap", ["place=type-similarity", "place=greedy", "place=linker", "name=top1-concept"])
def test_a_papers_stage_works_in_the_default_recipe(example, pool, swap):
    settings = dict([swap.split("=")])
    grown = ontograft.expand(pool, ontology=example.tree, new_types=4, all_new=True, settings=settings)
    assert len(grown.proposals) == 4
    assert "bert" not in grown.run.manifest


@pytest.fixture
def expand(cli, example, tmp_path):
    pile = example.folder / "pile.jsonl"
    return lambda *more: cli("expand", pile, "--ontology", example.tree, "--out", tmp_path / "project", *more)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--set", "place=llms-prompt"], "place=llms-prompt asks an LLM, and none was named"),
        (["--set", "name=in-context"], "name=in-context asks an LLM"),
        (["--set", "epochs=0"], "epochs"),
        (["--set", "rate=nan"], "rate"),
        (["--encoder", "."], "could not be loaded"),
        (["--encoder", "google-t5/t5-small"], "this recipe trains a BERT"),
    ],
)
def test_a_mistake_stops_the_run_before_training(expand, arguments, said):
    result = expand("--method", "halton", *arguments)
    assert (result.code, said in result.err, "epoch 1" in result.err) == (2, True, False), result.err


def test_a_bad_key_stops_the_run_before_training(expand, server):
    server.models = error(401)
    result = expand("--method", "halton", "--llm", server.model, "--llm-url", server.url)
    assert (result.code, "ONTOGRAFT_LLM_KEY" in result.err, server.requests) == (2, True, [])


def test_a_bert_from_a_folder_leaves_no_path_and_is_not_looked_for_online(grow, pool, tmp_path):
    folder = tmp_path / "my-own-bert"
    for part in pretrained.load("AutoModel", SMALL_BERT):
        part.save_pretrained(folder)
    grown = grow("halton", encoder=folder, out=tmp_path / "project")
    assert str(tmp_path).encode() not in (tmp_path / "project" / "project.sqlite").read_bytes()
    moved = shutil.move(folder, tmp_path / "moved")
    with pytest.raises(ontograft.InputError, match="names the model 'my-own-bert', which is not on this machine"):
        ontograft.load(tmp_path / "project").assign(pool)
    assert ontograft.load(tmp_path / "project", encoder=moved).assign(pool) == grown.assign(pool)


def test_another_bert_is_refused():
    with pytest.raises(ontograft.InputError, match="made with another encoder"):
        _ = Services(encoder_name=SMALL_BERT, reader="bert", manifest={"bert": ModelId("other", "0")}).bert


def test_without_torch_the_message_names_the_extra(example, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from ontograft.cli import main; main()"
    given = ["expand", example.folder / "pile.jsonl", "--method", "halton", "--out", tmp_path / "project"]
    done = subprocess.run([sys.executable, "-c", script, *given], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install 'ontograft[train]'" in done.stderr


def test_a_trained_project_keeps_its_encoder_through_decisions_and_additions(example, tmp_path):
    options = {"method": "halton", "settings": {"epochs": 1}, "encoder": SMALL_BERT, "new_types": 3, "all_new": True}
    ontograft.expand(example.pile[:40], ontology=example.tree, labelled=example.labelled, out=tmp_path / "p", **options)
    project = ontograft.load(tmp_path / "p", encoder=SMALL_BERT)
    assert (project.run.reader, project.run.manifest["bert"].name) == ("bert", SMALL_BERT)
    created = project.split(project.proposals[0].id).created
    before = project.assignments
    assert project.add(example.pile[40:60]).mentions == 20
    assert [assignment.type for assignment in project.assignments[:40]].count(created) == [
        a.type for a in before
    ].count(created)
    assert project.assign(example.pile[40:41])[0] in project.assignments
