import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import ontograft
from ontograft import InputError, actions
from ontograft.errors import ConflictError
from tests.states import contents, exported, ids_with, names, state, tree_of, types_of

FLOODED = "The brook [flooded] two barns."


def test_accepted_holds_only_what_was_accepted(editable):
    editable.move("Flood", "Protest")
    editable.accept("Flood")
    editable.defer("Layoff")
    accepted = tree_of(editable, accepted=True)
    assert {name for name, type_ in accepted.items() if type_["new"]} == {"Flood"}
    assert (accepted["Flood"]["parent"], accepted["Flood"]["status"]) == ("Politics", "accepted")
    assert tree_of(editable)["Layoff"]["status"] == "proposed"
    assert b"NEW:0000003" not in exported(editable, "jsonl", accepted=True)


def test_a_rejected_type_is_gone_until_it_is_accepted(editable, folder):
    start, flood = types_of(editable), editable.ontology.find("Flood")
    editable.move("Storm", "Flood")
    assert editable.reject("Flood").moved == 24
    again = ontograft.load(folder)
    assert "Flood" not in tree_of(again)
    assert again.ontology["Storm"].parent == "Disaster"
    assert types_of(again) == {id: None if type_ == flood else type_ for id, type_ in start.items()}
    assert names(again, FLOODED) == [None]
    assert sum(one.rejected == flood for one in again.leftover_page(limit=None)) == 24
    editable.accept("Flood")
    assert (types_of(editable), editable.ontology["Storm"].parent) == (start, flood)


def test_a_merge_changes_only_its_members(editable):
    start, tree = types_of(editable), dict(editable.ontology)
    jailing, sentence = editable.ontology.find("Jailing or fining"), editable.ontology.find("Sentence")
    editable.merge(jailing, sentence)
    assert types_of(editable) == {id: sentence if type_ == jailing else type_ for id, type_ in start.items()}
    assert dict(editable.ontology) == {id: type_ for id, type_ in tree.items() if id != jailing}
    assert names(editable, "The burglar was [jailed] for a year.") == ["Sentence"]
    assert editable.successors == {jailing: sentence}


def test_a_given_type_that_is_merged_or_retired_keeps_its_id(editable):
    editable.merge("Trial", "Arrest")
    editable.retire("Disaster")
    editable.retire("Fire")
    tree = tree_of(editable)
    assert (tree["Trial"]["deprecated"], tree["Trial"]["replaced_by"]) == (True, "Arrest")
    assert (tree["Storm"]["parent"], tree["Fire"]["deprecated"]) == ("Event", True)
    assert Counter(types_of(editable).values())["Arrest"] == 16
    assert names(editable, "A [fire] gutted the barn.") == [None]


def test_merging_a_parent_into_its_child_lifts_the_child(editable):
    editable.merge("Disaster", "Storm")
    assert (editable.ontology["Storm"].parent, editable.ontology["Fire"].parent) == ("Event", "Storm")


def test_a_split_by_trigger_takes_those_words_and_assign_follows(editable):
    outcome = editable.split("Fraud or scam", "trigger", ["Scammed"], name="Scam")
    taken = {id for id, type_ in types_of(editable).items() if type_ == outcome.created}
    assert taken == set(ids_with(editable, "scam", "scams", "scammed", "scamming"))
    assert (outcome.created, editable.ontology[outcome.created].parent) == ("NEW:0000009", "Crime")
    sentences = "A caller [scammed] a widow out of her savings.", "The clerk [defrauded] the council."
    assert names(editable, *sentences) == ["Scam", "Fraud or scam"]


def test_a_split_by_sense_parts_two_kinds(editable):
    flood = {id for id, type_ in types_of(editable).items() if type_ == editable.ontology.find("Flood")}
    editable.merge("Flood", "Protest")
    created = editable.split("Protest").created
    taken = {id for id, type_ in types_of(editable).items() if type_ == created}
    assert len(taken) == 21
    assert not taken & flood


