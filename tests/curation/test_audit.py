import pytest

import ontograft
from ontograft import EventType, Ontology
from tests.marked import record


def findings(project, kind):
    return [question for question in project.audit() if question.kind == kind]


def test_a_sound_tree_has_no_findings(project):
    assert project.audit() == []


def test_a_type_that_holds_two_things_is_pointed_out(editable):
    editable.merge("Election", "Fire")
    (finding,) = findings(editable, "mixed")
    assert finding.types == ("Fire",)
    assert finding.answers[0].label.endswith(", 8 mentions")
    assert editable.edit(finding.answers[0].action).moved == 8
    assert findings(editable, "mixed") == []


def test_twins_and_unused_types_are_pointed_out(project, example):
    extra = [EventType("Blaze", "Blaze", "Disaster"), EventType("Mitosis", "Mitosis", "Event")]
    fires = [mention for mention in example.labelled if mention["type"] == "Fire"]
    labelled = example.labelled + [m | {"id": f"b{m['id']}", "type": "Blaze"} for m in fires]
    grown = ontograft.expand(example.pile, ontology=Ontology([*project.base.values(), *extra]), labelled=labelled)
    assert [set(finding.types) for finding in findings(grown, "twins")] == [{"Fire", "Blaze"}]
    assert ("Mitosis",) in [finding.types for finding in findings(grown, "unused")]
    grown.keep(findings(grown, "twins")[0].key)
    assert findings(grown, "twins") == []


def test_a_wrong_label_is_pointed_out_and_can_be_corrected(example):
    wrong = next(m for m in example.labelled if m["text"][m["start"] : m["end"]] == "arrested")
    more = [
        {"text": f"Police arrested a {who}.", "trigger": "arrested", "type": "Arrest"}
        for who in ("man", "woman", "driver")
    ]
    labelled = [m | {"type": "Merger"} if m is wrong else m for m in example.labelled] + more
    project = ontograft.expand(example.pile, ontology=example.tree, labelled=labelled)
    (finding,) = findings(project, "label")
    assert (finding.mentions, finding.types) == ((wrong["id"],), ("Merger", "Arrest"))
    project.edit(finding.answers[0].action)
    assert findings(project, "label") == []
    assert {m.type for m in project.labelled if m.id == wrong["id"]} == {"Arrest"}


def test_the_queue_has_every_open_proposal_and_the_deferred_last(editable):
    editable.defer("Layoff")
    editable.accept("Flood")
    asked = [editable.ontology[question.types[0]].name for question in editable.queue() if question.kind == "proposal"]
    assert (len(asked), asked[-1], "Flood" in asked) == (7, "Layoff", False)
    stakes = [question.stake for question in editable.queue()[:-1]]
    assert stakes == sorted(stakes, reverse=True)


def test_a_spot_check_reports_precision_with_an_interval(editable):
    drawn = [mention.id for mention in editable.draw("Flood", 10, seed=1)]
    assert (
        drawn
        == [mention.id for mention in editable.draw("Flood", 10, seed=1)]
        != [m.id for m in editable.draw("Flood", 10, seed=2)]
    )
    editable.check("Flood", drawn[:8], drawn[8:])
    precision = editable.evidence("Flood").precision
    assert (precision.share, precision.low, precision.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


def test_search_takes_words_as_text(project):
    assert [hit.trigger for hit in project.search("CARAVANS year")] == ["floods"]
    assert project.search("%") == project.search("_") == []
    assert {hit.type for hit in project.search("the", type="Fire")} == {"Fire"}


def test_search_finds_whole_words_and_phrases_with_triggers_first(editable):
    texts = [
        "Feudal lords [bought] it.",
        "A civil and cold feud [began].",
        "The civil feud [began].",
        "A [feud] is civil.",
    ]
    editable.add([record(text) | {"id": str(number)} for number, text in enumerate(texts)])
    assert [hit.id for hit in editable.search("feud")] == ["3", "1", "2"]
    assert [hit.id for hit in editable.search("Civil feud")] == ["3", "2", "1"]
    assert [(hit.id, hit.highlights) for hit in editable.search('"civil FEUD"')] == [("2", ("civil feud",))]
    assert {"scam", "scams"} <= {hit.trigger for hit in editable.search("scam")}
    page = editable.matches("the", "Disaster", limit=3)
    assert (len(page.mentions), page.total) == (
        3,
        sum(editable.matches("the", id).total for id in editable.ontology.children("Disaster")),
    )
    with pytest.raises(ontograft.InputError, match="limit"):
        editable.search("x" * 60_000)


def test_the_map_keeps_a_type_together(project):
    points = project.map()
    assert len(points) == 227

    def neighbour(point):
        return min(
            (other for other in points if other is not point), key=lambda o: (o.x - point.x) ** 2 + (o.y - point.y) ** 2
        )

    assert sum(neighbour(point).mention.type == point.mention.type for point in points) > 180
