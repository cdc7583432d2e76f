"""A diff as text for people, as KGCL, and as a table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from msgspec.structs import astuple

from ontograft.analysis.diff.change import Change, Kind, Relabelling
from ontograft.errors import printable
from ontograft.formats.delimited import guard, join_rows
from ontograft.formats.trees import kgcl
from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.writing import Export
from ontograft.model.ontology import EventType, Ontology

_HEADINGS = {"parents": "Other parents", "split": "Split off"}


def for_people(changes: Sequence[Change], terms: Mapping[str, Term]) -> str:
    counts = Counter(change.kind for change in changes)
    sections = [
        [f"{_HEADINGS.get(kind, kind.capitalize())} ({counts[kind]:,})"]
        + [f"  {printable(' '.join(_line(change, terms).split()))}" for change in changes if change.kind == kind]
        for kind in get_args(Kind)
        if counts[kind]
    ]
    return ("\n\n".join("\n".join(lines) for lines in sections) or "No changes.") + "\n"


def _line(change: Change, terms: Mapping[str, Term]) -> str:
    def types(ids: Iterable[str]) -> str:
        return " and ".join(_shown(id, terms[id].name if id in terms else id) for id in ids)

    def texts(values: Iterable[str]) -> str:
        return ", ".join(f'"{value}"' for value in values)

    subject, before, after = _shown(change.id, change.name), change.before, change.after
    place = f"under {types(after)}" if after else "at the top"
    match change.kind:
        case "added":
            return f"{subject}, {place}"
        case "split":
            return f"{subject}, from {types(before)}, {place}"
        case "renamed":
            return f"{_shown(change.id, before[0])} is now {change.name}"
        case "redefined":
            return f"{subject}: {texts(after) or 'no definition'}, was {texts(before) or 'not defined'}"
        case "moved":
            return f"{subject}: from {types(before) or 'the top'} to {types(after) or 'the top'}"
        case "parents" | "synonyms":
            show = types if change.kind == "parents" else texts
            return f"{subject}: " + "; ".join(
                f"{verb} {show(v)}" for verb, v in (("gains", after), ("loses", before)) if v
            )
        case "retired":
            return f"{subject}, replaced by {types(after)}" if after else f"{subject}, with no replacement"
        case "merged":
            return f"{subject}, into {types(after)}"
    return subject


def _shown(id: str, name: str) -> str:
    return name if id == name else f"{name} [{id}]"


def as_table(rows: Iterable[Relabelling]) -> str:
    cells = ([guard(cell or "") for cell in astuple(row)] for row in rows)
    return join_rows([Relabelling.__struct_fields__, *cells], "\t").decode()


def as_kgcl(
    old: Ontology, new: Ontology, added: Sequence[Term], edits: Sequence[Edit], removed: Sequence[Term]
) -> tuple[str, list[str]]:
    """The script and its notices. It is applied to the old ontology, whose prefixes therefore come first."""
    absent = [EventType(term.id, term.name, old.root, new=True) for term in added if term.id not in old]
    export = Export("kgcl", old.grown(absent, new.prefixes | old.prefixes), [], additions=False)
    return kgcl.script(export, added, edits, removed), list(export.sentences())
