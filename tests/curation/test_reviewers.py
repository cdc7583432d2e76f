"""Several people on one project."""

import pytest

import ontograft
from ontograft import InputError
from tests.marked import record


def test_undo_and_redo_keep_to_ones_own_decisions(editable):
    editable.rename("Flood", "Deluge", who="Ann")
    editable.reject("Layoff", who="Bo")
    assert editable.overview("Ann").undo == "Renamed Flood to Deluge"
    editable.undo(who="Ann")
    editable.accept("Protest", who="Bo")
    assert [decision.undone for decision in editable.history()] == [False, False, False, True]
    assert (editable.overview("Ann").redo, editable.overview("Bo").redo) == ("Renamed Flood to Deluge", None)
    with pytest.raises(InputError, match=r"The last is by Bo: Accepted Protest.*undo 4"):
        editable.undo(who="Ann")
    editable.redo(who="Ann")
    assert editable.undo(2, who="Ann").decision.summary == "Undo: Rejected Layoff"
    assert editable.ontology.named("Deluge")


def test_a_decision_that_another_builds_on_is_not_undone(editable):
    editable.create("Gale", "Storm", who="Ann")
    editable.retype(editable.leftovers[0].id, "Gale", who="Bo")
    with pytest.raises(InputError, match=r"Bo: Gave 1 mention of “\w+” the type Gale"):
        editable.undo(who="Ann")
    editable.undo(who="Bo")
    editable.undo(who="Ann")
    with pytest.raises(InputError):
        editable.redo(who="Bo")


def test_checks_add_up_until_the_type_changes(editable):
    def checked():
        precision = editable.evidence("Flood").precision
        return precision and (precision.right, precision.asked)

    editable.check("Flood", [mention.id for mention in editable.draw("Flood", 20)])
    editable.check("Flood", no=editable.draw("Flood", 1)[0].id)
    assert checked() == (20, 21)
    editable.merge("Protest", "Flood")
    assert checked() is None
    editable.undo()
    assert checked() == (20, 21)


def test_two_reviewers_check_one_sample_and_settle_where_they_differ(editable):
    sample = [mention.id for mention in editable.draw("Flood", 10, who="Ann")]
    editable.check("Flood", sample[:7], sample[7:], who="Ann")
    assert {mention.id for mention in editable.draw("Flood", 10, who="Bo")} == set(sample)
    editable.check("Flood", [*sample[:6], sample[9]], sample[6:9], who="Bo")
    (agreement,) = editable.evidence("Flood").agreements
    # They agree on 0.8, and would by chance on 0.7 * 0.7 + 0.3 * 0.3.
    assert (agreement.reviewers, agreement.agreed, agreement.shared, agreement.kappa) == (("Ann", "Bo"), 8, 10, 0.52)
    first, second, third = editable.queue(3)
    assert ({*first.mentions, *second.mentions}, third.kind) == ({sample[6], sample[9]}, "proposal")
    assert editable.evidence("Flood").precision.asked == 8
    editable.edit(first.answers[0].action)
    editable.forget(second.mentions)
    assert (editable.queue(1)[0].kind, editable.evidence("Flood").precision.right) == ("proposal", 7)


def test_the_log_names_the_word_that_an_answer_was_about(example):
    odd = [record(f"The {thing} [glimmered] at dusk.") for thing in ("lake", "roof", "road")]
    project = ontograft.expand(example.pile + odd, ontology=example.tree, labelled=example.labelled)
    question = next(question for question in project.queue() if question.title.startswith("What is"))
    word = question.title.removeprefix("What is ").removesuffix("?")
    assert project.edit(question.answers[-1].action).decision.summary == f"Left {word} without a type"
