"""Time `expand` on a pile of records and on one ten times as large, as whole processes with empty caches.

    python -m benchmarks.record_scale FOLDER [--size N] [--longest CHARACTERS]

Each record is one of FOLDER's in which the names, the numbers and one other word are drawn anew. No two are the same,
so every one is encoded. A quarter of them are coded.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.piles import kind, varied
from benchmarks.speed import measure
from benchmarks.splits import read_lines


def write_records(real, size, path):
    rng, words = random.Random(0), {"number": [], "lower": [], "name": []}
    for record in real:
        for word in re.findall(r"\w+", record["text"])[1:]:
            words[kind(word)].append(word)
    with path.open("w", encoding="utf-8") as stream:
        seen = set()
        for number, record in zip(range(size), cycle(real)):
            text = varied(record["text"], [], words, rng)[0]
            while hash(text) in seen:
                text = f"{text} {rng.choice(words['name'])}"
            seen.add(hash(text))
            stream.write(json.dumps({**record, "id": f"{path.stem}{number}", "text": text}) + "\n")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=2000, help="the number of records in the smaller run")
    parser.add_argument("--longest", type=int, default=sys.maxsize, help="use only records of at most this length")
    given, times = parser.parse_args(), []
    files = {name: read_lines(given.folder / name) for name in ("mixed.jsonl", "labelled.jsonl")}
    short = {name: [r for r in records if len(r["text"]) <= given.longest] for name, records in files.items()}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for size in (given.size, 10 * given.size):
            pile, labelled = (
                write_records(short[file], count, scratch / file)
                for file, count in (("mixed.jsonl", size - size // 4), ("labelled.jsonl", size // 4))
            )
            command = [sys.executable, "-m", "ontograft", "expand", pile, "--labelled", labelled, "--unit", "record"]
            command += ["--ontology", given.folder / "ontology.tsv", "--out", scratch / str(size)]
            seconds, megabytes = measure(command, scratch)
            times.append(seconds)
            print(f"{size:9,} records {seconds:7.1f} s {megabytes:7.0f} MB", flush=True)
    print(f"Ten times the records take {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
