"""Feed a benchmark's mixed pile in ten batches, and compare the result with one run on all of it.

    python -m benchmarks.batches FOLDER [--seeds 0 1 2]

In the second part, ten of the new types occur in the last three batches only. Gold labels order that pile and score
the results. The product never sees them.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

import ontograft
from benchmarks.splits import read_lines

BATCHES, LATE_BATCHES, LATE_TYPES = 10, 3, 10


def grown(folder, batches, seed):
    project = ontograft.expand(
        batches[0], ontology=folder / "ontology.tsv", labelled=folder / "labelled.jsonl", seed=seed
    )
    for batch in batches[1:]:
        project.add(batch)
    return project


def cut(mentions, count):
    return [mentions[len(mentions) * n // count : len(mentions) * (n + 1) // count] for n in range(count)]


def late_batches(pile, gold, late, rng):
    """Equal batches, of which only the last few have the late types."""
    others = [mention for mention in pile if gold[mention["id"]] not in late]
    rng.shuffle(others)
    early = len(pile) * (BATCHES - LATE_BATCHES) // BATCHES
    rest = others[early:] + [mention for mention in pile if gold[mention["id"]] in late]
    rng.shuffle(rest)
    return cut(others[:early], BATCHES - LATE_BATCHES) + cut(rest, LATE_BATCHES)


def found(project, test, gold, types):
    """The mean, over the types, of the F1 of the best proposal for each."""
    pairs = [(answer.type, gold[answer.id]) for answer in project.assign(test)]
    ontology, both = project.ontology, Counter(pairs)
    given, true = Counter(id for id, _ in pairs), Counter(type_ for _, type_ in pairs)
    new = [id for id in given if id and ontology[id].new]
    return 100 * fmean(max(2 * both[id, type_] / (given[id] + true[type_]) for id in new) for type_ in types)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    given = parser.parse_args()
    folder = given.folder
    key = json.loads((folder / "gold.json").read_text("utf-8"))
    pile, test, gold = read_lines(folder / "mixed.jsonl"), read_lines(folder / "test.jsonl"), key["types"]
    rows = []
    for seed in given.seeds:
        rng = random.Random(seed)
        late = set(rng.sample(sorted(key["new"]), LATE_TYPES))
        projects = {
            "one run": grown(folder, [pile], seed),
            "ten batches": grown(folder, cut(pile, BATCHES), seed),
            "late types": grown(folder, late_batches(pile, gold, late, rng), seed),
        }
        rows.append({})
        for name, project in projects.items():
            scores = project.evaluate(test, folder / "gold.json")
            rows[-1][name] = scores["h_score"], scores["new_types"], found(project, test, gold, late)
            print(
                f"seed {seed}, {name}: h_score {{:.1f}}, {{}} types, F1 of the ten {{:.1f}}".format(*rows[-1][name]),
                flush=True,
            )
    for name in rows[0]:
        means = [fmean(column) for column in zip(*(row[name] for row in rows), strict=True)]
        print(f"mean, {name}: h_score {{:.1f}}, {{:.0f}} types, F1 of the ten {{:.1f}}".format(*means))


if __name__ == "__main__":
    main()
