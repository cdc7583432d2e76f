"""Measure trigger detection, and `expand` from raw text with no tree and no labels.

    python -m benchmarks.raw_text DATA [spans] [adapted] [unaided]

DATA holds the benchmark folders `maven` (with `triggers.jsonl`), `geneva` and `cancer-genetics`.
"""

import json
import logging
import re
import sys
import tempfile
from pathlib import Path

import ontograft
from benchmarks.speed import measure
from benchmarks.splits import read_lines


def detected(texts, **options):
    """(text, start, end) of each trigger found."""
    mentions = ontograft.detect([{"id": str(number), "text": text} for number, text in enumerate(texts)], **options)
    return {(texts[int(m.document)], m.offset + m.start, m.offset + m.end) for m in mentions}


def spans(data):
    records = read_lines(data / "maven" / "triggers.jsonl")
    true = {(r["text"], *span) for r in records if r["split"] == "test" for span in r["triggers"]}
    spans = detected(sorted({text for text, _, _ in true}))
    trained = {r["text"][start:end].lower() for r in records if r["split"] == "train" for start, end in r["triggers"]}
    unseen = {(text, start, end) for text, start, end in true if text[start:end].lower() not in trained}
    right = len(spans & true)
    print(f"maven: precision {right / len(spans):.1%}, recall {right / len(true):.1%},", end=" ")
    print(f"F1 {2 * right / (len(spans) + len(true)):.1%}; recall {len(spans & unseen) / len(unseen):.1%} on words")
    print("that were never a trigger in training")


def adapted(data):
    for folder in (data / "geneva", data / "cancer-genetics"):
        new = json.loads((folder / "gold.json").read_text("utf-8"))
        mentions = read_lines(folder / "test.jsonl")
        true = {(m["text"], m["start"], m["end"]) for m in mentions if new["types"][m["id"]] in new["new"]}
        texts = sorted({m["text"] for m in mentions})
        words = sum(len(re.findall(r"\S*\w\S*", text)) for text in texts)
        for labelled in (None, folder / "labelled.jsonl"):
            spans = detected(texts, labelled=labelled)
            covered = {(text, at) for text, start, end in spans for at in range(start, end)}
            touched = sum(any((text, at) in covered for at in range(start, end)) for text, start, end in true)
            marked = sum(len(text[start:end].split()) for text, start, end in spans)
            print(f"{folder.name}, {'adapted' if labelled else 'as shipped'}: of the new types' triggers", end=" ")
            print(f"{len(spans & true) / len(true):.1%} exactly, {touched / len(true):.1%} in part;", end=" ")
            print(f"one word in {words / marked:.1f} marked")


def unaided(data):
    folder = data / "geneva"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        texts = dict.fromkeys(mention["text"] for mention in read_lines(folder / "mixed.jsonl"))
        (scratch / "raw.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), "utf-8")
        seconds = {}
        for kind, pile in {"given": folder / "mixed.jsonl", "detected": scratch / "raw.jsonl"}.items():
            seconds[kind], _ = measure(
                [sys.executable, "-m", "ontograft", "expand", pile, "--out", scratch / kind], scratch
            )
            scores = ontograft.load(scratch / kind).evaluate(read_scored(folder))
            print(f"geneva, triggers {kind}: BCubed {scores['bcubed']:.1f} with {scores['new_types']} types,", end=" ")
            print(f"{scores['untyped']} of {scores['mentions']} untyped, in {seconds[kind]:.1f} s")
    print(f"detecting takes {seconds['detected'] / seconds['given']:.2f} times as long")


def read_scored(folder):
    types = json.loads((folder / "gold.json").read_text("utf-8"))["types"]
    return [mention | {"type": types[mention["id"]]} for mention in read_lines(folder / "test.jsonl")]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    logging.disable()
    for part in (spans, adapted, unaided):
        if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            part(Path(sys.argv[1]))
