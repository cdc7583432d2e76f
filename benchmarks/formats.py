"""How reading and writing scale, and how quickly a file past a limit is refused.

    python benchmarks/formats.py [trees] [mentions] [layouts] [limits]

Every figure is a whole process: its CPU time and peak memory. Exits with 1 if a bound is broken.
"""

import gzip
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import docx
import xlsxwriter
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

TREE_SIZES = (5_000, 50_000)
MENTION_SIZES = (100_000, 1_000_000)
LAYOUT_SIZES = (5_000, 50_000)
TREE_FORMATS = ("json", "tsv", "xlsx", "owl", "ttl", "skos", "obo", "obographs", "brat", "robot", "kgcl")
MENTION_FORMATS = ("jsonl", "parquet", "textee", "label-studio")
MOST_TIME_GROWTH = 15  # for ten times the input
MOST_MEMORY_GROWTH = 1.25
REFUSAL_SECONDS, REFUSAL_MEGABYTES = 5, 500


COMMAND_LINE = "from ontograft.cli import main; main()"
READ_TEXT = "import sys; from ontograft.update.inputs import Reading, read_text; read_text(sys.argv[1], Reading())"


def convert(source: Path, format: str, out: Path, code: int = 0) -> tuple[float, float]:
    return measure([COMMAND_LINE, "convert", source, "--to", format, "--out", out], code)


def measure(arguments: list[str | Path], code: int = 0) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([sys.executable, "-c", *arguments], stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read().decode()
    if process.returncode != code or (code and "limit" not in said):
        sys.exit(f"{arguments[1:]} ended with {process.returncode}: {said[-500:]}")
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


def pdf(pages: list[list[str]]) -> bytes:
    def dictionary(**entries: object) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        stream.set_data(f"BT /F1 9 Tf 14 TL 50 750 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        page.replace_contents(stream.flate_encode())
    writer.write(content := io.BytesIO())
    return content.getvalue()


def word(path: Path, paragraphs: Iterator[str] | list[str]) -> Path:
    docx.Document().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as template, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in template.namelist():
            before, body, after = template.read(name).partition(b"<w:body>")
            with archive.open(name, "w") as part:
                part.write(before + body)
                part.writelines(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>".encode() for text in paragraphs if body)
                part.write(after)
    return path


def text_files(folder: Path, size: int) -> Iterator[Path]:
    lines = [f"Pump {n} of the northern station failed during the night." for n in range(size)]
    yield write(folder / "wrapped.txt", [line.replace("northern", "north-\nern") + " " for line in lines])
    yield write(folder / "page.html", [f"<p>{line}</p>" for line in lines])
    yield write(folder / "mail.eml", ["Subject: Pumps\n\n", *(f"{line}\n\n" for line in lines)])
    yield write(folder / "talk.srt", [f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n\n" for line in lines])
    yield word(folder / "report.docx", lines)
    (folder / "report.pdf").write_bytes(pdf([lines[first : first + 50] for first in range(0, size, 50)]))
    yield folder / "report.pdf"
    (folder / "cp1252.csv").write_bytes("\n".join(["text", *(f"Café’s {line}" for line in lines)]).encode("cp1252"))
    yield folder / "cp1252.csv"
    with xlsxwriter.Workbook(folder / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["source", "text"])
        sheet.write_column(1, 1, lines)
        for row in range(1, size, 2):
            sheet.merge_range(row, 0, row + 1, 0, "log")
    yield folder / "merged.xlsx"


def scheme_files(folder: Path, size: int) -> Iterator[Path]:
    codes = sorted(f"{n:b}" for n in range(1, size))
    yield write(folder / "codes.csv", ["code,title\n", *(f"{code},Kind {code}\n" for code in codes)])
    yield write(folder / "codes.txt", [f"{code}: Kind {code}\n" for code in codes])
    yield write(folder / "depths.csv", ["level,name\n", *(f"{len(code)},Kind {code}\n" for code in codes)])
    yield write(
        folder / "levels.csv", ["group,subgroup,name\n", *(f"G{n // 99},S{n // 9},K{n}\n" for n in range(size))]
    )
    yield write(folder / "table.md", ["|parent|child|\n|-|-|\n", *(f"|K{n // 9}|K{n}|\n" for n in range(1, size))])


def layouts(folder: Path) -> Iterator[bool]:
    print("Documents to sentences, and coding schemes to JSON. Seconds at", *LAYOUT_SIZES, "lines, and peak MB.")
    runs: dict[str, list[tuple[float, float]]] = {}
    for size in LAYOUT_SIZES:
        for path in text_files(folder, size):
            runs.setdefault(path.name, []).append(measure([READ_TEXT, path]))
        for path in scheme_files(folder, size):
            runs.setdefault(path.name, []).append(convert(path, "json", folder / "out"))
    for name, ((small, _), (large, memory)) in runs.items():
        print(f"  {name:12} {small:6.2f} {large:6.2f} s  x{large / small:4.1f} {memory:6.0f} MB", flush=True)
        yield large <= MOST_TIME_GROWTH * small


def over_limit_files(folder: Path) -> Iterator[tuple[Path, str]]:
    megabyte = "a" * (1 << 20)
    rdf = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    yield write(folder / "long-line.jsonl", ['{"text": "', *[megabyte] * 300]), "jsonl"
    yield write(folder / "long-value.json", ['[{"text": "', *[megabyte] * 300]), "jsonl"
    yield write(folder / "packed.jsonl.gz", [megabyte] * 500), "jsonl"
    with (
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as book,
        book.open("xl/sheet.xml", "w") as part,
    ):
        part.writelines([megabyte.encode()] * 500)
    yield folder / "packed.xlsx", "jsonl"
    yield word(folder / "packed.docx", [megabyte] * 500), "jsonl"
    for name, pages in {"packed.pdf": [[megabyte]] * 100, "many-pages.pdf": [["a"]] * 10_001}.items():
        (folder / name).write_bytes(pdf(pages))
        yield folder / name, "jsonl"
    for suffix in ("html", "eml", "srt"):
        yield write(folder / f"large.{suffix}", [megabyte] * 300), "jsonl"
    yield write(folder / "deep.html", ["<b>" * 1_000_000, "</i>" * 1_000_000]), "jsonl"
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
    parts = {part.__name__: part for part in (trees, mentions, layouts, limits)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        kept = [within for name in sys.argv[1:] or parts for within in parts[name](Path(scratch))]
    print(f"{sum(kept)} of {len(kept)} within their bounds")
    sys.exit(not all(kept))
