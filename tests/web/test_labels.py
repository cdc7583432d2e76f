"""What the page calls an answer, a part or a decision is what it turns out to be."""

import re
from itertools import product

from playwright.sync_api import expect

import ontograft
from ontograft import EventType
from tests.marked import record
from tests.update.test_adding import HATCHINGS
from tests.update.test_master import CONFLICTS, changed
from tests.web.projects import rows


def test_each_answer_to_a_conflict_gives_the_side_that_it_names(open_tab, serve, saved, tmp_path):
    for case, (make_master, result, as_here, as_in_master) in CONFLICTS.items():
        ontograft.load(saved).save(tmp_path / case)
        project = ontograft.load(tmp_path / case)
        project.add(ontology=make_master(project))
        tab, results = open_tab(serve(tmp_path / case)), {}
        assert "None" not in tab.text(".question")
        for label in tab.page.locator(".conflict .answers button").all_inner_texts():
            tab.page.locator(".conflict .answers button").filter(has_text=label.split("\n")[0]).click()
            expect(tab.page.locator(".question.conflict")).to_have_count(0, timeout=20_000)
            tab.rest()
            results["master" in label] = result(project)
            tab.press("u")
        assert results == {False: as_here, True: as_in_master}, case
        tab.page.close()


def test_every_part_can_be_seen_told_apart_and_moves_what_it_shows(open_tab, serve, example, tmp_path):
    verbs = ["[go] home", "[going] home", "[went] on", "[go] off", "[went] off"]
    verbs += [f"[{word}]" for word in sorted({m["text"][m["start"] : m["end"]].lower() for m in example.pile})[::2]]
    pile = [record(f"The {subject} {verb} today.") for subject, verb in product(["bacteria", "crews"], verbs)]
    project = ontograft.expand(pile, new_types=1, all_new=True, out=tmp_path / "one")
    tab, (proposal,) = open_tab(serve(tmp_path / "one")), project.proposals
    parts = tab.page.locator(".parts label")

    def split_off(label):
        part = parts.filter(has=tab.page.get_by_text(label, exact=True))
        shown, revision = re.search(r"(\d+) mentions", part.inner_text())[1], project.revision
        part.get_by_role("checkbox").check()
        assert f" {shown} mentions moved" in tab.preview()
        tab.press("Enter")
        assert project.revision == revision + 1
        assert proposal.size - rows(tmp_path / "one")[proposal.name].size == int(shown)
        tab.press("u")
        return int(shown)

    def open_parts(way):
        tab.find(proposal.name)
        tab.press("s")
        tab.click(way, role="radio")
        expect(parts).to_have_count(len(project.parts(proposal.id, way.lower())), timeout=20_000)
        return parts.locator("b").all_inner_texts()

    labels = open_parts("Trigger")
    assert len(set(labels)) == len(labels) > 40
    assert split_off("go off, went off") == 4
    open_parts("Trigger")
    split_off(labels[-1])
    open_parts("Participant")
    assert split_off("bacterium") == len(verbs)


def test_the_log_names_the_word_that_an_answer_was_about(open_tab, serve, example, tmp_path):
    odd = [record(f"The {thing} [glimmered] at dusk.") for thing in ("lake", "roof", "road")]
    project = ontograft.expand(example.pile + odd, ontology=example.tree, labelled=example.labelled, out=tmp_path / "p")
    title = next(question.title for question in project.queue() if question.title.startswith("What is"))
    tab = open_tab(serve(tmp_path / "p"))
    tab.click(re.compile(f"^{re.escape(title)}"), within=".rail")
    tab.click(re.compile("^Leave them over"))
    tab.press("g", "h")
    assert f"Left {title.removeprefix('What is ').removesuffix('?')} without a type" in tab.text("main")
    assert "none" not in tab.text("main").lower()


def test_what_a_newer_tree_brings_about_is_new_until_the_review_ends(open_tab, url, folder):
    project = ontograft.load(folder)
    project.reviewed()
    added = project.add(HATCHINGS, ontology=changed(project.base, EventType("Mitosis", "Mitosis", "Event")))
    names = [project.ontology[id].name for id in added.proposals]
    tab = open_tab(url)
    tab.press("a", "g", "e")
    flagged = tab.page.get_by_role("row").filter(has=tab.page.locator(".badge", has_text="new"))
    assert sorted(flagged.get_by_role("link").all_inner_texts()) == sorted(names) != []
    tab.click("Mark as reviewed")
    expect(flagged).to_have_count(0)
