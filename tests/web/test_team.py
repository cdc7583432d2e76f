"""Several tabs and the command line on one project."""

import random
import re

from playwright.sync_api import expect

import ontograft
from tests.states import types_of
from tests.web.projects import rows

NOTICED = {"timeout": 20_000}


def two_tabs(open_tab, url):
    tabs = open_tab(url), open_tab(url)
    for tab, name in zip(tabs, ("Ann", "Bo"), strict=True):
        tab.sign_in(name)
    return tabs


def test_two_reviewers(open_tab, url, folder):
    ann, bo = two_tabs(open_tab, url)
    project = ontograft.load(folder)

    # Bo answers the question that Ann is reading. Her key decides nothing.
    asked = ann.text(".title")
    bo.press("a")
    expect(ann.page.locator(".question")).to_contain_text(f"Bo: Accepted {asked}.", **NOTICED)
    ann.press("r", "1", "j")
    assert (project.revision, ann.text(".question .badge")) == (1, "Proposal")

    # Undo takes back her own decision, and then asks about his.
    ann.find("layoff")
    ann.press("d")
    project.define("Fire", "Something burns.", who="Bo")
    ann.press("u")
    assert project.history()[0].summary == "Undo: Deferred Layoff"
    ann.press("u")
    expect(ann.page.locator("dialog")).to_contain_text("Undo a decision by Bo?")
    ann.press("Enter")
    assert [decision.who for decision in project.history()] == ["Ann", "Bo", "Ann", "Bo"]

    # A retirement that would take what Bo has just placed is refused, and then shown anew.
    ann.find("storm")
    ann.press("x")
    ann.type("fire")
    before = ann.preview()
    ann.page.get_by_label("Note", exact=True).fill("house style")
    project.retype(project.leftovers[0].id, "Storm", who="Bo")
    ann.press("Enter")
    assert "Bo: Gave 1 mention" in ann.text(".problem")
    expect(ann.page.get_by_label("Note", exact=True)).to_have_value("house style")
    assert (rows(folder)["Storm"].standing, ann.preview() != before) == ("given", True)
    ann.press("Enter")
    assert (project.history()[0].kind, project.history()[0].note) == ("retire", "house style")

    # Both check the same sample, and differ on one mention.
    judged = []
    for tab in (ann, bo):
        tab.find("protest")
        tab.press("v")
        expect(tab.page.locator(".drawn")).to_contain_text("1 of 20")
        for _ in range(4):
            text = tab.text(".drawn .sentence")
            judged += [text] * (tab is ann)
            tab.press("y" if text in judged[: 2 if tab is ann else 1] else "n")
        tab.press("Enter")
    assert "3 of 4Cohen's kappa 0.50" in bo.text(".facts")
    bo.press("g", "q")
    bo.page.locator(".rail button").first.click()
    expect(bo.page.locator(".question .sentence")).to_have_text([judged[1]])
    assert "Ann said yes. Bo said no." in bo.text(".question")


def test_an_open_page_stops_showing_what_is_forgotten(tab, folder):
    project, page = ontograft.load(folder), tab.page

    def forget_what_is_in(selector):
        text = tab.text(selector).strip("…\xa0")
        project.forget([mention.id for mention in project.pile if text in mention.text])
        expect(page.locator("body")).not_to_contain_text(text, **NOTICED)

    tab.find("flood")
    tab.press("p", "Space", "ArrowDown", "Space", "t")
    forget_what_is_in("dialog .sentence")
    assert tab.text(".picked b") == "1 mention picked"
    tab.press("Escape", "v")
    expect(page.locator(".drawn")).to_contain_text("1 of 20")
    tab.press("y")
    forget_what_is_in(".drawn .sentence")
    tab.press("n", "Enter")
    assert project.evidence("Flood").precision.asked == 2
    tab.press("s")
    forget_what_is_in(".parts .sentence")


def test_a_split_form_keeps_its_focus_when_a_colleague_decides(open_tab, url, folder, cli):
    tab = two_tabs(open_tab, url)[0]
    tab.find("Flood")
    tab.press("s")
    tab.page.locator(".parts input").last.check()
    tab.preview()
    tab.page.evaluate("document.activeElement.classList.add('earlier')")
    cli("edit", folder, "define", "Fire", "Something burns.", "--who", "Cy")
    tab.page.locator(".parts .earlier").wait_for(state="detached")
    tab.press("Enter")
    assert ontograft.load(folder).history(1)[0].summary.startswith("Split")


def test_random_decisions_of_two_tabs_and_the_command_line_equal_their_previews(open_tab, url, folder, cli):
    tabs, project, rng = two_tabs(open_tab, url), ontograft.load(folder), random.Random(0)
    saved = refused = 0

    def in_use():
        return [row.name for row in project.overview().types[1:] if row.size > 3]

    def all_types():
        return types_of(project) | {f"labelled:{mention.id}": mention.type for mention in project.labelled}

    def fill_in_a_form(tab, subject):
        tab.reload()
        tab.find(subject)
        keys = rng.choice([["i"], ["i"], ["m"], ["s"], ["p", "Space", "t"]])
        tab.press(*keys)
        if keys == ["s"]:
            tab.page.locator(".parts input").last.check()
        else:
            tab.type(rng.choice([name for name in in_use() if name != subject]))
        return tab.preview()

    for _ in range(6):
        subjects = rng.sample(in_use(), 3)
        previews = [fill_in_a_form(tab, rng.choice(subjects)) for tab in tabs]
        command = rng.choice([["retype", rng.choice(project.pile).id], ["retire"], ["split"]])
        cli("edit", folder, *command, rng.choice(subjects), "--who", "Cy")
        for tab, preview in zip(tabs, previews, strict=True):
            before, revision = all_types(), project.revision
            tab.press("Enter")
            if project.revision == revision:
                assert tab.text(".problem").startswith("Not saved.")
                refused += 1
                continue
            after = all_types()
            moved = re.search(r"(\d+) mentions? moved", preview)
            assert sum(after.get(id) != type_ for id, type_ in before.items()) == (int(moved[1]) if moved else 0)
            assert preview.startswith(f"{project.history(1)[0].summary}.")
            saved += 1
    assert min(saved, refused) >= 2
    for tab in tabs:
        tab.reload()
        tab.press("g", "t")
        assert sum(map(int, tab.page.locator(".shares b").all_inner_texts())) == len(project.pile)
    assert project.overview().types[0].total + len(project.leftovers) == len(project.pile)
