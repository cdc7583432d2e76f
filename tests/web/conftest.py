import os
import shutil
from contextlib import ExitStack

import pytest

from tests.web.driver import CHROMIUM, Tab, chromium, serving


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "news")


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(serving(folder))


@pytest.fixture
def url(serve, folder):
    return serve(folder)


# Not for the whole session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH, and CHROMIUM is not set")
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_tab(browser, serve):
    """Opens tabs, which are closed before any server stops and must have had no fault."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(20_000)
    tabs = []

    def open_tab(url):
        tabs.append(Tab(context, url))
        return tabs[-1]

    yield open_tab
    context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(open_tab, url):
    return open_tab(url)
