import json

import pytest

from ontograft.errors import InputError
from ontograft.formats.benchmark import build_benchmark
from ontograft.formats.protocols import PROTOCOLS
from ontograft.update.inputs import Reading, read_inputs


def maven(name, types):
    """A MAVEN document with one sentence for each mention."""
    return {
        "id": name,
        "content": [{"tokens": [name, str(number), "happened"]} for number in range(len(types))],
        "events": [
            {"type": type_, "mention": [{"id": f"m{n}", "sent_id": n, "offset": [2, 3]}]}
            for n, type_ in enumerate(types)
        ],
    }


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_maven_is_capped_split_and_hidden(files):
    train = files.write("train.jsonl", [maven("a", ["Attack"] * 305 + ["Giving", "Escaping", "Writing"])])
    valid = files.write("valid.jsonl", [maven("b", ["Attack"] * 20 + ["Giving"] * 3)])
    sizes = build_benchmark("maven", train, valid, out := files.folder / "out")
    gold = json.loads((out / "gold.json").read_text())
    labelled, pool, mixed, test = (lines(out / f"{name}.jsonl") for name in sizes)
    assert [mention["id"] for mention in labelled] == [f"train:m{n}" for n in range(300)]
    assert [gold["types"][mention["id"]] for mention in pool] == ["Giving", "Escaping"]
    assert [gold["types"][mention["id"]] for mention in test].count("Giving") == 3
    assert mixed[:2] == pool
    assert 2 < len(mixed) == 25 - len(test)
    assert not any("type" in mention for mention in mixed + test)
    assert not {mention["text"] for mention in test} & {mention["text"] for mention in mixed + labelled}
    assert gold["new"]["Escaping"] == ["Action_vir", "Motion_vir", "Self_motion"]
    assert len(read_inputs(out / "pool.jsonl", out / "ontology.tsv", out / "labelled.jsonl", Reading()).master) == 29


def records(*types):
    return [{"text": f"Item {n} moved.", "trigger": "moved", "type": type_} for n, type_ in enumerate(types)]


def test_eres_squashed_names_take_the_protocols_spelling(files):
    corpus = records("movement:transportperson", "justice:arrestjail")
    build_benchmark("ERE", corpus, corpus[1:], out := files.folder / "out")
    assert lines(out / "labelled.jsonl")[0]["type"] == "Movement:Transport-Person"
    assert set(json.loads((out / "gold.json").read_text())["types"].values()) == {"Justice:Arrest-Jail"}


def test_a_protocol_of_ones_own(files):
    protocol = files.write("p.json", {"tree": {"A": "top"}, "known": ["A"], "unknown": {"B": ["A"]}})
    sizes = build_benchmark(protocol, records("A", "B", "B"), records("B"), files.folder / "out")
    assert sizes == {"labelled": 1, "pool": 2, "mixed": 2, "test": 1}


@pytest.mark.parametrize(
    ("protocol", "test", "out", "message"),
    [
        ("ace", records(None), "out", "no mention of a hidden type"),
        ("maven", records("Giving"), "out", "training data has no mention of a known type"),
        ("acme", [], "out", "no protocol 'acme'"),
        ("ace", records("Life:Marry"), "taken", "exists already"),
    ],
)
def test_nothing_is_written_on_a_mistake(files, protocol, test, out, message):
    kept = files.write("taken/file", "mine")
    with pytest.raises(InputError, match=message):
        build_benchmark(protocol, records("Life:Die", "Life:Marry"), test, files.folder / out)
    assert set(files.folder.rglob("*")) == {kept, kept.parent}


@pytest.mark.parametrize(("name", "sizes"), [("ace", (17, 10, 23)), ("ere", (16, 10, 28)), ("maven", (28, 20, 40))])
def test_the_splits_have_the_published_sizes(name, sizes):
    protocol = PROTOCOLS[name]
    assert (len(protocol.tree), len(protocol.known), len(protocol.unknown)) == sizes


@pytest.mark.parametrize("name", PROTOCOLS)
def test_the_splits_are_the_published_ones(shared, name):
    published, protocol = json.loads((shared / "protocols" / f"{name}.json").read_text()), PROTOCOLS[name]
    assert (protocol.tree, set(protocol.known), protocol.unknown) == (
        published["tree"],
        set(published["known"]),
        published["unknown"],
    )
