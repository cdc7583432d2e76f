import io
import json
import re
from collections import Counter

import numpy as np
import pytest

import ontograft
from ontograft import InputError
from ontograft.stages.pipeline import Pipeline
from ontograft.store import spool
from ontograft.update import add as adding
from ontograft.update import sampling
from ontograft.update.sampling import sample
from tests.marked import record
from tests.states import contents, exported, names, state, tree_of, types_of

BIRDS = ["swan", "goose", "owl", "heron", "robin", "falcon", "duck", "stork"]
HATCHINGS = [record(f"The {bird}'s eggs [hatched] in the nest.") for bird in BIRDS]


def of_types(example, *types):
    return [mention for mention in example.pile if example.gold["types"].get(mention["id"]) in types]


def master(project, path, **changes):
    """The accepted tree as a JSON file, with some types changed, added, or removed by None."""
    types = {type_["id"]: type_ for type_ in json.loads(exported(project, "json", accepted=True))["types"]}
    for id, fields in changes.items():
        types[id] = fields and types.get(id, {"id": id, "name": id}) | fields
    path.write_text(json.dumps({"types": list(filter(None, types.values()))}))
    return path


def test_six_batches_with_decisions_and_a_changed_master(example, tmp_path):
    known = of_types(example, "Theft", "Assault", "Arrest", "Trial", "Fire", "Storm", "Hiring", "Election")
    flood, fraud, protest = (of_types(example, type_) for type_ in ("Flood", "Fraud", "Protest"))
    batches = [
        known[:24] + flood[:12] + fraud[:11],
        known[24:32] + flood[12:16] + fraud[11:16] + HATCHINGS[:1],
        known[32:40] + protest[:14] + HATCHINGS[1:2],
        known[40:48] + flood[16:20] + fraud[16:],
        known[48:56] + protest[14:] + HATCHINGS[2:],
        known[56:] + flood[20:] + of_types(example, "Bankruptcy"),
    ]
    folder = tmp_path / "project"
    project = ontograft.expand(batches[0], ontology=example.tree, labelled=example.labelled, out=folder)
    kept, so_far = {}, []

    def holding(mentions):
        types = types_of(project)
        return Counter(types[mention["id"]] for mention in mentions if mention["id"] in types).most_common(1)[0][0]

    def after(batch):
        """Check a fresh reading of the folder, and remember each id with its name."""
        so_far.extend(batch)
        again = ontograft.load(folder)
        assert len(again.assignments) == again.overview().mentions == len(so_far)
        assert {id: again.ontology[id].name for id in kept} == kept
        kept.update((proposal.id, proposal.name) for proposal in again.proposals)
        return types_of(again)

    after(batches[0])
    flood_id, fraud_id = holding(flood), holding(fraud)
    project.rename(flood_id, "High water")
    project.accept(flood_id)
    project.reject(fraud_id)
    project.retype(known[0]["id"], "Merger")
    kept[flood_id] = "High water"
    del kept[fraud_id]

    def add(number, **options):
        added = project.add(batches[number], **options)
        types = after(batches[number])
        assert added.mentions == len(batches[number])
        assert (types[known[0]["id"]], fraud_id in project.ontology) == ("Merger", False)
        assert sum(types.get(m["id"]) not in (None, *project.base) for m in fraud) <= 2
        assert holding(flood) == flood_id
        return added

    assert add(1).proposals == ()
    added = add(2)
    assert holding(protest) in added.proposals
    protest_id = holding(protest)
    project.move(protest_id, "Politics")
    project.rename("Theft", "Larceny")

    changes = {"Fire": {"name": "Blaze"}, "Storm": {"parent": "Event"}, "Theft": {"name": "Stealing"}}
    newer = master(
        project, tmp_path / "master.json", Rally={"name": kept.pop(protest_id), "parent": "Politics"}, **changes
    )
    added = add(3, ontology=newer)
    assert dict(added.recognised) == {flood_id: flood_id, protest_id: "Rally"}
    tree = project.ontology
    assert (tree["Fire"].name, tree["Storm"].parent, tree["Theft"].name) == ("Blaze", "Event", "Larceny")
    assert (tree[flood_id].new, holding(protest), added.conflicts) == (False, "Rally", 1)
    project.edit(project.queue()[0].answers[0].action)
    assert (project.ontology["Theft"].name, project.overview().conflicts) == ("Stealing", 0)

    added = add(4)
    hatched = {answer.type for answer in project.assign(HATCHINGS)}
    assert len(hatched) == 1
    assert hatched <= set(added.proposals)
    assert holding(protest) == "Rally"
    added = add(5)
    assert holding(of_types(example, "Bankruptcy")) in added.proposals
    assert Counter(types_of(project).values())[flood_id] >= 22
    assert max(kept) == max(added.proposals)


