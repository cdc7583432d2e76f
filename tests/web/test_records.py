"""The page and the report on a project of records."""

import re

import ontograft
from tests.web.test_page import VIEWS


def test_an_analyst_reviews_a_sheet(open_tab, serve, tmp_path):
    project = ontograft.demo(tmp_path / "scheme", unit="record")
    tab = open_tab(serve(tmp_path / "scheme"))
    while tab.text(".question .badge") == "Proposal":
        tab.press("a")
    while tab.text(".question .badge") != "Doubtful record":
        tab.press("j")
    tab.press("1")
    assert project.history()[0].summary.startswith("Gave 1 record the type")

    tab.find("flat tyre")
    highlights = project.evidence("Flat tyre").typical[0].highlights
    # Highlights that overlap are drawn as marks side by side.
    runs = "(one) => [...one.childNodes].map((node) => (node.tagName === 'MARK' ? node.textContent : '\\n')).join('')"
    marked = tab.page.locator(".sentence").first.evaluate(runs)
    assert all(phrase in marked for phrase in highlights)
    assert set(marked.split()) == set(" ".join(highlights).split())
    texts = []
    for key in "sivx?o":
        tab.press(key)
        texts.append(tab.text("dialog"))
        tab.press("Escape")
    tab.press("s", "ArrowRight")
    tab.page.get_by_label("Other words").fill("nail")
    tab.page.get_by_role("checkbox", name=re.compile("^nail")).check()
    assert tab.preview().startswith("Split Flat tyre involving nail from Flat tyre.")
    tab.press("Enter")

    for view in VIEWS:
        tab.press("Escape", "g", view[0].lower())
        texts.append(tab.text("body"))
    project.export("html", tmp_path / "report.html")
    report = open_tab((tmp_path / "report.html").as_uri())
    assert "What hides in Other?51 records" in report.text("main")
    assert sum(map(int, report.page.locator(".reopened .meter").all_inner_texts())) == 51
    assert re.findall("mention|trigger|undefined|cannot be shown", " ".join(texts), re.IGNORECASE) == []
