"""Drives the system's own Firefox by keyboard, through WebDriver BiDi. Playwright drives only its patched build."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.web.driver import REST, Keyboard

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
# WebDriver's code points for the keys that are no character.
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "Space": " ",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


@contextmanager
def firefox(profile, downloads):
    """A tab in a new profile, which saves files to `downloads`."""
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    profile.mkdir()
    (profile / "user.js").write_text("".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items()))
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with (profile / "output").open("w+") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            server = json.loads(wait_for_file(profile / "WebDriverBiDiServer.json"))
            with connect(f"ws://{server['ws_host']}:{server['ws_port']}/session", proxy=None) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()


def wait_for_file(path):
    deadline = time.monotonic() + 90
    while not (path.exists() and path.stat().st_size):
        assert time.monotonic() < deadline, f"Firefox did not write {path.name}"
        time.sleep(0.1)
    return path.read_bytes()


class FirefoxTab(Keyboard):
    """`faults` has the page's script errors."""

    def __init__(self, socket):
        self.socket, self.ids, self.faults = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(90)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def call(self, function):
        answer = self.send(
            "script.callFunction", functionDeclaration=function, target={"context": self.context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.rest()

    def rest(self):
        self.call(REST)

    def press(self, *keys):
        for chord in keys:
            self._strike([[KEYS.get(key, key) for key in chord.split("+")]])
            self.rest()

    def type(self, text):
        self._strike(text)

    def text(self, selector):
        return self.call(f"""async () => {{
            const find = () => document.querySelector({json.dumps(selector)});
            while (!find()) await new Promise((next) => setTimeout(next, 10));
            return find().innerText;
        }}""")

    def count(self, selector):
        return self.call(f"() => document.querySelectorAll({json.dumps(selector)}).length")

    def _strike(self, chords):
        steps = [{"type": step, "value": key} for keys in chords for step in ("keyDown", "keyUp") for key in keys]
        self.send(
            "input.performActions", context=self.context, actions=[{"type": "key", "id": "keys", "actions": steps}]
        )
