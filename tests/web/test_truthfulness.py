"""The page does what it shows, no key does the unexpected, and a failure is told as it is."""

import re

from playwright.sync_api import expect

import ontograft
from ontograft import EventType
from tests.marked import record
from tests.update.test_adding import HATCHINGS
from tests.update.test_master import changed
from tests.web.driver import serving
from tests.web.projects import log, rows


def test_no_form_has_a_harmful_default_and_each_shows_its_plan(tab, folder):
    page = tab.page
    page.set_viewport_size({"width": 1280, "height": 500})
    tab.find("storm")
    for key in "mixs":
        tab.press(key, "Enter")
        assert re.match("Choose a type|Tick the parts", tab.text(".problem"))
        tab.press("Escape")
    assert log(folder) == []

    # The form overflows, and its field still gets what is typed.
    tab.press("p", "Space", "ArrowDown", "Space", "ArrowDown", "Space", "t")
    assert page.locator("dialog .body").evaluate("(body) => body.scrollHeight > body.clientHeight")
    page.keyboard.type("Fire")
    tab.press("Enter")
    assert rows(folder)["Fire"].size == 8 + 3

    tab.find("flood")
    tab.press("s", "ArrowRight", "ArrowRight")
    for box in (0, 1):
        page.locator(".parts input").nth(box).check()
    moved = int(re.search(r"(\d+) mentions moved", tab.preview())[1])
    tab.press("Enter")
    assert rows(folder)["Flood"].size == 24 - moved

    ontograft.load(folder).create("Gale", "Storm")
    tab.reload()
    tab.find("storm")
    tab.press("x")
    tab.type("no repl")
    labelled = rows(folder)["Storm"].labelled
    assert f"{labelled} of them labelled. {labelled} labels dropped. 1 type moved under Disaster." in tab.preview()
    tab.press("Enter", "g", "t")
    assert sum(map(int, page.locator(".shares b").all_inner_texts())) == 227

    tab.press("?")
    page.get_by_label("Use these keys").uncheck()
    tab.reload()
    tab.press("u")
    assert log(folder)[-1][0] == "retire"


def test_answers_checks_and_trends_say_what_is_so(open_tab, url, folder):
    project = ontograft.load(folder)
    project.check("Protest", [mention.id for mention in project.draw("Protest", 20)])
    project.check("Protest", project.draw("Protest", 1)[0].id)
    project.merge("Election", "Fire")
    project.reject("Flood")
    tab = open_tab(url)
    tab.press("g", "e")
    tab.click("Mark as reviewed")
    tab.choose("Protest")
    assert "21 of 21" in tab.text(".facts")
    tab.press("g", "a")
    assert tab.text("h1") == "Fire may hold two things"
    tab.press("1")
    assert "may hold two things" not in tab.text("main")

    project.merge("Fraud or scam", "Protest")
    added = project.add(HATCHINGS, ontology=changed(project.base, EventType("F", "Flood", "Disaster")))
    project.accept("Layoff")
    tab.reload()
    tab.choose("Protest")
    assert "Precision" not in tab.text(".facts")
    tab.press("g", "e")
    expect(tab.page.locator("table .badge")).to_have_text(["new"] * len(added.proposals))
    answers = ["Retire it, since it was rejected here", "Keep it in use, as in the master"]
    expect(tab.page.locator(".conflict button")).to_have_text(answers)
    tab.click(answers[1])
    assert (project.overview().conflicts, project.released["F"].deprecated) == (0, False)


def test_a_failure_is_told_as_it_is_and_nothing_typed_is_lost(open_tab, folder):
    with serving(folder) as url:
        tab = open_tab(url)
        page = tab.page
        tab.find("flood")

        def lose_the_answer(route):
            route.fetch()
            route.abort("connectionreset")

        for lose, verdict in [(lambda route: route.abort("connectionreset"), "not saved"), (lose_the_answer, "saved")]:
            page.route("**/api/revision?", lambda route: route.abort("connectionreset"))
            page.route("**/api/edit?", lose)
            tab.press("a")
            assert tab.text(".status").startswith("It is not known yet whether this was saved.")
            page.unroute_all()
            expect(page.locator(".status")).to_contain_text(f"It was {verdict}", timeout=20_000)
            assert len(log(folder)) == (verdict == "saved")

        # A suspended server takes the request, and answers once it runs again.
        waiting = []
        page.route("**/api/edit?", lambda route: waiting.append(route))
        page.keyboard.press("u")
        expect(page.locator(".status")).to_contain_text("Waiting for the server", timeout=20_000)
        waiting[0].continue_()
        expect(page.locator(".status.saved")).to_contain_text("Undo: Accepted Flood", timeout=20_000)
        page.unroute_all()
        tab.press("e")
        tab.type("Water where there is usually none.")
    tab.press("Enter")
    assert tab.text(".problem").startswith("Not saved. The server does not answer.")
    expect(page.get_by_label("Definition")).to_have_value("Water where there is usually none.")
    expect(page.locator(".connection")).to_be_visible()


def test_things_can_be_found_and_a_reload_keeps_the_place(open_tab, url, folder):
    project = ontograft.load(folder)
    project.add(
        [record(text) for text in ("Feudal lords [bought] a rival.", "A feud of words [ended].", "The [feud] is over.")]
    )
    project.rename("Merger", "Fusión " + "x" * 180)
    project.rename("Crime", "Fire and crime")
    project.rename("Flood", "F" * 200)
    tab = open_tab(url)
    page = tab.page
    tab.press("j", "j")
    question = tab.text("h1")
    tab.reload()
    assert tab.text("h1") == question

    tab.press("/")
    tab.type("feud")
    expect(page.locator(".total")).to_have_text("2 mentions found")
    expect(page.locator("main .sentence")).to_have_text(["The feud is over.", "A feud of words ended."])
    expect(page.locator("mark.hit")).to_have_text(["feud", "feud"])

    tab.choose("Disaster")
    expect(page.locator(".total")).to_have_text(f"{project.matches(type='Disaster').total} mentions found")

    tab.press("Escape", "g", "t")
    assert page.locator(".table").evaluate("(table) => table.scrollWidth <= table.clientWidth")
    for typed, name in [("fusion", "Fusión"), ("fire", "Fire")]:
        tab.find(typed)
        assert tab.text("h1").split(" x")[0] == name

    tab.press("Escape", "Escape", "/")
    tab.type("scam")
    expect(page.locator("mark.hit").first).to_have_text("scam")
    tab.press("Enter", "Space", "f")
    tab.type("Scam")
    tab.press("Enter")
    suggested = tab.text(".suggestions summary")
    tab.reload()
    expect(page.locator(".suggestions summary")).to_have_text(suggested)

    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.get_by_role("tree")).to_be_hidden()
    tab.click("Tree")
    expect(page.get_by_role("tree")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
