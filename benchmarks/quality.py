"""Score the default method on many benchmark folders, with a measure for each fault that the usual scores hide.

    python -m benchmarks.quality FOLDER... [--seeds 0 1 2] [--set KEY=VALUE] [--setting closed|open]

Prints a row for each folder and their mean. `--set sort=simple` (or cluster, place, name) swaps in a plain baseline.
"""

import argparse
import json
import logging
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import fmean

import ontograft
from benchmarks import simple
from benchmarks.splits import read_lines
from ontograft.analysis import evaluation, metrics

SCORES = {
    "closed": ["bcubed", "accuracy", "taxo_f1", "taxo_f1_best_constant", "rouge_l", "name_shares_stem"],
    "open": ["h_score", "known_accuracy", "new_accuracy", "taxo_f1", "taxo_f1_best_constant"],
}
LARGEST = 3


def share(flags):
    flags = list(flags)
    return 100 * fmean(flags) if flags else None


def grow(folder, setting, seed, settings):
    closed = setting == "closed"
    labelled = folder / "labelled.jsonl"
    return ontograft.expand(
        folder / ("pool.jsonl" if closed else "mixed.jsonl"),
        ontology=folder / "ontology.tsv",
        labelled=labelled if labelled.stat().st_size else None,
        new_types=len(evaluation.read_gold(folder / "gold.json").new) if closed else None,
        all_new=closed,
        settings=settings,
        seed=seed,
    )


def measure(project, folder, setting):
    gold = json.loads((folder / "gold.json").read_text("utf-8"))
    test = [m for m in read_lines(folder / "test.jsonl") if setting == "open" or gold["types"][m["id"]] in gold["new"]]
    pairs = [(answer.type, gold["types"][answer.id]) for answer in project.assign(test)]
    scores = evaluation.score(project.ontology, pairs, gold["new"], setting == "closed")
    measures = {key: scores[key] for key in SCORES[setting]}
    measures |= placing(project, evaluation.Overlap.of(project.ontology, pairs, list(gold["new"])), gold)
    if setting == "open":
        measures["types_found"] = 100 * scores["new_types"] / scores["true_new_types"]
        measures["types_within_35"] = 100 * (abs(measures["types_found"] - 100) <= 35)
        measures |= sorting(project, test, pairs, gold) | content(project, gold)
    return measures


def placing(project, overlap, gold):
    """How vague the parents are, what confidence is worth, and how well hidden branches come back."""
    proposals = {proposal.id: proposal for proposal in project.proposals}
    paths = overlap.paths()
    matched = [(overlap.clusters[r], paths[r], overlap.types[c]) for r, c in metrics.greedy_matching(overlap.table)]
    matched.sort(key=lambda match: proposals[match[0]].confidence)
    quality = [fmean(metrics.path_overlap(path, gold["new"][type_])) for _, path, type_ in matched]
    half = len(quality) // 2
    parent_of = {type_: proposals[id].parent for id, _, type_ in matched if proposals[id].parent in proposals}
    predicted = {pair for pair in combinations(sorted(parent_of), 2) if parent_of[pair[0]] == parent_of[pair[1]]}
    true = {pair for types in gold.get("branches", {}).values() for pair in combinations(sorted(types), 2)}
    return {
        "too_high": share(set(path) < set(gold["new"][type_]) for _, path, type_ in matched),
        "confidence_gap": share(quality[half:]) - share(quality[:half]) if half else None,
        "branch_f1": 200 * len(predicted & true) / (len(predicted) + len(true)) if true else None,
        "under_new_parent": share(type_ in parent_of for _, _, type_ in matched),
    }


def sorting(project, test, pairs, gold):
    """New types that vanish into known ones, and new-type mentions that follow a word of the labels."""
    base = project.base
    labelled_words = {mention.trigger.lower() for mention in project.labelled}
    taken = {type_: [assigned in base for assigned, true in pairs if true == type_] for type_ in gold["new"]}
    misled = [
        assigned in base
        for mention, (assigned, true) in zip(test, pairs, strict=True)
        if true in gold["new"] and mention["text"][mention["start"] : mention["end"]].lower() in labelled_words
    ]
    return {
        "swallowed": share(fmean(taken_by_known) > 0.5 for taken_by_known in taken.values() if taken_by_known),
        "follows_word": share(misled),
    }


def content(project, gold):
    """How mixed the largest proposals are, and how often a name's own words point at another type than its bulk."""
    members = {}
    for mention, answer in zip(project.pile, project.assignments, strict=True):
        members.setdefault(answer.type, []).append((mention.trigger, gold["types"][mention.id]))
    mixed, misnamed = [], []
    for proposal in (proposal for proposal in project.proposals if not proposal.children):
        ((bulk, size),) = Counter(type_ for _, type_ in members[proposal.id]).most_common(1)
        mixed.append(1 - size / proposal.size)
        named = Counter(type_ for words, type_ in members[proposal.id] if metrics.shares_stem(proposal.name, words))
        misnamed.append(bool(named) and named[bulk] < named.total() / 4)
    return {"largest_mixed": share(mixed[:LARGEST]), "misnamed": share(misnamed)}


def changed(one, other):
    """The share of proposals that another seed renames, moves or loses."""

    def entries(project):
        base = project.base
        leaves = (proposal for proposal in project.proposals if not proposal.children)
        return {(leaf.name, *filter(base.__contains__, project.ontology.path(leaf.id))) for leaf in leaves}

    return share(entry not in entries(other) for entry in entries(one))


def mean(rows):
    values = {key: [row[key] for row in rows if row[key] is not None] for key in rows[0]}
    return {key: fmean(measured) if measured else None for key, measured in values.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--setting", choices=list(SCORES))
    given = parser.parse_args()
    simple.register()
    logging.disable()
    settings = dict(pair.split("=") for pair in given.set)
    for setting in [given.setting] if given.setting else SCORES:
        rows = {}
        for folder in given.folders:
            projects = [grow(folder, setting, seed, settings) for seed in given.seeds]
            rows[folder.name] = mean([measure(project, folder, setting) for project in projects])
            rows[folder.name]["seed_change"] = changed(*projects[:2]) if len(projects) > 1 else None
        rows["mean"] = mean(list(rows.values()))
        print(setting, *rows["mean"], sep="\t")
        for name, row in rows.items():
            print(name, *("-" if value is None else f"{value:.1f}" for value in row.values()), sep="\t", flush=True)


if __name__ == "__main__":
    main()
