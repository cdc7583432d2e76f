import json
import re
import shutil
from functools import partial
from statistics import fmean, stdev

import pytest

import ontograft
from ontograft.analysis import evaluation
from ontograft.bench import bench, runs, tables
from ontograft.bench.runs import Result, code_version, parse
from ontograft.model.ontology import EventType, Ontology
from ontograft.stages.recipes import configure, recipe_names
from tests.nn.small import SMALL_BERT

BERT = "google-bert/bert-base-uncased"


@pytest.fixture(scope="module")
def folder(example, tmp_path_factory):
    """A benchmark folder, cut from the bundled example. Its test file also holds known types."""
    folder = tmp_path_factory.mktemp("bench") / "news"
    shutil.copytree(example.folder, folder)
    typed = [mention for mention in example.pile if mention["id"] in example.gold["types"]]
    pool = [mention for mention in typed[::2] if example.gold["types"][mention["id"]] in example.gold["new"]]
    for name, mentions in (("pool", pool), ("test", typed[1::2])):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(mention) + "\n" for mention in mentions))
    return folder


def row(output, title, label):
    section = output.partition(f"## {title}\n")[2].partition("##")[0]
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line.startswith("|")]
    return next(dict(zip(lines[0], cells, strict=True)) for cells in lines if cells[0] == label)


def test_the_tables_hold_what_evaluate_says_and_finished_runs_are_kept(cli, folder, tmp_path, monkeypatch):
    command = "bench", folder, "--method", "graft", "--seeds", 2, "--out", tmp_path, "--no-plots"
    first = cli(*command)
    given = {
        "ontology": folder / "ontology.tsv",
        "labelled": folder / "labelled.jsonl",
        "new_types": 7,
        "all_new": True,
    }
    projects = [ontograft.expand(folder / "pool.jsonl", seed=seed, **given) for seed in (0, 1)]
    scores = [project.evaluate(folder / "test.jsonl", folder / "gold.json") for project in projects]
    for title, heading, key in [
        ("Clustering", "BCubed-F1", "bcubed"),
        ("Linking, predicted clusters", "Best constant", "taxo_f1_best_constant"),
        ("Naming", "ROUGE-L", "rouge_l"),
    ]:
        values = [run[key] for run in scores]
        assert row(first.out, title, "graft")[heading] == f"{fmean(values):.2f} ± {stdev(values):.2f}"
    # Two of the seven new types share the commonest parent.
    assert row(first.out, "Linking, golden clusters", "graft")["Best constant"] == "28.57 ± 0.00"
    monkeypatch.setattr(runs, "expand", None)
    assert cli(*command).out == first.out


def test_a_run_is_not_kept_for_other_data(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "news")
    bench(copy, ["graft"], out=tmp_path / "runs", draw=False)
    (copy / "pool.jsonl").write_text((folder / "pool.jsonl").read_text().partition("\n")[2])
    bench(copy, ["graft"], out=tmp_path / "runs", draw=False)
    assert len(list(tmp_path.glob("runs/*.json"))) == 2


def test_a_run_is_not_kept_for_other_code(folder, tmp_path, monkeypatch):
    files = set()
    for number, source in enumerate(["SIZE = 1", "SIZE = 2", "SIZE = 1"]):
        (package := tmp_path / str(number)).mkdir()
        (package / "stage.py").write_text(source)
        monkeypatch.setattr(runs, "code_version", partial(code_version, package))
        files.add(runs.Benchmark(folder, tmp_path, runs.Options({}, None, None, None, None)).file("graft", 0, ".json"))
    assert len(files) == 2