def test_a_split_by_participant_tells_a_pump_from_a_valve():
    places = ["in the boiler house", "on Tuesday", "during the night shift", "after a year", "without warning"]
    pile = [
        {"id": f"{thing}{n}", "text": f"{article} {thing} failed {place}.", "trigger": "failed"}
        for article, thing in [("The", "pump"), ("Both", "pumps"), ("A main", "valve")]
        for n, place in enumerate(places)
    ]
    project = ontograft.expand(pile, new_types=1, all_new=True)
    (failure,) = project.proposals
    assert [(part.key, part.size) for part in project.parts(failure.id, "participant")][:2] == [
        ("pump", 10),
        ("valve", 5),
    ]
    created = project.split(failure.id, "participant").created
    assert (project.ontology[created].name, project.ontology[created].parent) == (
        f"Pump {failure.name.lower()}",
        failure.id,
    )
    assert {id[:4] for id, type_ in types_of(project).items() if type_ == created} == {"pump"}
    unseen = [{"text": f"The old {thing} failed again.", "trigger": "failed"} for thing in ("pump", "valve")]
    assert [answer.type for answer in project.assign(unseen)] == [created, failure.id]
    project.add(unseen)
    assert Counter(types_of(project).values()) == {created: 11, failure.id: 6}


def test_a_retyped_mention_suggests_its_like_and_leaves_decided_ones_alone(editable):
    start, (first, *others) = types_of(editable), ids_with(editable, "redundancies")
    layoff = editable.ontology.find("Layoff")

    def suggested():
        outcome = editable.retype(first, "Layoff")
        assert types_of(editable) == start | {first: layoff}
        if outcome.would_move:
            assert editable.follow().moved == sum(suggestion.size for suggestion in outcome.would_move)
        return {id for id, type_ in types_of(editable).items() if type_ != start[id]} - {first}

    assert suggested() >= set(others)
    editable.undo()
    editable.undo()
    editable.retype(others[0], start[others[0]])
    assert others[0] not in suggested()


def test_one_exception_does_not_take_the_word(editable):
    editable.retype(ids_with(editable, "flooded")[0], "Storm")
    assert names(editable, FLOODED, "Homes were [flooded] when the river rose.") == ["Flood", "Flood"]


def test_a_type_starts_from_a_few_picked_mentions(editable, example):
    picks = ids_with(editable, "bankrupt")[:1] + ids_with(editable, "bankruptcy")[:1]
    outcome = editable.create("Insolvency", "Business", like=picks)
    assert outcome.moved == 2
    editable.follow()
    members = [id for id, type_ in types_of(editable).items() if type_ == outcome.created]
    assert len(members) >= 6
    assert {example.gold["types"][id] for id in members} == {"Bankruptcy"}
    assert names(editable, "The bakery went [bankrupt] in May.") == ["Insolvency"]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (actions.Move("Crime", "Theft"), "cycle"),
        (actions.Move("Flood", "Flood"), "cycle"),
        (actions.Move("Event", "Crime"), "is the root"),
        (actions.Rename("Flood", " theft "), "taken by Theft"),
        (actions.Rename("Flood", "_"), "empty"),
        (actions.Rename("Flood", "x" * 201), "limit"),
        (actions.Create("FIRE", "Event"), "taken"),
        (actions.Accept("NEW:0000099"), "not in the ontology"),
        (actions.Reject("Theft"), "not a proposal"),
        (actions.Merge("Flood", "flood"), "own place"),
        (actions.Retire("Event"), "is the root"),
        (actions.Retype(("p001", "nobody"), "Fire"), "no mention 'nobody'"),
        (actions.Split("Crime"), "too few"),
        (actions.Split("Flood", "trigger", ("arson",)), "no trigger 'arson'"),
        (actions.Check("Fire", ("p001",)), "is not of Fire"),
        (actions.Keep("nonsense"), "no question"),
        (actions.Undo(), "nothing to undo"),
        (actions.Redo(), "nothing to redo"),
        (actions.Follow(), "no further move"),
    ],
)
def test_an_impossible_edit_changes_nothing(editable, folder, action, message):
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        editable.edit(action)
    assert contents(folder) == before


def test_a_dry_run_tells_the_same_and_saves_nothing(editable, folder):
    before, action = contents(folder), actions.Retype(("p001",), "Storm")
    preview = editable.edit(action, dry_run=True)
    assert contents(folder) == before
    done = editable.edit(action)
    assert (preview.moved, preview.would_move) == (done.moved, done.would_move)


