"""Time the commands on large piles, as whole processes, and print the ratios.

    python -m benchmarks.scale FOLDER OUT [--sizes 100000 1000000] [--expand-only]

FOLDER is a benchmark folder, from which `benchmarks.piles` makes the piles. OUT keeps them, and the projects.
Each size starts with an empty cache. Needs Linux or macOS.
A process starts with the peak memory of this script, so the small figures for memory are upper bounds.
"""

import argparse
import shutil
import sys
from collections import Counter
from pathlib import Path
from statistics import median

import ontograft
from benchmarks import piles
from benchmarks.speed import measure

BATCH, ROUNDS = 1000, 3


def pile_file(folder, out, size, seed=0):
    if not (path := out / f"pile-{size}-{seed}.jsonl").exists():
        piles.write(folder, size, path, seed)
    return path


def rare_types(project):
    """For each rare type, the F1 of the best proposal for it."""
    ontology, answers = project.ontology, project.assignments
    sizes = Counter(answer.type for answer in answers)
    both = Counter((answer.id.partition("/")[0], answer.type) for answer in answers if "/" in answer.id)
    best = dict.fromkeys(sorted({type_ for type_, _ in both}), 0)
    for (type_, id), count in both.items():
        if id and ontology[id].new:
            best[type_] = max(best[type_], round(200 * count / (sizes[id] + piles.RARE_MENTIONS)))
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--expand-only", action="store_true", help="time no other command")
    given = parser.parse_args()
    folder, out = given.folder, given.out
    out.mkdir(parents=True, exist_ok=True)
    known = ["--ontology", folder / "ontology.tsv", "--labelled", folder / "labelled.jsonl", "--force"]
    batch, firsts = pile_file(folder, out, BATCH, 1), []

    def timed(*arguments, cache=None):
        return measure([sys.executable, "-m", "ontograft", *arguments], out, cache)

    def row(label, seconds, megabytes):
        print(f"  {label:28} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)
        return seconds

    for size in given.sizes:
        print(f"{size:,} mentions")
        pile, project, copy, cache = pile_file(folder, out, size), out / f"project-{size}", out / "copy", out / "cache"
        shutil.rmtree(cache, ignore_errors=True)
        firsts.append(row("expand", *timed("expand", pile, *known, "--out", project, cache=cache)))
        if given.expand_only:
            continue
        again = row("expand, another seed", *timed("expand", pile, *known, "--out", copy, "--seed", 1, cache=cache))
        runs = {"assign": [], "add": []}
        for _ in range(ROUNDS):
            shutil.rmtree(copy)
            shutil.copytree(project, copy)
            for command, measures in runs.items():
                measures.append(timed(command, copy, batch))
        assign, add = (
            row(f"{name} {BATCH:,}", *map(median, zip(*timings, strict=True))) for name, timings in runs.items()
        )
        first, second = (proposal.id for proposal in ontograft.load(copy).proposals[:2])
        for label, arguments in {
            "show": ["show", copy],
            "show --queue": ["show", copy, "--queue"],
            "edit accept": ["edit", copy, "accept", first],
            "edit split": ["edit", copy, "split", second],
            "export owl": ["export", copy, "--format", "owl"],
            "export jsonl": ["export", copy, "--format", "jsonl", "--out", out / "typed.jsonl"],
            "export html": ["export", copy, "--format", "html"],
            "forget": ["forget", copy, "s0d1"],
        }.items():
            row(label, *timed(*arguments))
        print(f"  The rerun takes {again / firsts[-1]:.2f} of the first, and add {add / assign:.2f} times assign.")
        print(f"  F1 of the rare types: {rare_types(ontograft.load(project))}", flush=True)
    print(f"The largest pile takes {firsts[-1] / firsts[0]:.1f} times as long as the smallest.")


if __name__ == "__main__":
    main()
