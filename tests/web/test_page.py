"""A curator's work in real Chromium, checked against the saved project."""

import json
import re

import pytest
from playwright.sync_api import expect

import ontograft
from ontograft.formats import REPORTS
from tests.web.projects import MARKUP, full_of_markup, log, rows

VIEWS = ("Queue", "Types", "Emerging", "Audit", "Map", "Leftovers", "Search", "History")


def check_the_review(folder, before, export):
    """Both reviews accept Flood, rename and move Layoff, merge Vandalism, split Protest and undo a rejection."""
    after = rows(folder)
    assert after["Flood"].standing == "accepted"
    assert (after["Job cuts"].id, after["Job cuts"].parent) == (before["Layoff"].id, "Business")
    assert after["Vandalism"].standing == "merged"
    assert after["Theft"].size == before["Theft"].size + before["Vandalism"].size
    assert after["March"].size > 0
    assert after["March"].size + after["Protest"].size == before["Protest"].size
    assert after["Sentence"].standing == "proposed"
    assert log(folder)[:2] == [("accept", "asked for"), ("rename", "house style")]
    types = json.loads(export)["types"]
    accepted = {name for name, row in after.items() if row.standing == "accepted"}
    assert {type_["name"] for type_ in types if type_["new"]} == accepted


def test_a_review_by_mouse(tab, folder):
    before, page = rows(folder), tab.page
    tab.choose("Flood")
    page.get_by_label("Note for the next decision").fill("asked for")
    tab.click("Accept")
    tab.choose("Layoff")
    tab.click("Rename")
    page.get_by_label("Name", exact=True).fill("Job cuts")
    page.get_by_label("Note", exact=True).fill("house style")
    tab.click("Rename", within="dialog")
    tab.line("Job cuts").drag_to(tab.line("Business"))
    tab.rest()
    tab.choose("Vandalism")
    tab.click("Merge")
    tab.click(re.compile("^Theft"), role="option")
    assert tab.preview().startswith(f"Merged Vandalism into Theft. {before['Vandalism'].size} mentions moved.")
    tab.click("Merge", within="dialog")
    tab.choose("Protest")
    tab.click("Split")
    tab.click("Trigger", role="radio")
    march = page.get_by_role("checkbox", name=re.compile("^march")).first
    expect(march).to_be_visible()
    march.check()
    page.get_by_label("Name of the new type").fill("March")
    tab.click("Split", within="dialog")
    assert tab.text("h1") == "March"
    assert all(trigger.startswith("march") for trigger, _ in rows(folder)["March"].triggers)
    tab.choose("Sentence")
    tab.click("Reject")
    expect(tab.line("Sentence")).to_have_count(0)
    tab.click("Undo")
    tab.click("Export")
    page.get_by_label("Format").select_option("json")
    page.get_by_label("not yet accepted").check()
    with page.expect_download() as download:
        tab.click("Download")
    assert download.value.suggested_filename == "news.json"
    check_the_review(folder, before, download.value.path().read_bytes())


def review_by_keyboard(tab):
    """It ends in the form that exports the accepted types."""
    tab.find("flood")
    tab.press("w")
    tab.type("asked for")
    tab.press("Enter", "a")
    tab.find("layoff")
    tab.press("n")
    tab.type("Job cuts")
    tab.press("Tab")
    tab.type("house style")
    tab.press("Enter", "m")
    tab.type("busi")
    tab.press("Enter")
    tab.find("vandal")
    tab.press("i")
    tab.type("theft")
    tab.press("Enter")
    tab.find("protest")
    tab.press("s", "ArrowRight")
    assert "march" in tab.text(".parts:has(li:nth-child(3))")
    tab.press("Tab", "Space", *["Tab"] * (tab.count(".parts input") + 2))
    tab.type("March")
    tab.press("Enter")
    tab.find("sentence")
    tab.press("r", "u", "Shift+U")
    assert tab.text(".sheet .badge") == "rejected"
    tab.press("Control+z", "o", *["ArrowDown"] * len(REPORTS), "Tab", "Space")


