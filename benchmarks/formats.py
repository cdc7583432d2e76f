"""How reading and writing scale, and how quickly a file past a limit is refused.

    python benchmarks/formats.py [trees] [mentions] [limits]

Every figure is a whole `ontograft convert` process: its CPU time and peak memory. Exits with 1 if a bound is broken.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

TREE_SIZES = (5_000, 50_000)
MENTION_SIZES = (100_000, 1_000_000)
TREE_FORMATS = ("json", "tsv", "xlsx", "owl", "ttl", "skos", "obo", "obographs", "brat", "robot", "kgcl")
MENTION_FORMATS = ("jsonl", "parquet", "textee", "label-studio")
MOST_TIME_GROWTH = 15  # for ten times the input
MOST_MEMORY_GROWTH = 1.25
REFUSAL_SECONDS, REFUSAL_MEGABYTES = 5, 500


def convert(source: Path, format: str, out: Path, code: int = 0) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    arguments = ["convert", source, "--to", format, "--out", out]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, "-c", "from ontograft.cli import main; main()", *arguments], stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read().decode()
    if process.returncode != code or (code and "limit" not in said):
        sys.exit(f"{source.name} to {format} ended with {process.returncode}: {said[-500:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def write(path: Path, pieces: Iterator[str] | list[str]) -> Path:
    with gzip.open(path, "wt") if path.suffix == ".gz" else path.open("w") as stream:
        stream.writelines(pieces)
    return path


def tree_rows(size: int) -> Iterator[str]:
    rng = random.Random(0)
    yield "id\tname\tparent\tdefinition\n"
    for n in range(size):
        parent = f"E:{rng.randrange(n):07}" if n else ""
        yield f"E:{n:07}\tKind {n}\t{parent}\tAn event of kind {n}, in which something changes.\n"


def trees(folder: Path) -> Iterator[bool]:
    print("Trees: TSV to the format, then the format to JSON. Seconds at", *TREE_SIZES, "types, and peak MB.")
    sources = [write(folder / f"tree{size}.tsv", tree_rows(size)) for size in TREE_SIZES]
    for format in TREE_FORMATS:
        files = [folder / f"{size}.{format}" for size in TREE_SIZES]
        steps = {"write": [convert(source, format, file) for source, file in zip(sources, files, strict=True)]}
        if format not in ("robot", "kgcl"):
            steps["read"] = [convert(file, "json", folder / "out") for file in files]
        for step, ((small, _), (large, memory)) in steps.items():
            print(
                f"  {format:10} {step:6} {small:6.2f} {large:6.2f} s  x{large / small:4.1f} {memory:6.0f} MB",
                flush=True,
            )
            yield large <= MOST_TIME_GROWTH * small


def mention_lines(size: int) -> Iterator[str]:
    for n in range(size):
        text = f"Inspectors reported that pump {n} of the northern station failed during the night."
        start = text.index("failed")
        yield json.dumps({"id": f"{n * 2654435761 % 2**32:x}", "text": text, "start": start, "end": start + 6}) + "\n"


def mentions(folder: Path) -> Iterator[bool]:
    print("Mentions: JSON lines to the format, then the format back. Seconds and peak MB at", *MENTION_SIZES)
    sources = [write(folder / f"mentions{size}.jsonl", mention_lines(size)) for size in MENTION_SIZES]
    for format in MENTION_FORMATS:
        files = [folder / f"{size}.out" for size in MENTION_SIZES]
        steps = {"write": [convert(source, format, file) for source, file in zip(sources, files, strict=True)]}
        if format != "jsonl":
            steps["read"] = [convert(file, "jsonl", folder / "out") for file in files]
        for step, ((short, small), (long, large)) in steps.items():
            print(f"  {format:12} {step:6} {short:6.1f} {long:6.1f} s {small:6.0f} {large:6.0f} MB", flush=True)
            yield large <= MOST_MEMORY_GROWTH * small


def over_limit_files(folder: Path) -> Iterator[tuple[Path, str]]:
    megabyte = "a" * (1 << 20)
    rdf = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    yield write(folder / "long-line.jsonl", ['{"text": "', *[megabyte] * 300]), "jsonl"
    yield write(folder / "long-value.json", ['[{"text": "', *[megabyte] * 300]), "jsonl"
    yield write(folder / "packed.jsonl.gz", [megabyte] * 500), "jsonl"
    with (
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as book,
        book.open("sheet.xml", "w") as part,
    ):
        part.writelines([megabyte.encode()] * 500)
    yield folder / "packed.xlsx", "jsonl"
    yield write(folder / "large.ttl", [megabyte] * 300), "json"
    yield write(folder / "many-types.tsv", tree_rows(2_000_000)), "json"
    yield write(folder / "deep.json", ['{"a":' * 1_000_000]), "json"
    yield write(folder / "deep.yaml", ["- " * 1_000_000]), "json"
    yield write(folder / "deep.owl", [rdf, "<rdf:Description>" * 1_000_000]), "json"
    yield (
        write(folder / "entities.owl", [f'<!DOCTYPE rdf:RDF [<!ENTITY e0 "a">{entities}]>{rdf}&e9;</rdf:RDF>']),
        "json",
    )


def limits(folder: Path) -> Iterator[bool]:
    print(f"Files past a limit, each to be refused within {REFUSAL_SECONDS} s and {REFUSAL_MEGABYTES} MB")
    for path, format in over_limit_files(folder):
        seconds, memory = convert(path, format, folder / "out", code=2)
        path.unlink()
        print(f"  {path.name:16} {seconds:6.2f} s {memory:6.0f} MB", flush=True)
        yield seconds <= REFUSAL_SECONDS and memory <= REFUSAL_MEGABYTES


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trees, mentions, limits)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        kept = [within for name in sys.argv[1:] or parts for within in parts[name](Path(scratch))]
    print(f"{sum(kept)} of {len(kept)} within their bounds")
    sys.exit(not all(kept))
