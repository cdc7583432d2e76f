"""Make the saved projects of the format that is not released yet, and pin their answers.

    python -m tests.store.remake

A released format's project and answers are never made again: every later release must open that very folder.
"""

import json
import os
import shutil
from pathlib import Path

import ontograft
from ontograft.api import EXAMPLE

PILE, LABELLED = (
    [json.loads(line) for line in (EXAMPLE / name).read_text("utf-8").splitlines()]
    for name in ("pile.jsonl", "labelled.jsonl")
)


def answers(project):
    """The type and score of each of the example's sentences, as text that the project has not seen."""
    fields = ("text",) if project.run.recipe.unit == "record" else ("text", "start", "end")
    unseen = [{"id": f"q{n}"} | {key: m[key] for key in fields} for n, m in enumerate(PILE + LABELLED)]
    return [[answer.type, answer.score] for answer in project.assign(unseen)]


def of_triggers():
    project = ontograft.expand(PILE[::2], ontology=EXAMPLE / "ontology.tsv", labelled=LABELLED[::2])
    project.accept("Flood")
    project.split("Flood", "participant", ["river"])
    project.retype(PILE[2]["id"], "Fire")
    project.merge("Assault", "Theft")
    project.add([{"id": "gazette", "text": "The brook flooded the lane. Police arrested two men."}])
    return project


def of_records():
    rows = [{"id": f"r{n}", "text": m["text"], "type": m.get("type")} for n, m in enumerate((LABELLED + PILE)[::2])]
    project = ontograft.expand(rows, ontology=EXAMPLE / "ontology.tsv", unit="record")
    project.retype(rows[-1]["id"], "Fire")
    return project


FIXTURES = {"format-3": of_triggers, "format-3-records": of_records}

if __name__ == "__main__":
    os.environ["ONTOGRAFT_USER"] = "curator"
    for name, make in FIXTURES.items():
        folder, project = Path(__file__).with_name(name), make()
        shutil.rmtree(folder, ignore_errors=True)
        project.save(folder)
        folder.with_suffix(".json").write_text(json.dumps(answers(project), separators=(",", ":")) + "\n")