def test_a_trained_system_gets_its_published_figures_a_plot_and_bertscore(cli, folder, tmp_path):
    methods = "--method", "halton", "halton+name=trigger-sel", "--set", "epochs=1", "--encoder", SMALL_BERT
    result = cli("bench", folder, *methods, "--out", tmp_path, "--bertscore", "--bertscore-model", BERT)
    assert row(result.out, "Clustering", "HALTON")["Published on MAVEN"] == "36.03 / 60.34 / 52.70 / 39.35"
    # The only epoch is also the best.
    clustering = row(result.out, "Clustering", "HALTON")
    assert clustering["BCubed-F1, best epoch (oracle)"] == clustering["BCubed-F1"]
    halton, swapped = (row(result.out, "Naming", label) for label in ("HALTON", "Trigger_Sel"))
    assert 0 < float(halton["BERTScore"]) == float(swapped["BERTScore"]) < 100
    assert re.search(rf"^{halton['Notes']}\. No LLM was named", result.out, re.MULTILINE)
    assert "Changed: epochs=1." in result.out
    assert result.err.count("epoch 1 of at most 1") == 1
    (plot,) = tmp_path.glob("*.png")
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_the_published_figures_follow_the_folders_name():
    results = {method: [Result({}, [], [])] for method in ("halton", "halton-no-ce")}
    output = tables.render("rich-ere", results, [])
    assert row(output, "Naming", "HALTON")["Published on ERE"] == "16.20 / 39.32"
    assert row(output, "HALTON ablations", "w/o CE")["Published on ACE"] == "63.30 / 82.47 / 37.56"


def test_every_row_names_a_method_that_exists_and_every_ablation_has_a_row():
    methods = [*tables.group("papers"), *tables.group("ablations")]
    recipes = {configure(*parse(method, {})).name for method in methods}
    assert recipes >= {name for name in recipe_names() if name.startswith(("halton", "concepte"))}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["haltom"], "There is no recipe 'haltom'"),
        (["graft", "halton+llms-prompt"], "has no value"),
        (["graft", "halton+place=llms-prompt"], "asks an LLM"),
        (["graft", "--seeds", 0], "too few"),
        (["graft", "--concepts", "absent.jsonl"], "absent.jsonl: The file cannot be read"),
        (["graft", "--bertscore", "--bertscore-model", "other"], "no baseline"),
    ],
)
def test_a_mistake_shows_before_any_run(cli, folder, tmp_path, arguments, said):
    result = cli("bench", folder, "--out", tmp_path, "--method", *arguments)
    assert (result.code, said in result.err, list(tmp_path.iterdir())) == (2, True, []), result.err


def test_a_folder_without_the_files_is_refused(cli, example):
    result = cli("bench", example.folder, "--method", "graft")
    assert (result.code, "lacks pool.jsonl, test.jsonl" in result.err) == (2, True)


def test_taxo_on_golden_clusters():
    tree = Ontology(EventType(id, id, parent) for id, parent in {"R": None, "X": "R", "Y": "X", "Z": "Y"}.items())
    gold = {"A": ["X", "Y"], "B": ["X"], "C": [], "Unseen": ["X"]}
    scores = evaluation.golden_taxo(tree, {"A": "Z", "B": "R", "C": "R"}, gold)
    # Precision is (2/3 + 0 + 1) / 3, and recall (1 + 0 + 1) / 4. The best constant, Y, has (1 + 1/2) / 3 and 2 / 4.
    assert list(scores.values()) == [55.56, 50.0, 52.63, 50.0]


def test_bertscore_agrees_with_the_bert_score_library():
    # bert-score 0.3.13 gives 0.3904 for ":giving" against "event_type:giving", and 0.7518 for the second pair.
    names = [
        (["giving"], ["event_type", "Giving"]),
        (["Change_vir", "harm"], ["Change_vir", "AlterBadState", "Damaging"]),
    ]
    assert evaluation.bertscorer(BERT)(names) == pytest.approx((39.04 + 75.18) / 2, abs=0.02)


def test_evaluate_adds_bertscore_given_the_true_paths(cli, saved, folder):
    command = "evaluate", saved, folder / "test.jsonl", "--bertscore", "--bertscore-model", BERT
    assert 0 < json.loads(cli(*command, "--gold", folder / "gold.json").out)["bertscore"] <= 100
    assert "--gold" in cli(*command).err
