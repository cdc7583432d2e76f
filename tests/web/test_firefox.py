"""One whole review in Firefox."""

import os

import pytest

from tests.web.firefox import FIREFOX, firefox, wait_for_file
from tests.web.projects import rows
from tests.web.test_page import VIEWS, check_the_review, review_by_keyboard


def test_a_review_and_its_report_in_firefox(url, folder, tmp_path):
    if FIREFOX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on the PATH, and FIREFOX is not set")
    before = rows(folder)
    with firefox(tmp_path / "profile", tmp_path) as tab:
        tab.open(url)
        review_by_keyboard(tab)
        tab.press("Enter")
        check_the_review(folder, before, wait_for_file(tmp_path / "news.json"))
        for view in VIEWS:
            tab.press("Escape", "g", view[0].lower())
            assert tab.text("nav.views [aria-current]").startswith(view)
            assert "This cannot be shown" not in tab.text("main")
        tab.press("o", "Enter")
        wait_for_file(tmp_path / "news.html")
        tab.open((tmp_path / "news.html").as_uri())
        assert "Job cuts" in tab.text("main table")
        assert tab.faults == []
