import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import ontograft
from ontograft import EventType, InputError, Ontology
from tests.marked import record


def names(project, sentences, **options):
    answers = project.assign([record(sentence) for sentence in sentences], **options)
    return [answer.type and project.ontology[answer.type].name for answer in answers]


def proposal_of(project, trigger):
    return next(p for p in project.proposals if trigger in dict(p.triggers) and not p.children)


@pytest.mark.parametrize(
    ("trigger", "name", "parent"),
    [("flooded", "Flood", "Disaster"), ("sentenced", "Sentence", "Justice"), ("vandalised", "Vandalism", "Crime")],
)
def test_the_example_grows_its_missing_types(project, trigger, name, parent):
    proposal = proposal_of(project, trigger)
    assert (proposal.name, proposal.parent) == (name, parent)


def test_a_proposal_carries_its_evidence(project):
    flood = proposal_of(project, "flooded")
    assert flood.size == sum(answer.type == flood.id for answer in project.assignments) >= 20
    assert flood.nearest[0][0] in {"Storm", "Disaster"}
    assert flood.parent not in dict(flood.likely_parents)
    assert len({mention.text for mention in flood.examples}) == 5
    assert 0.5 < flood.confidence <= 1
    assert "water" in flood.definition or "liquid" in flood.definition


def test_every_mention_is_known_proposed_or_left_over(project, example):
    assert sorted(answer.id for answer in project.assignments) == sorted(m["id"] for m in example.pile)
    known = sum(answer.type in project.base for answer in project.assignments)
    proposed = sum(proposal.size for proposal in project.proposals if not proposal.children)
    assert known + proposed + len(project.leftovers) == len(example.pile)
    one_offs = {m["id"] for m in example.pile} - example.gold["types"].keys()
    assert len(one_offs & {mention.id for mention in project.leftovers}) >= 6


def test_the_order_of_the_input_changes_nothing(project, example):
    def shuffled(items):
        return random.Random(1).sample(list(items), len(items))

    tree = Ontology(shuffled(project.base.values()))
    again = ontograft.expand(shuffled(example.pile), ontology=tree, labelled=shuffled(example.labelled))
    assert again.proposals == project.proposals
    assert again.assignments == project.assignments


def test_assign_repeats_expand_whatever_comes_with_a_mention(saved, project, example):
    expected = {answer.id: answer for answer in project.assignments}
    assert ontograft.load(saved).assign(example.pile) == [expected[m["id"]] for m in example.pile]
    fresh = ontograft.load(saved)
    for mention in example.pile[:25]:
        assert fresh.assign([mention]) == [expected[mention["id"]]]


def test_context_decides_where_a_word_misleads(project):
    sentences = [
        "A youth [attacked] a cyclist on the towpath and broke his jaw.",
        "The caretaker had a heart [attack] on Sunday.",
        "The choir [rehearsed] a new cantata.",
    ]
    assert names(project, sentences) == ["Assault", None, None]
    assert None not in names(project, sentences, nearest=True)


def test_all_new_gives_every_mention_one_of_the_types_asked_for(example):
    pool = [m for m in example.pile if example.gold["types"].get(m["id"]) in example.gold["new"]]
    project = ontograft.expand(pool, ontology=example.tree, labelled=example.labelled, new_types=7, all_new=True)
    assert sum(not proposal.children for proposal in project.proposals) == 7
    assert all(project.ontology[answer.type].new for answer in project.assign(example.labelled))
    assert project.evaluate(pool, example.folder / "gold.json")["bcubed"] > 70


def test_a_type_without_examples_is_known_by_its_name(example):
    labelled = [mention for mention in example.labelled if mention["type"] not in {"Fire", "Election"}]
    project = ontograft.expand(example.pile, ontology=example.tree, labelled=labelled)
    right = Counter(a.type for a in project.assignments if a.type == example.gold["types"].get(a.id))
    assert right["Fire"] >= 5
    assert right["Election"] >= 5
    assert "Thin evidence for 2 of the tree's 10 leaves (Election, Fire)" in project.notes[0]


