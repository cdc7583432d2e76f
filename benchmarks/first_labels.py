"""Start from a tree without labels, and let a simulated curator answer the first items of the queue with one key each.

    python -m benchmarks.first_labels FOLDER... [--items 30] [--errors 0.1] [--seeds 0 1 2]

The curator knows the true types of the few mentions that a question shows. It takes the offered answer that gives
their commonest type, or else the one that says none does. With the chance --errors it presses another key instead.
The score is on the test mentions, which it never sees.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

import ontograft


def right_answer(project, question, gold):
    truth = Counter(gold[id] for id in question.mentions).most_common(1)[0][0]
    by_type = {getattr(answer.action, "id", None): answer for answer in question.answers}
    return by_type.get(truth) or next((a for id, a in by_type.items() if id not in project.base), question.answers[0])


def answered(folder, seed, items, errors):
    """The h_score before and after."""
    project = ontograft.expand(folder / "mixed.jsonl", ontology=folder / "defined.tsv", seed=seed)
    gold, rng = json.loads((folder / "gold.json").read_text("utf-8"))["types"], random.Random(seed)
    before = project.evaluate(folder / "test.jsonl", folder / "gold.json")["h_score"]
    for _ in range(items):
        (question,) = project.queue(1)
        if question.kind != "word":
            break
        answer = right_answer(project, question, gold)
        if rng.random() < errors:
            answer = rng.choice([other for other in question.answers if other is not answer])
        project.edit(answer.action)
    return before, project.evaluate(folder / "test.jsonl", folder / "gold.json")["h_score"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--items", type=int, default=30)
    parser.add_argument("--errors", type=float, default=0.1)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    given = parser.parse_args()
    for folder in given.folders:
        runs = [answered(folder, seed, given.items, given.errors) for seed in given.seeds]
        before, after = map(fmean, zip(*runs, strict=True))
        print(f"{folder.name}: h_score {before:.1f} to {after:.1f}", flush=True)


if __name__ == "__main__":
    main()
