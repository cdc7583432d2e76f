"""Score the method for records where the labels are few or unfair, under "Other", and at a named precision.

    python -m benchmarks.records FOLDER... [--seeds 0 1 2] [--cases open other ...] [--set KEY=VALUE]

Prints a line for each folder and case, as the mean of the seeds. `coded` is the share of the test set that is coded
at a precision of 90%, and `right` the share of those that have the right type, or the proposal matched to it.
"""

import argparse
import json
import logging
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, harmonic_mean

import numpy as np
from scipy.optimize import linear_sum_assignment

import ontograft
from benchmarks.splits import read_lines
from ontograft.project.typed_rows import lowest_score

CASES = ("open", "complete", "five", "unfair", "other")
PRECISION = 0.9


def inputs(folder, gold, case, rng):
    """The labelled records, the pile and the test set of a case."""
    labelled, pile, test = (list(read_lines(folder / f"{name}.jsonl")) for name in ("labelled", "mixed", "test"))
    if case == "complete":
        pile, test = ([r for r in records if gold["types"][r["id"]] not in gold["new"]] for records in (pile, test))
    if case == "five":
        seen = Counter()
        labelled = [r for r in labelled if seen.update([r["type"]]) or seen[r["type"]] <= 5]
    if case == "unfair":
        # Each type keeps from a quarter to all of its labels.
        shares = defaultdict(lambda: 4 ** -rng.random())
        labelled = [r for r in labelled if rng.random() < shares[r["type"]]]
    return labelled, pile, test


def coding(project, gold, test):
    answers = project.assign(test)
    pairs = [(answer.type, gold["types"][answer.id]) for answer in answers]
    proposals, hidden, counts = [proposal.id for proposal in project.proposals], list(gold["new"]), Counter(pairs)
    table = np.array([counts[id, type_] for id in proposals for type_ in hidden]).reshape(len(proposals), len(hidden))
    matched = {proposals[row]: hidden[column] for row, column in zip(*linear_sum_assignment(-table), strict=True)}
    right = np.array([matched.get(given, given) == type_ for given, type_ in pairs])
    is_new, scores = np.array([type_ in hidden for _, type_ in pairs]), np.array([a.score for a in answers])
    coded = scores >= lowest_score(scores[scores > 0], PRECISION)
    result = {"proposals": len(proposals), "known_accuracy": 100 * right[~is_new].mean(), "coded": 100 * coded.mean()}
    if is_new.any():
        result["h_score"] = 100 * harmonic_mean([float(right[~is_new].mean()), float(right[is_new].mean())])
    return result | ({"right": 100 * right[coded].mean()} if coded.any() else {})


def under_other(folder, gold, **options):
    """One sheet without a tree, in which the hidden types' rows say "Other". Gives each hidden type's best F1."""
    hidden = list(read_lines(folder / "pool.jsonl"))
    sheet = [*read_lines(folder / "labelled.jsonl"), *(record | {"type": "Other"} for record in hidden)]
    project = ontograft.expand(sheet, **options)
    pairs = Counter((answer.type, gold["types"][answer.id]) for answer in project.assign(hidden))
    sizes, type_sizes = (Counter(pair[side] for pair in pairs.elements()) for side in (0, 1))
    best = {
        type_: max((200 * pairs[p.id, type_] / (sizes[p.id] + size) for p in project.proposals), default=0)
        for type_, size in sorted(type_sizes.items())
    }
    return {"proposals": len(project.proposals), "mean_best_f1": fmean(best.values()), **best}


def measure(folder, case, seed, settings):
    gold = json.loads((folder / "gold.json").read_text("utf-8"))
    options = {"unit": "record", "seed": seed, "settings": settings}
    if case == "other":
        return under_other(folder, gold, **options)
    labelled, pile, test = inputs(folder, gold, case, np.random.default_rng(seed))
    return coding(ontograft.expand(pile, ontology=folder / "ontology.tsv", labelled=labelled, **options), gold, test)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    settings = dict(pair.split("=", 1) for pair in arguments.set)
    for case in arguments.cases:
        for folder in arguments.folders:
            runs = [measure(folder, case, seed, settings) for seed in arguments.seeds]
            means = {key: round(fmean(run[key] for run in runs if key in run), 1) for run in runs for key in run}
            print(case, folder.name, json.dumps(means, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