def test_a_review_by_keyboard(tab, folder):
    before = rows(folder)
    review_by_keyboard(tab)
    with tab.page.expect_download() as download:
        tab.press("Enter")
    check_the_review(folder, before, download.value.path().read_bytes())


def test_the_queue_takes_one_key_a_decision(tab, folder):
    tab.press("j", "k")
    asked = []
    for key in "ard":
        while tab.text(".question .badge") != "Proposal":
            tab.press("j")
        asked.append(tab.text(".title"))
        tab.press(key)
    assert [rows(folder)[name].standing for name in asked] == ["accepted", "rejected", "deferred"]
    assert tab.text(".title") not in asked
    tab.press("u")
    assert tab.text(".title") == asked[2]
    question = next(one for one in ontograft.load(folder).queue() if one.title == tab.text("h1"))
    shown = tab.page.locator(".answers kbd").all_inner_texts()
    tab.press(*(set("1234") - set(shown)))
    assert log(folder)[-1][0] == "undo"
    tab.press(shown[0])
    assert log(folder)[-1][0] == type(question.answers[0].action).__name__.lower()


def test_a_held_key_or_a_double_click_decides_once(tab, folder):
    for _ in range(3):
        tab.page.keyboard.down("a")
        tab.rest()
    assert len(log(folder)) == 1
    tab.page.locator(".answers button").first.dblclick(delay=150)
    tab.rest()
    assert len(log(folder)) == 2


def test_a_refused_edit_stays_in_its_form(tab, folder):
    tab.find("flood")
    tab.press("n")
    tab.type("Storm")
    tab.press("Enter")
    assert "Storm" in tab.text("dialog [role=alert]")
    tab.press("Escape", "Escape")
    tab.line("Disaster").drag_to(tab.line("Fire"))
    tab.rest()
    assert log(folder) == []


def test_define_add_and_retire(tab, folder):
    tab.find("storm")
    tab.press("e")
    tab.type("Bad weather.")
    tab.press("Enter", "c")
    tab.type("Gale")
    tab.press("Enter")
    tab.find("hiring")
    tab.press("x")
    tab.type("merger")
    tab.press("Enter")
    after = rows(folder)
    assert after["Storm"].definition == "Bad weather."
    assert (after["Gale"].parent, after["Gale"].standing) == ("Storm", "accepted")
    assert (after["Hiring"].standing, after["Hiring"].replaced_by) == ("retired", "Merger")
    assert "Replaced by Merger" in tab.text(".sheet")


def test_a_rejected_proposal_comes_back(tab, folder):
    tab.choose("Flood")
    tab.press("r", "g", "t")
    tab.click("Flood", role="link")
    assert tab.text(".sheet .badge") == "rejected"
    tab.press("a")
    assert (rows(folder)["Flood"].standing, rows(folder)["Flood"].size) == ("accepted", 24)


def test_an_audit_finding_is_answered(tab, folder):
    in_storm = [mention.id for mention in ontograft.load(folder).search(type="Storm") if not mention.labelled]
    ontograft.load(folder).retype(in_storm, None)
    tab.reload()
    tab.press("g", "a")
    for _ in ontograft.load(folder).audit():
        if tab.text(".question .badge") != "Unused type":
            tab.press("j")
    assert tab.text(".title") == "Storm"
    tab.click("Retire it")
    assert rows(folder)["Storm"].standing == "retired"


def test_a_leftover_is_retyped(tab, folder):
    second = ontograft.load(folder).leftover_page()[1].mention.id
    tab.press("g", "l", "p", "ArrowDown", "Space", "t")
    tab.type("assault")
    tab.press("Enter")
    assert [mention.type for mention in ontograft.load(folder).excerpts([second])] == ["Assault"]
    expect(tab.page.get_by_label("Picks")).to_be_hidden()