def test_the_log_only_grows_and_ids_are_never_reused(editable, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_USER", "desk 1")
    first = editable.create("Drought", "Disaster", note="from the style guide").created
    editable.undo(1, who="desk 2")
    editable.redo(who="desk 2")
    editable.undo()
    assert editable.create("Heatwave", "Disaster").created > first
    log = editable.history()[::-1]
    assert [(one.kind, one.undone) for one in log] == [
        ("create", True),
        *((kind, False) for kind in ("undo", "redo", "undo", "create")),
    ]
    assert (log[0].who, log[0].note, log[1].who) == ("desk 1", "from the style guide", "desk 2")
    assert log[0].when.endswith("+00:00")
    with pytest.raises(InputError, match="nothing to redo"):
        editable.redo()


def test_two_curators_never_overwrite_each_other(editable, folder):
    other, seen = ontograft.load(folder), editable.revision
    other.rename("Flood", "Inundation")
    other.retype("p002", "Theft")
    for action in (actions.Rename("NEW:0000001", "Deluge"), actions.Retype(("p002",), "Fire"), actions.Undo()):
        with pytest.raises(ConflictError, match="changed meanwhile"):
            editable.edit(action, seen=seen)
    editable.accept("Protest", seen=seen)
    assert [one.kind for one in other.history()] == ["accept", "retype", "rename"]


def test_edits_at_the_same_time_are_all_kept(folder):
    def work(number):
        project = ontograft.load(folder)
        for step in range(5):
            project.define("Theft" if number % 2 else "Fire", f"{number}.{step}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [one.number for one in ontograft.load(folder).history()] == list(range(20, 0, -1))


def random_action(project, rng, number):
    types = [*project.ontology, *project.successors, "no such type"]
    new = [id for id in types if id.startswith("NEW")]
    one, other = rng.choice(rng.choice([types, new])), rng.choice(types)
    mentions = tuple(rng.sample([m.id for m in (*project.pile, *project.labelled)], rng.randint(1, 3)))
    name = rng.choice([f"Name {number}", "Flood", "Theft"])
    return rng.choice(
        [
            *(kind(one) for kind in (actions.Accept, actions.Reject, actions.Defer, actions.Retire)),
            *(kind(one, other) for kind in (actions.Move, actions.Move, actions.Merge, actions.Retire)),
            actions.Rename(one, name),
            actions.Define(one, f"Text {number}."),
            actions.Split(one, rng.choice(["sense", "trigger", "participant"])),
            actions.Create(name, other, rng.choice([(), mentions])),
            actions.Retype(mentions, rng.choice([one, None]), rng.random() < 0.5),
            *(actions.Follow(), actions.Follow(), actions.Undo(), actions.Undo(), actions.Redo()),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_keep_a_tree_and_every_mention_and_can_all_be_undone(editable, folder, example, seed):
    rng, start, pile = random.Random(seed), state(editable), types_of(editable).keys()
    states, undone = [start], []
    for number in range(70):
        try:
            kind = editable.edit(random_action(editable, rng, number)).decision.kind
        except InputError:
            assert state(editable) == states[-1]
            continue
        if kind in ("undo", "redo"):
            undone.append(states.pop()) if kind == "undo" else states.append(undone.pop())
            assert state(editable) == states[-1]
        else:
            states.append(state(editable))
        tree, types, overview = editable.ontology, types_of(editable), editable.overview()
        assert len(list(tree.descend())) == len(tree)
        assert all(tree.named(type_.name) == [id] for id, type_ in tree.items() if not type_.deprecated)
        assert types.keys() == pile
        assert all(id is None or not tree[id].deprecated for id in types.values())
        assert overview.types[0].total + overview.leftovers == len(pile)
        for question in editable.queue(5):
            editable.evidence(question.types[0])
    assert len(states) > 10
    again = ontograft.load(folder)
    assert state(again) == states[-1]
    assert {answer.id: answer.type for answer in again.assign(example.pile)} == types_of(editable)
    for _ in states[1:]:
        again.undo()
    assert state(again) == start


def test_a_labelled_mention_and_one_of_the_pile_may_share_an_id(example):
    pile, labelled = ([m | {"id": str(n)} for n, m in enumerate(part)] for part in (example.pile, example.labelled))
    project = ontograft.expand(pile, ontology=example.tree, labelled=labelled)
    before, (shown,) = types_of(project), project.search("Two bicycles were stolen")
    assert (shown.id, shown.labelled) == ("labelled:0", True)
    project.retype(shown.id, "Fire")
    assert (types_of(project), project.excerpts([shown.id])[0].type) == (before, "Fire")
    assert project.forget(shown.id).mentions == 1
    assert project.excerpts(["0"])[0].trigger == "floods"