def test_adding_the_same_file_again_changes_nothing_and_encodes_nothing(editable, folder, example, encoded):
    assert editable.add(HATCHINGS).mentions == 8
    assert sum(len(text) > 7 for text in set(encoded)) >= 8
    before, count = contents(folder), len(encoded)
    again = editable.add([*HATCHINGS, *example.pile], labelled=example.labelled, ontology=example.tree)
    assert (again.mentions, again.labelled, again.repeated) == (0, 0, 335)
    assert (contents(folder), len(encoded)) == (before, count)


def test_a_small_batch_in_a_large_project_still_yields_its_new_type(editable, monkeypatch):
    monkeypatch.setattr(adding, "REFIT_GROWTH", 1)
    before = types_of(editable)
    (made,) = editable.add(HATCHINGS).proposals
    assert types_of(editable).items() >= before.items()
    assert names(editable, "Six chicks [hatched] overnight.") == [editable.ontology[made].name]
    editable.reject(made)
    more = [record(f"The eggs of the {who} are [hatching].") for who in BIRDS]
    assert editable.add(more).proposals == ()
    monkeypatch.setattr(adding, "REFIT_GROWTH", 0)
    assert editable.add([record(f"A young {who} [hatches] in spring.") for who in BIRDS]).proposals == ()
    assert len(editable.leftovers) >= 24


def test_decisions_can_be_undone_after_more_text(editable):
    start = tree_of(editable)
    editable.merge("Flood", "Storm")
    editable.add(
        [
            record("The brook [flooded] two barns.") | {"id": "late"},
            *HATCHINGS,
            *(m | {"text": m["text"] + " Again."} for m in HATCHINGS),
        ]
    )
    assert types_of(editable)["late"] == "Storm"
    editable.undo()
    assert types_of(editable)["late"] == start["Flood"]["id"]


def test_files_that_number_from_one_lose_no_mention(editable, caplog):
    clashing = [mention | {"id": f"p00{number}"} for number, mention in enumerate(HATCHINGS, 1)]
    assert editable.add(clashing).mentions == 8
    assert "8 mentions had the id of another" in caplog.text
    assert (editable.add(clashing).mentions, len(editable.pile)) == (0, 235)


def test_more_labels_teach_a_given_or_a_new_type(editable):
    editable.create("Birth", "Event")
    assert editable.add(labelled=[mention | {"type": "birth"} for mention in HATCHINGS]).labelled == 8
    assert names(editable, "Six chicks [hatched] overnight.") == ["Birth"]
    with pytest.raises(InputError, match="'Opera' is not in the ontology"):
        editable.add(labelled=[HATCHINGS[0] | {"type": "Opera"}])


def test_raw_text_can_be_added(editable):
    added = editable.add([{"id": "gazette", "text": "The river flooded the lane. Police arrested two men."}])
    assert {hit.type for hit in editable.search("lane river flooded")} == {editable.ontology.find("Flood")}
    assert added.mentions == 2


def test_bad_input_adds_nothing(editable, folder):
    before = contents(folder)
    with pytest.raises(InputError, match="record 9"):
        editable.add([*HATCHINGS, {"text": "", "start": 0, "end": 1}])
    assert contents(folder) == before


