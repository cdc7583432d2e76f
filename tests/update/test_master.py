import random

import pytest
from msgspec.structs import replace

import ontograft
from ontograft import EventType, InputError, Ontology
from tests.curation.test_edits import random_action
from tests.states import exported, ids_with, names, tree_of, types_of


def changed(tree, *added, **changes):
    """A change of None removes the type."""
    kept = (replace(type_, **changes.get(id, {})) for id, type_ in tree.items() if changes.get(id, {}) is not None)
    return Ontology([*kept, *added])


def conflicts(project):
    return {question.key.split(":")[1]: question for question in project.queue() if question.kind == "conflict"}


def test_each_side_keeps_what_only_it_changed(editable):
    editable.rename("Fire", "Blaze")
    editable.move("Storm", "Event")
    added = editable.add(
        ontology=changed(editable.base, Fire={"parent": "Crime"}, Storm={"name": "Gale"}, Crime={"name": "Offence"})
    )
    fire, storm = editable.ontology["Fire"], editable.ontology["Storm"]
    assert (fire.name, fire.parent, storm.name, storm.parent, added.conflicts) == ("Blaze", "Crime", "Gale", "Event", 0)
    assert editable.ontology[editable.ontology.find("Vandalism")].parent == "Crime"


def test_a_decision_that_the_master_adopted_gives_way_to_its_later_change(editable):
    editable.rename("Fire", "Blaze")
    editable.add(ontology=changed(editable.base, Fire={"name": "Blaze"}))
    assert editable.add(ontology=changed(editable.base, Fire={"name": "Inferno"})).conflicts == 0
    assert editable.ontology["Fire"].name == "Inferno"


def test_a_conflict_stays_listed_until_it_is_decided(editable, folder):
    editable.move("Fire", "Crime")
    editable.add(ontology=changed(editable.base, Fire={"parent": "Business"}))
    editable.add(ontology=changed(editable.base, Storm={"name": "Gale"}))
    conflict = conflicts(ontograft.load(folder))["parent"]
    assert ("'Business'" in conflict.reason, editable.ontology["Fire"].parent) == (True, "Crime")
    editable.keep(conflict.key)
    assert (conflicts(editable), editable.ontology["Fire"].parent) == ({}, "Crime")
    editable.undo()
    editable.undo()
    assert (conflicts(editable), editable.ontology["Fire"].parent) == ({}, "Business")


def test_two_moves_that_close_a_circle_are_a_conflict(editable):
    editable.move("Crime", "Justice")
    editable.add(ontology=changed(editable.base, Justice={"parent": "Crime"}))
    assert (editable.ontology["Crime"].parent, conflicts(editable)["parent"].types) == ("Event", ("Crime",))


def test_a_removed_type_goes_only_if_nothing_needs_it(editable):
    editable.add(ontology=changed(editable.base, EventType("Mitosis", "Mitosis", "Event")))
    editable.add(ontology=changed(editable.base, Mitosis=None, Fire=None))
    assert ("Mitosis" in editable.ontology, conflicts(editable)["removed"].types) == (False, ("Fire",))
    assert list(types_of(editable).values()).count("Fire") == 8


def test_a_type_that_the_master_retires_hands_its_mentions_on(editable):
    editable.add(ontology=changed(editable.base, Trial={"deprecated": True, "replaced_by": "Arrest"}))
    assert "Trial" not in types_of(editable).values()
    assert names(editable, "The [trial] opens on Monday.") == ["Arrest"]


def test_a_rejected_type_in_the_master_is_a_conflict(editable):
    editable.reject("Flood")
    editable.add(ontology=changed(editable.base, EventType("F", "Flood", "Disaster")))
    editable.edit(conflicts(editable)["returned"].answers[0].action)
    assert (conflicts(editable), editable.ontology["F"].deprecated) == ({}, True)


def the_proposals_id_is_taken(project):
    return changed(project.base, EventType(project.ontology.find("Flood"), "Mitosis", "Event"))


def circle(project):
    project.move("Crime", "Justice")
    return changed(project.base, Justice={"parent": "Crime"})


def returns_after(decision, *arguments):
    def master(project):
        getattr(project, decision)("Flood", *arguments)
        return changed(project.base, EventType("F", "Flood", "Disaster"))

    return master


def released_parent(project):
    return tree_of(project, accepted=True)["Crime"]["parent"]


