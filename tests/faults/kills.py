"""Kill commands while they write, and check that the old project or the new one is there, whole.

    python -m tests.faults.kills [COUNT]

A kill comes a random few milliseconds after one of the changes that the command makes to the folder. Needs Linux or
macOS.
"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import ontograft
from ontograft.api import EXAMPLE
from tests.states import state

PILE = [json.loads(line) for line in (EXAMPLE / "pile.jsonl").read_text("utf-8").splitlines()]


def listing(folder):
    """Changes whenever a file is made, written to or removed."""
    files = []
    for place in (folder, folder / "arrays"):
        with suppress(FileNotFoundError), os.scandir(place) as entries:
            files += [
                (entry.name, entry.stat().st_mtime_ns, entry.stat().st_size) for entry in entries if entry.is_file()
            ]
    return sorted(entry for entry in files if entry[0] != ".lock")


def watched(command, folder, kill_at=None, delay=0.0):
    """Run a command, and return how many changes it was seen to make, and whether it was killed."""
    process = subprocess.Popen(
        [sys.executable, "-m", "ontograft", *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    changes, last = 0, listing(folder)
    while process.poll() is None:
        if (current := listing(folder)) != last:
            changes, last = changes + 1, current
            if changes == kill_at:
                time.sleep(delay)
                process.kill()
    assert process.returncode in (0, -9)
    return changes, process.returncode == -9


def whole_state(folder):
    project = ontograft.load(folder)
    answers = project.assign(PILE[:5])
    with closing(sqlite3.connect(folder / "project.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return state(project), answers, [one.summary for one in project.history()]


def commands(scratch, folder):
    more = scratch / "more.jsonl"
    more.write_text("".join(json.dumps(mention) + "\n" for mention in PILE[120:]))
    given = ["--ontology", EXAMPLE / "ontology.tsv", "--labelled", EXAMPLE / "labelled.jsonl"]
    return {
        "expand": ["expand", EXAMPLE / "pile.jsonl", *given, "--out", folder, "--force"],
        "add": ["add", folder, more],
        "edit": ["edit", folder, "retype", "p001", "p002", "Storm"],
    }


def run(scratch, kills, seed=0):
    """For each command, how many kills left the old project and how many the new."""
    rng, start, folder = random.Random(seed), scratch / "start", scratch / "project"
    ontograft.expand(PILE[:120], ontology=EXAMPLE / "ontology.tsv", labelled=EXAMPLE / "labelled.jsonl", out=start)
    old, outcomes = whole_state(start), Counter()

    def reset():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(start, folder)

    for share, (name, command) in enumerate(commands(scratch, folder).items()):
        reset()
        changes, _ = watched(command, folder)
        new = whole_state(folder)
        assert new != old
        while outcomes[name, "old"] + outcomes[name, "new"] < len(range(share, kills, 3)):
            reset()
            if watched(command, folder, rng.randint(1, changes), rng.choice([0, 0, rng.random() / 500]))[1]:
                outcomes[name, "a journal was left"] += (folder / "project.sqlite-journal").exists()
                state = whole_state(folder)
                assert state in (old, new)
                outcomes[name, "old" if state == old else "new"] += 1
                # The next change works, and clears away what the killed one left.
                ontograft.load(folder).define("Fire", "It burns.")
                assert not list(folder.rglob("*.part")) + list(folder.glob("*-journal"))
    return outcomes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for (command, outcome), count in sorted(run(Path(name), int(sys.argv[1]) if sys.argv[1:] else 100).items()):
            print(f"{command}: {outcome} {count}")
