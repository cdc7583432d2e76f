import pytest

import ontograft
from ontograft import InputError
from tests.update.test_adding import HATCHINGS, of_types


def row(project, name):
    return next(type_ for type_ in project.overview().types if type_.name == name)


def test_dates_give_first_seen_trend_and_support(example):
    floods = [
        m | {"date": f"2026-06-{10 + n % 9}", "source": f"paper {n % 3}"}
        for n, m in enumerate(of_types(example, "Flood"))
    ]
    others = of_types(example, "Theft", "Fire", "Arrest", "Storm", "Fraud", "Protest")
    others = [
        m | {"date": f"15 {('Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun')[n % 6]} 2026"} for n, m in enumerate(others)
    ]
    pile = [m | {"document": f"d{n // 2}"} for n, m in enumerate(floods + others)]
    project = ontograft.expand(pile, ontology=example.tree, labelled=example.labelled)
    flood = row(project, "Flood")
    assert (flood.trend.first_seen, flood.trend.direction, flood.documents, flood.sources) == (
        "2026-06-10",
        "rising",
        12,
        3,
    )
    assert (project.overview().periods[0], sum(flood.trend.counts[-2:])) == ("2026-W03", 24)
    assert row(project, "Theft").trend.direction == "steady"

    periods, again = project.overview().periods, [m | {"text": m["text"] + " Again."} for m in floods[:4]]
    project.add([again[0] | {"id": "old", "date": "1970-01-01", "document": "old"}])
    project.add([m | {"id": f"undated {m['id']}", "date": None} for m in again[1:]])
    trend = row(project, "Flood").trend
    assert (project.overview().periods, trend.direction, trend.undated) == (periods, "rising", 4)
    assert sum(trend.counts) + trend.undated == row(project, "Flood").size


def test_without_dates_batches_show_what_is_new_since_the_last_review(editable):
    (made,) = editable.add(HATCHINGS).proposals
    name = editable.ontology[made].name
    assert (row(editable, name).trend.first_seen, row(editable, name).trend.counts) == ("batch 2", (0, 8))
    editable.accept("Flood")
    assert [(editable.name, editable.arrived) for editable in editable.overview().types if editable.fresh] == [
        (name, 8)
    ]
    editable.add([mention | {"text": mention["text"] + " Again."} for mention in HATCHINGS[:3]])
    assert (row(editable, name).fresh, editable.overview().arrived, editable.overview().reviewed) == (True, 11, False)
    editable.reviewed()
    assert (row(editable, name).fresh, editable.overview().arrived, editable.overview().reviewed) == (False, 0, True)


def test_a_date_that_reads_two_ways_is_never_guessed(editable, caplog):
    dated = [mention | {"date": "03/04/2026"} for mention in HATCHINGS]
    with pytest.raises(InputError, match="--date-order"):
        editable.add(dated)
    assert ontograft.expand(dated).overview().periods == ("batch 1",)
    assert "--date-order" in caplog.text
    assert ontograft.expand(dated, date_order="mdy").overview().periods == ("2026-03-04",)
    assert editable.add(dated, date_order="dmy").mentions == 8
