"""Reviewing records: the queue, the audit, splits and the words that users read."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import ontograft
from ontograft import InputError
from ontograft.analysis import records

COLUMNS = {"id": "Report", "text": "Narrative", "type": "Category"}


def test_the_queue_asks_about_proposals_and_then_about_unsure_records(scheme):
    questions = scheme.queue()
    kinds = [question.kind for question in questions]
    assert kinds == sorted(kinds, key="record".__eq__)
    assert (kinds[0], kinds[-1]) == ("proposal", "record")
    question = questions[kinds.index("record")]
    assert scheme.excerpts(question.mentions)[0].score < 0.8
    answer = question.answers[1].action
    assert scheme.edit(answer).decision.summary == f"Gave 1 record the type {scheme.ontology[answer.id].name}"
    assert [(one.type, one.score) for one in scheme.excerpts(question.mentions)] == [(answer.id, 1.0)]
    assert question.mentions not in [other.mentions for other in scheme.queue()]


def test_the_audit_scores_a_coded_row_as_a_regression_without_it_does(scheme):
    with scheme._reading() as snapshot:
        positions = snapshot.labelled_positions()
        groups, of_record = np.unique(snapshot.index.group[positions], return_inverse=True)
        of_group = np.unique(snapshot.curation.types[groups], return_inverse=True)[1]
        features, labels = records._with_constant(snapshot.vectors(positions)), of_group[of_record]
        scores = records._leave_one_out(features, labels, *records._ridge(snapshot, positions, groups, of_group))
    others = Ridge(records.RIDGE_PENALTY, fit_intercept=False).fit(features[1:], np.eye(labels.max() + 1)[labels[1:]])
    assert scores[0] == pytest.approx(others.predict(features[:1])[0], abs=0.01)


def test_a_decision_leaves_the_other_candidates_of_the_queue_in_place():
    positions = np.arange(10_000)
    before, after = (records._steady_sample(part, 800) for part in (positions, positions[positions % 100 > 0]))
    assert len(before) == len(after) == 800
    assert set(before[before % 100 > 0]) <= set(after)


@pytest.mark.parametrize("most_audited", [records.MOST_AUDITED, 100])
def test_the_audit_lists_a_miscoded_row(incidents, most_audited, monkeypatch):
    monkeypatch.setattr(records, "MOST_AUDITED", most_audited)
    wrong = next(row for row in incidents if row["Category"].endswith("Flat tyre") and "tyre" in row["Narrative"])
    assault = next(row["Category"] for row in incidents if row["Category"].endswith("Assault"))
    rows = [row | {"Category": assault} if row is wrong else row for row in incidents]
    project = ontograft.expand(rows, columns=COLUMNS, unit="record")
    finding = next(question for question in project.audit() if question.kind == "label")
    assert (finding.mentions, finding.answers[0].label) == ((wrong["Report"],), "Make it Flat tyre")
    for answer in finding.answers:
        project.edit(answer.action)
        assert finding.key not in [question.key for question in project.audit()]
        project.undo()


def test_a_code_that_holds_two_things_is_split_with_its_coded_rows(scheme):
    coded = {
        name: {record.id for record in scheme.labelled if record.type == scheme.ontology.find(name)}
        for name in ("Assault", "Flat tyre")
    }
    scheme.merge("Flat tyre", "Assault")
    outcome = scheme.split("Assault")
    taken = {record.id for record in scheme.labelled if record.type == outcome.created}
    assert min(len(taken ^ ids) for ids in coded.values()) <= 2
    assert f"records moved, {len(taken)} of them labelled" in outcome.effect
    scheme.undo()
    part = next(part for part in scheme.parts("Assault", "word") if part.key == "tyre")
    outcome = scheme.split("Assault", "word", "tyres")
    assert (outcome.moved, scheme.ontology[outcome.created].name) == (part.size, "Assault involving tyre")
    with pytest.raises(InputError, match="no triggers"):
        scheme.split("Assault", "trigger")


def test_the_terminal_speaks_of_records(saved_scheme, cli):
    commands = [["show"], ["show", "Flat tyre"], ["show", "--queue"], ["show", "--new"], ["audit"]]
    printed = "".join(cli(command, saved_scheme, *rest).out for command, *rest in commands)
    assert "What hides in Other (51 records):" in printed
    assert [word for word in ("mention", "trigger", "[]") if word in printed.lower()] == []


def test_a_record_without_key_words_adds_no_empty_one_to_its_type(scheme):
    scheme.add([{"Report": "odd", "Narrative": "Zq."}])
    scheme.create("Oddity", scheme.ontology.root, like=["odd", *(m.id for m in scheme.leftovers)])
    assert all(word for row in scheme.overview().types for word, _ in row.triggers)
