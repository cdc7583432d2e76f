"""Time the review page in Chromium on a small and a large project, of mentions or of records, and print the ratios.

    python -m benchmarks.review SMALL LARGE [--rounds N]

`benchmarks.review_projects` makes such projects.
Each round starts `ontograft review` on a fresh copy of a project. A decision is timed in the page, from the key that
sends it until the next question is drawn. Each figure is the median of the rounds.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import ontograft
from tests.web.driver import AT_REST, Tab, chromium

# Started before a key is pressed, it resolves in the first frame that shows the key's result.
STOPWATCH = f"""(shown) => {{
    window.elapsed = new Promise((done) => addEventListener("keydown", async (event) => {{
        do await new Promise((next) => setTimeout(next, 1));
        while (!({AT_REST})() || !document.querySelector(shown));
        requestAnimationFrame(() => done(performance.now() - event.timeStamp));
    }}, {{ once: true }}));
}}"""
SEARCH = f"""(words) => new Promise(async (done) => {{
    const start = performance.now();
    location.hash = new URLSearchParams({{ view: "search", words }});
    await new Promise((next) => addEventListener("hashchange", next, {{ once: true }}));
    do await new Promise((next) => setTimeout(next, 1)); while (!({AT_REST})());
    requestAnimationFrame(() => done(performance.now() - start));
}})"""


def timed(tab: Tab, key: str, shown: str = "body") -> float:
    tab.page.evaluate(STOPWATCH, shown)
    tab.page.keyboard.press(key)
    return tab.page.evaluate("window.elapsed")


def revision(tab: Tab) -> str:
    """The server answers one request at a time, so this also waits for those before it."""
    return tab.page.evaluate("fetch('api/revision').then((answer) => answer.text())")


def decide(tab: Tab, key: str) -> float:
    before = revision(tab)
    milliseconds = timed(tab, key)
    if revision(tab) == before:
        sys.exit(f"No decision was saved: {tab.page.locator('.problem, .status').all_inner_texts()}")
    return milliseconds


def review(tab: Tab) -> dict[str, float]:
    """The milliseconds of each kind of decision, each made on the next proposal of the queue."""

    def read_form() -> None:
        """Previews and parts are fetched while the curator reads the form."""
        tab.page.wait_for_timeout(500)
        revision(tab)
        tab.rest()

    def prepare(*keys: str, text: str = "") -> None:
        while tab.text(".question .badge") != "Proposal":
            tab.press("j")
        tab.press(*keys)
        if text:
            tab.type(text)
        if keys == ("s",):
            tab.page.locator(".parts input").last.check()
        read_form()

    steps = {
        "accept": ([], "", "a"),
        "reject": ([], "", "r"),
        "rename": (["n"], "Renamed in the benchmark", "Enter"),
        "move": (["m", "ArrowDown"], "", "Enter"),
        "merge": (["i", "ArrowDown"], "", "Enter"),
        "undo": ([], "", "u"),
        "retype": (["p", "Space", "t", "ArrowDown"], "", "Enter"),
        "split": (["s"], "", "Enter"),
    }
    times = {}
    for kind, (keys, text, key) in steps.items():
        prepare(*keys, text=text)
        times[kind] = decide(tab, key)
    prepare("s")
    tab.page.locator(".ways input").last.focus()
    times["parts by word"] = timed(tab, "Space", "form:has(.ways :last-child > :checked) .parts input")
    tab.page.locator(".parts input").last.check()
    read_form()
    times["split by word"] = decide(tab, "Enter")
    for view in ("types", "emerging", "audit", "leftovers", "map", "search"):
        tab.press("Escape", "g")
        times[f"open {view}"] = timed(tab, view[0])
    for kind, words in {"a word": "water", "two words": "heavy rain", "a common word": "the"}.items():
        times[f"search {kind}"] = tab.page.evaluate(SEARCH, words)
        if not tab.count("mark.hit"):
            sys.exit(f"The search for {words!r} shows nothing.")
    return times


def measure(browser, folder: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch, browser.new_context() as context:
        copy = shutil.copytree(folder, Path(scratch, "project"))
        # Or the first decision would wait for the whole copy to reach the disk.
        os.sync()
        command = [sys.executable, "-m", "ontograft", "review", copy, "--no-browser"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                times = {"start the server": 1000 * (time.perf_counter() - start)}
                tab = Tab(context, url)
                times["open the page"] = tab.page.evaluate("performance.now()")
                return times | review(tab)
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    folders = (given.small, given.large)
    sizes = [ontograft.load(folder).overview().mentions for folder in folders]
    with chromium() as browser:
        rounds = [[measure(browser, folder) for folder in folders] for _ in range(given.rounds)]
    print(f"{'Pile':22}{sizes[0]:>12,}{sizes[1]:>12,}   Ratio")
    for step in rounds[0][0]:
        small, large = (median(pair[side][step] for pair in rounds) for side in (0, 1))
        print(f"{step:22}{small:9.0f} ms{large:9.0f} ms{large / small:8.2f}")


if __name__ == "__main__":
    main()
