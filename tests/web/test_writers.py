"""Two tabs, or a tab and the command line, never overwrite each other."""

from playwright.sync_api import expect

import ontograft
from tests.web.projects import log, rows


def test_two_tabs(open_tab, url, folder):
    first, second = open_tab(url), open_tab(url)
    for tab, name in ((first, "Deluge"), (second, "Inundation")):
        tab.find("flood")
        tab.press("n")
        tab.type(name)
    first.press("Enter")
    second.press("Enter")
    assert "Not saved." in second.text("dialog[open]")
    assert second.page.locator("dialog[open] input").first.input_value() == "Inundation"
    second.press("Escape")
    assert second.text("h1") == "Deluge"
    assert "Inundation" not in rows(folder)

    second.press("a")
    expect(first.page.locator(".sheet header .badge")).to_have_text("accepted")
    assert [kind for kind, _ in log(folder)] == ["rename", "accept"]


def test_a_tab_and_the_command_line(tab, folder, cli):
    tab.find("flood")
    tab.press("e")
    tab.type("Water covers land.")
    assert cli("edit", folder, "accept", "Protest").code == 0
    tab.press("Enter")
    after = rows(folder)
    assert (after["Flood"].definition, after["Protest"].standing) == ("Water covers land.", "accepted")

    assert cli("edit", folder, "rename", "Flood", "Deluge").code == 0
    expect(tab.page.locator("h1")).to_have_text("Deluge")
    expect(tab.page.locator(".status")).to_contain_text("Renamed Flood to Deluge")


def test_a_tab_cannot_undo_what_it_has_not_seen(tab, folder, cli):
    tab.find("flood")
    tab.press("a")
    tab.page.route("**/api/revision*", lambda route: None)
    assert cli("edit", folder, "reject", "Protest").code == 0
    tab.press("u")
    assert tab.text(".status").startswith("Not saved.")
    assert [kind for kind, _ in log(folder)] == ["accept", "reject"]


def test_an_old_tab_cannot_edit_the_project_that_replaced_its_own(tab, folder):
    tab.find("flood")
    tab.press("n")
    tab.type("Deluge")
    ontograft.demo(out=folder, force=True)
    tab.press("Enter")
    assert "another project" in tab.text(".status")
    assert log(folder) == []
    tab.press("a")
    assert rows(folder)["Flood"].standing == "accepted"


def test_a_conflict_with_the_master_tree_is_asked_first(open_tab, serve, folder, example, tmp_path, cli):
    master = tmp_path / "master.tsv"
    master.write_text(example.tree.read_text("utf-8").replace("Violent weather strikes an area.", "Theirs."), "utf-8")
    assert cli("edit", folder, "define", "Storm", "Ours.").code == 0
    assert cli("add", folder, "--ontology", master).code == 0
    conflict = ontograft.load(folder).queue()[0]
    assert cli("export", folder, "--format", "html", "--out", tmp_path / "report.html").code == 0
    assert open_tab((tmp_path / "report.html").as_uri() + "#view=emerging").text(".conflicts h3") == conflict.title
    tab = open_tab(serve(folder))
    assert (tab.text(".question .badge"), tab.text("h1")) == ("Conflict", conflict.title)
    tab.press("g", "e")
    tab.click(conflict.answers[0].label, within=".conflicts")
    assert ontograft.load(folder).overview().conflicts == 0