def test_labels_are_optional(example):
    project = ontograft.expand(example.pile, ontology=example.tree)
    assert sum(answer.type == example.gold["types"].get(answer.id, "") for answer in project.assignments) >= 50
    assert {"Flood", "Protest"} <= {proposal.name for proposal in project.proposals}


@pytest.mark.parametrize("size", [1, 2, 3, 10])
@pytest.mark.parametrize("options", [{}, {"all_new": True}, {"new_types": 1}])
def test_a_first_try_with_very_few_mentions(example, size, options, tmp_path):
    ontograft.expand(example.pile[:size], ontology=example.tree, out=tmp_path / "p", **options)
    project = ontograft.load(tmp_path / "p")
    assert len(project.assignments) == size
    assert len(project.assign(example.pile[-3:])) == 3
    if "all_new" in options:
        assert not project.leftovers


@pytest.mark.parametrize("count", [0, 1, 2])
def test_exports_work_with_few_proposals(example, count, tmp_path):
    wanted = ["Theft", "Fire", "Flood", "Protest"][: 2 + count]
    pile = [mention for mention in example.pile if example.gold["types"].get(mention["id"]) in wanted]
    project = ontograft.expand(pile, ontology=example.tree, labelled=example.labelled)
    assert sorted(proposal.name for proposal in project.proposals) == wanted[2:]
    for format, lines in {"tsv": 17 + count, "jsonl": len(pile)}.items():
        project.export(format, tmp_path / format)
        assert len((tmp_path / format).read_text("utf-8").splitlines()) == lines


def test_a_tree_of_one_type_and_identical_mentions():
    pile = [record("The river [flooded] the lane.") | {"id": str(number)} for number in range(6)]
    project = ontograft.expand(pile, ontology=Ontology([EventType("Event", "Event")]), new_types=3)
    assert [(proposal.parent, proposal.size) for proposal in project.proposals] == [("Event", 6)]
    assert "support only 1" in project.notes[-1]


def test_empty_words_get_a_name_that_is_marked_weak(example):
    sentences = ["The road [is] wet.", "That [is] all.", "The hall [is] full.", "Nobody saw [it].", "They like [it]."]
    project = ontograft.expand(map(record, sentences), ontology=example.tree, new_types=2, all_new=True)
    assert len({proposal.name for proposal in project.proposals if proposal.name and proposal.weak}) == 2


def test_a_grown_tree_grows_again_without_reusing_an_id(project, example, tmp_path):
    project.export("json", tmp_path / "grown.json")
    sentences = [f"The {who} [sang] at the fair." for who in ("choir", "children", "baker", "band")]
    again = ontograft.expand(map(record, sentences), ontology=tmp_path / "grown.json", root="Crime", all_new=True)
    assert [proposal.id for proposal in again.proposals] == [f"NEW:{len(project.proposals) + 1:07d}"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"new_types": 1000}, "1000 new types were asked for, and the pile has 227"),
        ({"new_types": 0}, "from 1 to 227"),
        ({"seed": -1}, "out of range"),
        ({"prefix": "my ids"}, "cannot start an id"),
        ({"base_iri": "not an iri"}, "is not an IRI"),
        ({"method": "grft"}, "no recipe 'grft'"),
    ],
)
def test_bad_arguments_are_refused_before_any_encoding(example, options, message):
    with pytest.raises(InputError, match=message):
        ontograft.expand(example.pile, ontology=example.tree, encoder="/no/such/encoder", **options)


def test_threads_share_a_project_and_its_predictor(editable, example):
    editable.retype(example.pile[0]["id"], "Fire")
    predictor, expected = editable.predictor(), editable.assign(example.pile[:40])
    unseen = [ontograft.Mention(**mention | {"id": "new"}) for mention in example.pile[:40]]
    before = predictor.assign(unseen)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(editable.assign, [example.pile[:40]] * 12)) == [expected] * 12
        editable.merge("Flood", "Storm")
        assert list(threads.map(predictor.assign, [unseen] * 12)) == [before] * 12
    assert editable.predictor().assign(unseen) != before