def test_a_large_pile_goes_through_in_shards_and_a_sample(project, example, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_FITTED", 200)
    monkeypatch.setattr(spool, "SHARD", 50)
    large = ontograft.expand(example.pile, ontology=example.tree, labelled=example.labelled)
    assert {"Flood", "Protest", "Vandalism"} <= {proposal.name for proposal in large.proposals}
    assert types_of(large).keys() == types_of(project).keys()
    assert large.assign(example.pile[::-1]) == sorted(large.assignments, key=lambda answer: answer.id, reverse=True)
    assert state(ontograft.expand(example.pile[::-1], ontology=example.tree, labelled=example.labelled)) == state(large)


def test_many_labels_are_sampled_for_the_stages_and_all_stored(example, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_FITTED", 50)
    monkeypatch.setattr(sampling, "MOST_EXAMPLES", 50)
    monkeypatch.setattr(spool, "SHARD", 30)
    seen, fit = [], Pipeline.fit
    monkeypatch.setattr(Pipeline, "fit", lambda self, known, *rest: seen.append(known) or fit(self, known, *rest))
    records = [{key: m[key] for key in ("id", "text", "type")} for m in example.labelled]
    project = ontograft.expand([{"text": m["text"]} for m in example.pile[:40]], labelled=records, unit="record")
    assert {m.type for m in seen[0].examples.mentions} == {record["type"] for record in records}
    assert 50 <= len(seen[0].examples) < 65
    assert project.add(labelled=records).repeated == len(records) == 100


def test_a_proportional_sample_keeps_the_shares_and_every_stratum():
    strata = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [9000, 999, 1]))
    assert np.bincount(strata[sampling.proportional(strata, 100)]).tolist() == [90, 10, 1]
    assert sampling.proportional(strata, 10_000).tolist() == list(range(10_000))
    assert not len(sampling.proportional([], 100))


def test_a_long_text_is_exported_around_each_trigger_and_typed_alike(editable, example):
    text, lines = " ".join(mention["text"] for mention in example.pile), io.BytesIO()
    words = list(re.finditer(r"\w+", text))
    given = [{"id": f"long{n}", "text": text, "start": words[n].start(), "end": words[n].end()} for n in (-1, 0, 900)]
    editable.add(given)
    editable.export("jsonl", lines)
    exported = [line for line in map(json.loads, lines.getvalue().splitlines()) if line["id"].startswith("long")]
    for mention, line in zip(given, exported, strict=True):
        assert 900 < len(line["text"]) < 2010
        assert text[line["offset"] :].startswith(line["text"])
        assert (line["offset"] + line["start"], line["offset"] + line["end"]) == (mention["start"], mention["end"])
    assert editable.assign(exported) == editable.assign(given)
    assert editable.add(exported).repeated == 3


def test_a_sample_keeps_rare_groups_and_stands_for_all():
    groups = np.repeat([0, 1, 2, 3], [100_000, 900, 50, 1])
    rows, weights = sample(np.random.default_rng(0).permutation(groups), 1000)
    taken = np.random.default_rng(0).permutation(groups)[rows]
    assert 990 <= len(rows) <= 1000
    assert np.bincount(taken)[2] >= 15
    assert np.bincount(taken, weights) == pytest.approx([100_000, 900, 50, 1], rel=1e-5)


def test_any_string_can_be_an_id(editable):
    ids = ["🔥", "a\0b", "a\0c", 'a"b\\', "é", "1", "%", "_"]
    odd = [mention | {"id": id, "document": id} for mention, id in zip(HATCHINGS, ids, strict=True)]
    assert (editable.add(odd).mentions, editable.add(odd).repeated) == (8, 8)
    assert editable.retype(ids[:2], "Fire").moved == editable.forget(ids[1:3]).mentions == 2
    for refused in (lambda: editable.forget("\ud800"), lambda: editable.add([odd[0] | {"offset": 10**30}])):
        with pytest.raises(InputError):
            refused()


def test_a_project_can_lose_all_its_mentions_and_grow_again():
    project = ontograft.expand([mention | {"document": "nests"} for mention in HATCHINGS])
    assert project.forget("nests").withdrawn == ("NEW:0000001",)
    assert (project.overview().mentions, project.queue(), project.map()) == (0, [], [])
    assert project.add(HATCHINGS).proposals == ("NEW:0000002",)
