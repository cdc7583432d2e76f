"""Drives the review page in Chromium, for the tests, the benchmark and the manual's pictures."""

import os
import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from ontograft.web import ReviewServer

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
# A refusal, or a server that a test has stopped.
EXPECTED_FAILURES = tuple(
    f"Failed to load resource: {why}" for why in ("the server responded with a status of 40", "net::ERR_CONNECTION")
)
AT_REST = """() => document.querySelector("body:not(.deciding) main:not([aria-busy]) .view")
    && !document.querySelector("form[aria-busy]")"""
# Playwright's `wait_for_function` would need `eval`, which the page forbids.
REST = f"async () => {{ do await new Promise((next) => setTimeout(next, 4)); while (!({AT_REST})()); }}"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@contextmanager
def serving(folder):
    server = ReviewServer(folder)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()


class Keyboard:
    """What a tab of any browser can do with its `press` and `type`."""

    def find(self, name):
        """Turn to a type."""
        self.press("Shift+B")
        self.type(name)
        self.press("Enter")


class Tab(Keyboard):
    """A page, whose every step waits until the result is on view. `faults` has its script errors and blocked loads."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.faults, self.requests = [], []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        self.page.on("console", self._on_console)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.rest()

    def _on_console(self, message):
        if message.type == "error" and not message.text.startswith(EXPECTED_FAILURES):
            self.faults.append(message.text)

    def rest(self):
        self.page.evaluate(REST)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.rest()

    def type(self, text):
        self.page.keyboard.insert_text(text)

    def click(self, name, role="button", within="body"):
        self.page.locator(within).get_by_role(role, name=name, exact=isinstance(name, str)).first.click()
        self.rest()

    def line(self, name):
        return self.page.get_by_role("treeitem").filter(has=self.page.get_by_text(name, exact=True))

    def choose(self, name):
        """Turn to a type by mouse."""
        self.line(name).click()
        self.rest()

    def reload(self):
        self.page.reload()
        self.rest()

    def sign_in(self, name):
        self.page.locator(".reviewer").click()
        self.type(name)
        self.press("Enter")

    def preview(self):
        """Waits for the open form's dry run, and gives its words."""
        self.page.locator(".preview:not(:empty)").wait_for()
        return self.text(".preview").removeprefix("If you save: ")

    def count(self, selector):
        return self.page.locator(selector).count()

    def text(self, selector):
        return self.page.locator(selector).first.inner_text()