def name_of(mention):
    """The name of the mention's type, if a release has that in use."""

    def name(project):
        id = types_of(project)[ids_with(project, mention)[0]]
        released = tree_of(project, accepted=True).get(id and project.ontology[id].name)
        return released["name"] if released and not released["deprecated"] else None

    return name


# How the conflict comes about, what to look at, and what the version from here and the master's give.
CONFLICTS = {
    "rejected": (returns_after("reject"), name_of("flooded"), None, "Flood"),
    "merged": (returns_after("merge", "Storm"), name_of("flooded"), "Storm", "Flood"),
    "circle": (circle, released_parent, "Justice", "Event"),
    "retired": (lambda project: changed(project.base, Trial={"deprecated": True}), name_of("trial"), "Trial", None),
    "id": (the_proposals_id_is_taken, name_of("flooded"), "Flood", "Mitosis"),
}


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_conflict_offers_both_sides_and_each_answer_gives_the_side_that_it_names(editable, case):
    make_master, result, as_here, as_in_master = CONFLICTS[case]
    editable.add(ontology=(master := make_master(editable)))
    (question,) = conflicts(editable).values()
    for answer in reversed(question.answers):
        assert "None" not in answer.label + question.reason
        editable.edit(answer.action)
        assert (conflicts(editable), result(editable)) == ({}, as_in_master if "master" in answer.label else as_here)
        editable.undo()
    editable.redo()
    editable.add(ontology=changed(master, Hiring={"name": "Recruitment"}))
    assert (conflicts(editable), result(editable)) == ({}, as_here)


def test_a_name_that_both_sides_gave_to_different_types_is_a_conflict(editable):
    editable.add(ontology=changed(editable.base, Storm={"name": "Flood"}))
    editable.edit(conflicts(editable)["clash"].answers[0].action)
    assert (conflicts(editable), editable.ontology.named("Flood")) == ({}, ["Storm"])


@pytest.mark.parametrize("format", ["json", "tsv", "xlsx", "owl", "skos", "obo", "obographs"])
def test_a_release_that_comes_back_as_the_master_changes_no_type(editable, tmp_path, format):
    editable.accept("Flood")
    editable.rename("Flood", "High water")
    editable.retire("Trial", "Arrest")
    editable.export(
        format, path := tmp_path / f"master.{format.replace('obographs', 'json').replace('skos', 'ttl')}", accepted=True
    )
    before = {name: type_["deprecated"] for name, type_ in tree_of(editable).items()}
    added = editable.add(ontology=path)
    assert ([id for id, _ in added.recognised], added.conflicts) == (["NEW:0000001"], 0)
    after = {type_.name: type_.deprecated for type_ in editable.ontology.values() if not type_.synthetic}
    assert after.items() >= before.items()
    assert names(editable, "The brook [flooded] two barns.", "The [trial] opens on Monday.") == ["High water", "Arrest"]
    assert exported(editable, format, accepted=True)


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_on_both_sides_keep_a_tree_and_every_mention(editable, saved, folder, seed, tmp_path):
    rng, pile = random.Random(seed), types_of(editable).keys()
    ontograft.load(saved).save(tmp_path / "theirs")
    colleague = ontograft.load(tmp_path / "theirs")
    for round in range(3):
        for number in range(25):
            for project in (editable, colleague):
                try:
                    project.edit(random_action(project, rng, f"{round}.{number}"))
                except InputError:
                    continue
        editable.add(ontology=colleague.released)
        again = ontograft.load(folder)
        assert types_of(again).keys() == pile
        assert colleague.released.keys() <= again.ontology.keys()
        assert len(again.queue(1000)) >= again.overview().conflicts
        assert exported(again, "json") == exported(editable, "json")


def test_a_term_retired_in_an_obo_master_keeps_its_place_and_the_tree_its_root(example, tmp_path):
    ontograft.convert(example.tree, "obo", master := tmp_path / "master.obo")
    project = ontograft.expand(example.pile, ontology=master, labelled=example.labelled)
    root, trial = project.ontology.root, project.ontology.find("Trial")
    project.retire("Trial", "Arrest")
    project.export("obo", master, accepted=True)
    assert project.add(ontology=master).conflicts == 0
    assert (project.ontology.root, project.ontology[trial].parent) == (root, project.ontology.find("Justice"))
    assert exported(project, "obo", accepted=True) == master.read_bytes()
    assert not list(ontograft.diff(master, project, accepted=True))
    revision = project.revision
    project.add(ontology=master)
    assert project.revision == revision
