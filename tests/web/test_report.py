"""The HTML report and the notebook's tree."""

import io
import json
import re
from html import escape

import pytest
from msgspec.structs import replace

import ontograft
from ontograft.actions import Accept, Create, Define, Reject
from ontograft.report import notebook, snapshot
from tests.web.projects import MARKUP, full_of_markup, rows


def report(folder, **options):
    out = io.BytesIO()
    ontograft.load(folder).export("html", out, **options)
    return out.getvalue().decode()


def content(html):
    return json.loads(re.search(r'id="snapshot">(.*?)</script>', html)[1])


@pytest.fixture
def open_report(open_tab, tmp_path):
    def open_report(folder, **options):
        (tmp_path / "report.html").write_text(report(folder, **options), "utf-8")
        return open_tab((tmp_path / "report.html").as_uri())

    return open_report


def visit_every_view(tab):
    names = tab.page.locator("nav.views a").evaluate_all("(links) => links.map((link) => link.firstChild.data)")
    for name in names:
        tab.click(re.compile(f"^{name}"), role="link", within="nav.views")
        assert "This cannot be shown" not in tab.text("main")
        assert tab.page.locator("img, input[type=checkbox]").count() == 0
    return names


def test_the_report_shows_tree_map_and_evidence_and_makes_no_request(open_report, folder):
    tab = open_report(folder)
    flood = ontograft.load(folder).evidence("Flood")
    tab.choose("Flood")
    assert tab.text(".definition") == flood.type.definition
    assert tab.text(".sentence mark") == flood.typical[0].trigger
    assert tab.page.locator("main button").count() == 0
    tab.click("Map", role="link")
    assert tab.page.locator(".dots circle").count() == len(ontograft.load(folder).map())
    assert visit_every_view(tab) == ["Types", "Emerging", "Map", "Leftovers"]
    assert [request.rpartition("/")[2] for request in tab.requests] == ["report.html"]


def test_markup_is_shown_as_text(open_report, example, tmp_path):
    folder = full_of_markup(example, tmp_path / "odd")
    tab = open_report(folder)
    tab.choose(MARKUP)
    assert tab.text("h1") == MARKUP
    assert "History" in visit_every_view(tab)
    cell = ontograft.load(folder)._repr_html_()
    assert f"+ <bdi>{escape(MARKUP)}</bdi>" in cell
    assert set(re.findall(r"</?(\w+)", cell)) == {"div", "b", "bdi", "span"}


def test_the_same_project_gives_the_same_bytes(folder, saved):
    assert report(folder) == report(saved)


def test_without_text(open_report, example, tmp_path):
    pile = [{**record, "id": f"secret-{record['id']}", "document": "secret.txt"} for record in example.pile]
    folder = tmp_path / "private"
    ontograft.expand(pile, ontology=example.tree, labelled=example.labelled, out=folder)
    ontograft.load(folder).edit(Define("Flood", f"As in: {pile[0]['text']}"), note="a secret note")
    starts = [" ".join(record["text"][: record["start"]].split()[:5]) for record in (*pile, *example.labelled)]
    phrases = ["secret", *(start for start in starts if start.count(" ") == 4)]
    whole, textless = report(folder), report(folder, text=False)
    assert sum(phrase in whole for phrase in phrases) > 50
    assert [phrase for phrase in phrases if phrase in textless] == []
    tab = open_report(folder, text=False)
    assert visit_every_view(tab) == ["Types", "Emerging", "Map"]
    tab.page.locator(".plot").click()
    assert tab.text(".area h2") == "Here and nearby8 on the map"
    assert "Violent weather strikes an area." in textless


def test_accepted_holds_nothing_else(open_report, folder):
    project = ontograft.load(folder)
    for action in (Accept("Flood"), Reject("Vandalism"), Create("Sit-in", "Protest")):
        project.edit(action)
    html = report(folder, accepted=True)
    others = [row for row in rows(folder).values() if row.standing not in ("given", "accepted")]
    assert len(others) >= 6
    assert [row.name for row in others if row.id in html or f'"{row.name}"' in html] == []
    types = {row["name"]: row for row in content(html)["overview"]["types"]}
    assert types["Sit-in"]["parent"] in types
    assert types["Event"]["total"] == sum(row["size"] for row in types.values())
    assert content(html)["overview"]["mentions"] == types["Event"]["total"]
    tab = open_report(folder, accepted=True)
    assert sum(map(int, tab.page.locator(".shares b").all_inner_texts())) == types["Event"]["total"]
    assert visit_every_view(tab) == ["Types", "Emerging", "Map"]


def test_additions_are_shown_with_their_paths(open_report, folder):
    kept = content(report(folder, additions=True))
    names = {row["name"] for row in kept["overview"]["types"]}
    assert {"Event", "Disaster", "Flood"} <= names
    assert "Storm" not in names
    proposed = sum(row.size for row in rows(folder).values() if row.standing == "proposed")
    assert (kept["overview"]["mentions"], kept["overview"]["types"][0]["total"]) == (proposed, proposed)
    assert {one["type"]["standing"] for one in kept["evidence"]} == {"proposed"}
    assert sum(map(int, open_report(folder, additions=True).page.locator(".shares b").all_inner_texts())) == proposed


def test_a_large_project_is_cut_and_says_so(folder, monkeypatch):
    monkeypatch.setattr(snapshot, "TYPES", 16)
    monkeypatch.setattr(snapshot, "TYPES_WITH_EVIDENCE", 3)
    monkeypatch.setattr(snapshot, "CONTEXT", 10)
    monkeypatch.setattr(snapshot, "LIST_LENGTH", 5)
    kept = content(report(folder))
    standings = [row["standing"] for row in kept["overview"]["types"]]
    assert (len(standings), standings.count("proposed")) == (16, len(ontograft.load(folder).proposals))
    assert (len(kept["evidence"]), len(kept["leftovers"])) == (3, 5)
    assert max(len(point["mention"]["before"]) for point in kept["points"]) == 11
    assert kept["omissions"] == [
        "The tree is cut to 16 types.",
        "Evidence is kept for 3 types.",
        "Only the first 5 leftovers are listed.",
    ]


def test_a_notebook_gets_a_bounded_tree_with_the_new_types(project):
    overview = project.overview()
    root, *rest = overview.types
    leaves = [replace(root, id=f"L{n}", name="$x$ " * 500, parent=root.id, size=n) for n in range(5000)]
    cell = notebook.tree(replace(overview, types=(root, *leaves, *rest)))
    assert cell.count("<bdi>") == notebook.ROWS
    assert "+ <bdi>Flood</bdi>" in cell
    assert f"Types not shown: {5000 + len(overview.types) - notebook.ROWS:,}" in cell
    assert "$x$" not in cell
    assert len(cell) < 250_000
