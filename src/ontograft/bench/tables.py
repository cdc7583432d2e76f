"""Lays results out as the papers do, with the published figures beside them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

import msgspec

from ontograft.bench.runs import Result

CORPORA = ("maven", "ace", "ere")


class Row(msgspec.Struct):
    label: str
    method: str
    published: dict[str, list[float]] = {}


class Table(msgspec.Struct):
    """`scores` has each column's heading, by the score's key."""

    title: str
    group: str
    scores: dict[str, str]
    rows: list[Row]


@cache
def _tables() -> list[Table]:
    written = Path(__file__).with_name("tables.toml").read_bytes()
    return msgspec.toml.decode(written, type=dict[str, list[Table]])["tables"]


def group(name: str) -> list[str]:
    """The methods of a group of tables, or none if no group has this name."""
    return list(dict.fromkeys(row.method for table in _tables() if table.group == name for row in table.rows))


def shows(method: str, score: str) -> bool:
    return any(_rows(table, [method]) for table in _tables() if score in table.scores)


def render(name: str, results: Mapping[str, Sequence[Result]], remarks: Sequence[str]) -> str:
    """`results` has each method's runs, one for each seed."""
    notes = list(dict.fromkeys(note for runs in results.values() for run in runs for note in run.notes))
    seeds = len(next(iter(results.values())))
    basis = "seed 0" if seeds == 1 else f"the mean ± standard deviation of seeds 0 to {seeds - 1}"
    lines = [f"# {name}", "", " ".join([f"Percentages on the test mentions of new types, for {basis}.", *remarks]), ""]
    for table in _tables():
        rows = _rows(table, list(results))
        # The full system alone makes no ablation.
        if rows and (table.group == "papers" or rows != table.rows[:1]):
            lines += [f"## {table.title}", "", *_aligned(list(_cells(table, rows, name, results, notes))), ""]
    return "\n".join([*lines, *(f"{number}. {note}" for number, note in enumerate(notes, 1))]).rstrip()


def _rows(table: Table, methods: Sequence[str]) -> list[Row]:
    """A method that the papers lack gets a row in each main table."""
    listed = {row.method for each in _tables() for row in each.rows}
    others = [Row(method, method) for method in methods if method not in listed and table.group == "papers"]
    return [row for row in table.rows if row.method in methods] + others


def _cells(
    table: Table, rows: list[Row], name: str, results: Mapping[str, Sequence[Result]], notes: list[str]
) -> Iterator[list[str]]:
    # The figures for the folder's own corpus if the table has any, and otherwise for another.
    named = [corpus for corpus in CORPORA if corpus in re.findall("[a-z]+", name.lower())]
    corpus = next(corpus for corpus in (*named, *CORPORA) if corpus in table.rows[0].published)
    yield ["Method", *table.scores.values(), f"Published on {corpus.upper()}", "Notes"]
    for row in rows:
        runs = results[row.method]
        scores = [_summary([run.scores[key] for run in runs if key in run.scores]) for key in table.scores]
        published = " / ".join(f"{figure:.2f}" for figure in row.published.get(corpus, [])) or "-"
        numbers = sorted({notes.index(note) + 1 for run in runs for note in run.notes})
        yield [row.label, *scores, published, ", ".join(map(str, numbers))]


def _summary(values: list[float]) -> str:
    if not values:
        return "-"
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def _aligned(cells: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    ruled = [cells[0], ["-" * width for width in widths], *cells[1:]]
    return ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in ruled]
