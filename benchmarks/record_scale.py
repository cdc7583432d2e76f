"""Time `expand` on a pile of records and on one ten times as large, as whole processes with empty caches.

    python -m benchmarks.record_scale FOLDER [--size N]

Each record is one of FOLDER's in which the names, the numbers and one other word are drawn anew.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.piles import kind, varied
from benchmarks.speed import measure
from benchmarks.splits import read_lines


def write_records(real, size, path):
    rng, words = random.Random(0), {"number": [], "lower": [], "name": []}
    for record in real:
        for word in re.findall(r"\w+", record["text"])[1:]:
            words[kind(word)].append(word)
    drawn = (real[number % len(real)] for number in range(size))
    lines = (
        {**record, "id": str(n), "text": varied(record["text"], [], words, rng)[0]} for n, record in enumerate(drawn)
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=2000, help="of the smaller pile; a third as many are labelled")
    given, times = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for size in (given.size, 10 * given.size):
            pile, labelled = (
                write_records(read_lines(given.folder / file), count, scratch / file)
                for file, count in (("mixed.jsonl", size), ("labelled.jsonl", size // 3))
            )
            command = [sys.executable, "-m", "ontograft", "expand", pile, "--labelled", labelled, "--unit", "record"]
            command += ["--ontology", given.folder / "ontology.tsv", "--out", scratch / str(size)]
            seconds, megabytes = measure(command, scratch)
            times.append(seconds)
            print(f"{size:9,} records {seconds:7.1f} s {megabytes:7.0f} MB", flush=True)
    print(f"Ten times the records take {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
