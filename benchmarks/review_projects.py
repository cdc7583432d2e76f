"""Make the projects that `benchmarks.review` times, without encoding every sentence.

    python -m benchmarks.review_projects FOLDER OUT [--unit record] [--sizes 10000 100000]

The pile repeats the texts of a benchmark folder, under new ids, documents, sources and dates. The page encodes nothing
that is stored, so afterwards each copy gets a text of its own, by a number at its end. The database is then as large as
a real one. Its vectors repeat, so a real pile has more groups. Of records, a tenth as many again are coded.
"""

import argparse
from contextlib import closing
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

import ontograft
from benchmarks.piles import DAYS, SOURCES
from benchmarks.splits import read_lines
from ontograft.store import database, word_index

MENTIONS_A_DOCUMENT = 25
DISTINCT_TEXTS = """
CREATE TEMP TABLE copies AS SELECT min(m.row) id, m.text old, m.document, t.text || ' ' || min(m.row) text
    FROM mentions m JOIN texts t ON t.id = m.text GROUP BY m.text, m.document;
CREATE INDEX temp.copies_by_origin ON copies (old, document);
UPDATE mentions SET text = (SELECT id FROM copies WHERE old = mentions.text AND document IS mentions.document);
DELETE FROM texts;
INSERT INTO texts SELECT id, text FROM copies;
"""


def repeated(real, size, prefix):
    for number, mention in enumerate(islice(cycle(real), size)):
        document = number // MENTIONS_A_DOCUMENT
        origin = {"document": f"{prefix}{document}", "source": f"paper {document % SOURCES}"}
        origin["date"] = str(date(2026, 1, 1) + timedelta(document % DAYS))
        yield mention | origin | {"id": f"{prefix}-{number}"}


def make(folder, out, unit, size, distinct):
    pile, labelled = (read_lines(folder / name)[:distinct] for name in ("mixed.jsonl", "labelled.jsonl"))
    labelled = list(repeated(labelled, size // 10, "coded")) if unit == "record" else labelled
    pile = list(repeated(pile, size, "pile"))
    ontograft.expand(pile, ontology=folder / "ontology.tsv", labelled=labelled, unit=unit, out=out, force=True)
    with closing(database.connect(out / "project.sqlite")) as db:
        db.executescript(f"BEGIN; {DISTINCT_TEXTS}")
        word_index.rebuild(db)
        db.execute("COMMIT")
        db.execute("VACUUM")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--unit", choices=["trigger", "record"], default="trigger")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--distinct", type=int, default=10_000, help="the most that are taken from each file")
    given = parser.parse_args()
    for size in given.sizes:
        make(given.folder, given.out / f"{given.unit}-{size}", given.unit, size, given.distinct)