def test_more_are_found_like_the_picked_ones(tab, folder):
    tab.find("fraud")
    tab.press("Escape", "/")
    tab.type("scam")
    expect(tab.page.locator("main .mentions > li")).to_have_count(len(ontograft.load(folder).search("scam")))
    tab.press("Enter", "Space", "ArrowDown", "Space", "f")
    tab.type("Scam")
    tab.press("Enter")
    assert (rows(folder)["Scam"].size, rows(folder)["Scam"].parent) == (2, "Crime")
    suggested = int(tab.text(".suggestions summary").split()[0])
    expect(tab.page.locator(".suggestions mark").first).to_be_visible()
    tab.press("l")
    expect(tab.page.locator(".suggestions mark").first).to_be_hidden()
    tab.press("y")
    assert rows(folder)["Scam"].size > 2
    assert f"{suggested} mention" in tab.text(".status")


def test_a_spot_check_gives_the_precision(tab, folder):
    tab.find("flood")
    tab.press("v")
    expect(tab.page.locator(".drawn")).to_contain_text("1 of 20")
    tab.press("y", "n", "k", "y", "y", "n", "Enter")
    precision = ontograft.load(folder).evidence("Flood").precision
    assert (precision.right, precision.asked) == (3, 4)
    assert "75%3 of 4; 95% interval 30% to 95%" in tab.text(".facts")


def test_the_map_is_loaded_when_opened_and_lists_an_area(tab, folder):
    assert not any("api/map" in request for request in tab.requests)
    tab.click("Map", role="link")
    page, points = tab.page, len(ontograft.load(folder).map())
    expect(page.locator(".dots circle")).to_have_count(points)
    box = page.locator(".plot").bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 8, box["y"] + box["height"] - 8)
    page.mouse.up()
    tab.click(f"Pick these {points}")
    assert tab.text(".picked b") == f"{points} mentions picked"
    tab.choose("Flood")
    assert tab.text(".area h2") == f"Flood{rows(folder)['Flood'].size} on the map"
    page.locator(".plot").focus()
    tab.press("ArrowLeft")
    expect(page.locator(".area .mentions > li")).to_have_count(8)


def test_what_is_new_until_the_review_ends(open_tab, serve, example, tmp_path):
    dated = [
        {**record, "date": f"2026-0{1 + number * 6 // 227}-15", "document": f"d{number % 9}", "source": "Gazette"}
        for number, record in enumerate(example.pile)
    ]
    late = [record for record in dated if example.gold["types"].get(record["id"]) == "Flood"]
    early = [record for record in dated if record not in late]
    ontograft.expand(early, ontology=example.tree, labelled=example.labelled, out=tmp_path / "dated")
    late[0]["date"], late[1]["date"] = "1970-01-01", None
    ontograft.load(tmp_path / "dated").add(late)
    flood = ontograft.load(tmp_path / "dated").evidence("Flood")
    tab = open_tab(serve(tmp_path / "dated"))
    tab.press("g", "e")
    line = tab.page.get_by_role("row").filter(has_text="Flood")
    cells = line.get_by_role("cell").all_inner_texts()
    assert cells[0] == flood.type.trend.first_seen
    assert cells[2:] == [f"+{flood.type.arrived}", str(flood.type.size), str(flood.documents), "1"]
    assert line.get_by_role("img").get_attribute("aria-label").endswith(", ".join(map(str, flood.type.trend.counts)))
    expect(line.locator(".badge")).to_have_text("new")
    assert ("2 undated" in cells[1], "1970" in tab.text("main"), "falling" in cells[1]) == (True, False, False)
    tab.click("Mark as reviewed")
    assert "Nothing has come since the last review." in tab.text(".heading")
    assert not rows(tmp_path / "dated")["Flood"].fresh


