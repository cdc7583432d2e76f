"""What is shown is what happens."""

import random

import pytest

import ontograft
from ontograft import InputError, actions
from ontograft.errors import ConflictError
from tests.curation.test_edits import random_action
from tests.marked import record
from tests.states import types_of


def all_types(project):
    return types_of(project), {mention.id: mention.type for mention in project.labelled}


def changes(before, after):
    return sum(before.get(id) != after.get(id) for id in before | after)


@pytest.mark.parametrize("seed", range(2))
def test_every_action_does_what_its_preview_says_and_the_totals_add_up(editable, seed):
    rng, kinds = random.Random(seed), set()
    for number in range(60):
        action, (pile, labels) = random_action(editable, rng, number), all_types(editable)
        try:
            preview = editable.edit(action, dry_run=True)
        except InputError:
            continue
        saved = editable.edit(action, preview=preview)
        kinds.add(saved.decision.kind)
        pile_after, labels_after = all_types(editable)
        assert (saved.created, saved.would_move, saved.effect) == (preview.created, preview.would_move, preview.effect)
        assert (saved.moved - saved.labelled, saved.labelled) == (
            changes(pile, pile_after),
            changes(labels, labels_after),
        )
        overview = editable.overview()
        assert sum(row.size for row in overview.types) + overview.leftovers == overview.mentions == len(pile)
    assert len(kinds) >= 9


def test_every_answer_clears_its_question(editable):
    editable.merge("Election", "Fire")
    editable.retype([mention.id for mention in editable.search(type="Storm") if not mention.labelled], None)
    editable.retype(editable.search(type="Theft", limit=100)[-1].id, "Merger")
    drawn = editable.draw("Flood", 1)[0].id
    editable.check("Flood", yes=drawn, who="Ann")
    editable.check("Flood", no=drawn, who="Bo")
    questions = {question.key: question for question in editable.queue() + editable.audit()}
    assert {question.kind for question in questions.values()} >= {"proposal", "mixed", "unused", "disagreement"}
    for key, question in questions.items():
        for answer in question.answers:
            editable.edit(answer.action)
            still_open = [other for other in editable.queue() + editable.audit() if other.key == key]
            # A proposal that has lost a part still awaits its verdict, but not the same answer.
            assert not still_open or (question.kind == "proposal" and answer not in still_open[0].answers)
            editable.undo()


def test_a_retirement_announces_its_labels_and_its_branch(editable):
    editable.create("Gale", "Storm")
    editable.create("Squall", "Gale")
    labelled = editable.evidence("Storm").type.labelled
    assert editable.retire("Storm").effect == (
        f"{8 + labelled} mentions moved, {labelled} of them labelled. {labelled} labels dropped. "
        "2 types moved under Disaster."
    )


def test_each_part_moves_what_it_shows():
    subjects = ["bacteria", "crews", "data", "trains"]
    verbs = ["[go] home", "[go] on strike", "[went] on", "[go] off", "[going] home", "[went] off"]
    verbs += ["fled a civil [war]", "fled a world [war]"]
    pile = [record(f"The {subject} {verb} today.") for subject in subjects for verb in verbs]
    project = ontograft.expand(pile, new_types=1, all_new=True)
    (type_,) = (proposal.id for proposal in project.proposals)
    for by in ("sense", "trigger", "participant"):
        parts = project.parts(type_, by)
        assert len({part.label for part in parts}) == len(parts) > 1 or by == "sense"
        for part in parts:
            assert project.split(type_, by, part.key, dry_run=True).moved == part.size
    assert {"go off, went off", "civil war", "world war"} <= {part.label for part in project.parts(type_, "trigger")}


def test_a_preview_that_has_gone_stale_is_refused(editable):
    for action in (actions.Retire("Storm"), actions.Split("Flood"), actions.Merge("Flood", "Storm")):
        seen, preview = editable.revision, editable.edit(action, dry_run=True)
        editable.retype(editable.leftovers[0].id, action.id, who="Ann")
        for guard in ({"seen": seen}, {"preview": preview})[: 1 if isinstance(action, actions.Split) else 2]:
            with pytest.raises(ConflictError):
                editable.edit(action, **guard)
        assert editable.revision == seen + 1