def test_markup_is_shown_as_text(open_tab, serve, example, tmp_path):
    tab = open_tab(serve(full_of_markup(example, tmp_path / "<b>odd")))
    tab.choose(MARKUP)
    assert tab.text("h1") == tab.text(".definition") == MARKUP
    typical = ontograft.load(tmp_path / "<b>odd").evidence(MARKUP).typical[0]
    assert tab.text(".sentence") == typical.before + typical.trigger + typical.after
    assert tab.text(".sentence mark") == typical.trigger
    tab.press("p", "Space")
    for key in "nemisvctf":
        tab.press(key)
        assert tab.page.locator("dialog img").count() == 0
        tab.press("Escape")
    for view in VIEWS:
        tab.click(re.compile(f"^{view}"), role="link", within="nav.views")
        assert "This cannot be shown" not in tab.text("main")
        assert tab.page.locator("img").count() == 0
    assert tab.text(".note") == MARKUP
    assert tab.page.title() == "History · <b>odd · ontograft"


@pytest.mark.parametrize("count", [0, 1, 2])
def test_few_proposals(open_tab, serve, example, tmp_path, count):
    new = [record for record in example.pile if re.search("flood|protest", record["text"][record["start"] :][:7])]
    pile, options = (new, {"all_new": True, "new_types": count}) if count else (example.labelled[:3], {})
    pile = [{**record, "id": f"pile {record['id']}", "type": None} for record in pile]
    small = tmp_path / "small"
    project = ontograft.expand(pile, ontology=example.tree, labelled=example.labelled, out=small, **options)
    assert len(project.proposals) == count
    tab = open_tab(serve(small))
    for view in VIEWS:
        tab.click(re.compile(f"^{view}"), role="link", within="nav.views")
        assert "This cannot be shown" not in tab.text("main")
    tab.press("g", "q")
    for _ in ontograft.load(small).queue():
        tab.press("a" if tab.text(".question .badge") == "Proposal" else "j")
    assert [row.standing for row in rows(small).values() if row.standing != "given"] == ["accepted"] * count
    tab.press("o")
    with tab.page.expect_download() as download:
        tab.press("Tab", "Enter")
    download.value.save_as(tmp_path / "report.html")
    assert f"{count} of them new" in open_tab((tmp_path / "report.html").as_uri()).text(".heading")


def test_a_tree_of_thousands(open_tab, serve, example, tmp_path):
    more = [f"Event\tBranch {n}\t" for n in range(30)] + [f"Branch {n % 30}\tLeaf {n}\t" for n in range(2000)]
    tree = tmp_path / "tree.tsv"
    tree.write_text(example.tree.read_text("utf-8") + "\n".join(more), "utf-8")
    ontograft.expand(example.pile, ontology=tree, labelled=example.labelled, out=tmp_path / "large")
    tab = open_tab(serve(tmp_path / "large"))
    expect(tab.line("Branch 0")).to_have_attribute("aria-expanded", "false")
    tab.find("leaf")
    assert tab.page.get_by_role("treeitem").count() < 70
    tab.press("End")
    assert tab.text("h1") == "Leaf 1979"
    expect(tab.line("Leaf 1979")).to_be_in_viewport()
    tab.press("m")
    tab.type("leaf 17")
    tab.press("Enter")
    assert rows(tmp_path / "large")["Leaf 1979"].parent == "Leaf 17"


def test_every_control_has_a_name(tab):
    unnamed = re.compile(
        r"^\s*- (button|link|textbox|searchbox|combobox|checkbox|radio|tree|treeitem|dialog|img)(:|$| \[)", re.M
    )
    outlines = []
    for keys in [*(["g", view[0].lower()] for view in VIEWS), ["g", "q", "p", "Space"], *map(list, "nemisvcto?")]:
        tab.press(*keys)
        outlines.append(tab.page.locator("body").aria_snapshot())
        tab.press("Escape")
    assert 'treeitem "Flood, 24 mentions, proposed" [level=3]' in outlines[1]
    assert [match.group() for outline in outlines for match in unnamed.finditer(outline)] == []
