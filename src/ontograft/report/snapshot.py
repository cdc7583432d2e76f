"""What a report holds of a project: a bounded copy of its views, without what the reader is not to see."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ontograft.report.pruning import NEW, UNDECIDED, by_interest, with_ancestors
from ontograft.views import Decision, Evidence, Excerpt, Leftover, Overview, Point, Question, Trend, TypeRow

TYPES = 5_000
TYPES_WITH_EVIDENCE = 300
LIST_LENGTH = 200
CONTEXT = 200

# Picks out the texts that quote one of the user's sentences.
Quoting = Callable[[set[str]], set[str]]

_BLANK = Excerpt("", "", "", "", None, 0)


class Viewable(Protocol):
    """The part of a project that a report reads."""

    def overview(self) -> Overview: ...
    def evidence(self, type: str, /) -> Evidence: ...
    def queue(self, *, limit: int) -> Sequence[Question]: ...
    def map(self) -> Sequence[Point]: ...
    def leftover_page(self, *, limit: int) -> Sequence[Leftover]: ...
    def history(self, *, limit: int) -> Sequence[Decision]: ...


class Snapshot(Struct, frozen=True):
    """`omissions` tells the reader what was left out."""

    overview: Overview
    evidence: list[Evidence]
    points: list[Point]
    conflicts: list[Question]
    leftovers: list[Leftover]
    history: list[Decision]
    omissions: list[str]


def take(project: Viewable, *, accepted: bool, additions: bool, text: bool, quoting: Quoting) -> Snapshot:
    overview = project.overview() if text else _unquoted(project.overview(), quoting)
    allowed = _decided(overview.types) if accepted else list(overview.types)
    wanted = by_interest(allowed)
    if additions:
        allowed = _with_totals([row if row.standing in NEW else _as_path(row) for row in allowed])
        wanted = by_interest([row for row in allowed if row.standing in NEW])
    rows = {row.id: row for row in with_ancestors(allowed, wanted, TYPES)}
    described = [row for row in wanted if row.id in rows and (row.size or row.labelled or row.standing in NEW)]
    whole = not accepted and not additions
    if not whole:
        overview = _counting_only(overview, allowed)
    # Free text can quote a sentence, a document's name, or a type that was left out.
    verbatim = whole and text
    mapped = {row.id for row in described} | ({None} if whole else set())
    conflicts = project.queue(limit=min(overview.conflicts, LIST_LENGTH)) if verbatim and overview.conflicts else []
    omissions = {
        "Only accepted changes are shown.": accepted,
        "Only new types are shown, with the paths to them.": additions,
        "The sentences were left out.": not text,
        f"The tree is cut to {TYPES:,} types.": any(row.id not in rows for row in wanted),
        f"Evidence is kept for {TYPES_WITH_EVIDENCE} types.": len(described) > TYPES_WITH_EVIDENCE,
        f"Only the first {LIST_LENGTH} leftovers are listed.": verbatim and overview.leftovers > LIST_LENGTH,
    }
    return Snapshot(
        replace(
            overview,
            revision=0,
            types=tuple(rows.values()),
            set_aside=overview.set_aside[:LIST_LENGTH] if whole else (),
            undo=None,
            redo=None,
            notes=overview.notes if verbatim else (),
        ),
        [_evidence(project.evidence(row.id), rows, text) for row in described[:TYPES_WITH_EVIDENCE]],
        [_point(point, text) for point in project.map() if point.mention.type in mapped],
        [replace(question, mentions=(), answers=()) for question in conflicts if question.kind == "conflict"],
        [replace(one, mention=_clipped(one.mention)) for one in project.leftover_page(limit=LIST_LENGTH) if verbatim],
        list(project.history(limit=LIST_LENGTH)) if verbatim else [],
        [sentence for sentence, true in omissions.items() if true],
    )


def _unquoted(overview: Overview, quoting: Quoting) -> Overview:
    quotes = quoting({row.definition for row in (*overview.types, *overview.set_aside) if row.definition})

    def cleared(rows: Iterable[TypeRow]) -> tuple[TypeRow, ...]:
        return tuple(replace(row, definition=None) if row.definition in quotes else row for row in rows)

    return replace(overview, types=cleared(overview.types), set_aside=cleared(overview.set_aside))


def _counting_only(overview: Overview, rows: Sequence[TypeRow]) -> Overview:
    """The project's totals would include what the report leaves out."""
    mentions, arrived = sum(row.size for row in rows), sum(row.arrived for row in rows)
    return replace(overview, mentions=mentions, arrived=arrived, leftovers=0, conflicts=0, reopened=())


def _as_path(row: TypeRow) -> TypeRow:
    """A type that is shown only because a new one lies below it."""
    trend = Trend(None, (0,) * len(row.trend.counts), None)
    return replace(row, size=0, labelled=0, arrived=0, documents=0, sources=0, triggers=(), trend=trend)


def _decided(rows: Sequence[TypeRow]) -> list[TypeRow]:
    """The tree without its open proposals. Their children move up, and their mentions leave the totals."""
    nearest_kept: dict[str | None, str | None] = {None: None}
    kept = []
    for row in rows:
        nearest_kept[row.id] = nearest_kept[row.parent] if row.standing in UNDECIDED else row.id
        if row.standing not in UNDECIDED:
            kept.append(replace(row, parent=nearest_kept[row.parent]))
    return _with_totals(kept)


def _with_totals(rows: Sequence[TypeRow]) -> list[TypeRow]:
    totals: Counter[str | None] = Counter()
    for row in reversed(rows):
        totals[row.id] += row.size
        totals[row.parent] += totals[row.id]
    return [
        replace(row, total=totals[row.id], replaced_by=row.replaced_by if row.replaced_by in totals else None)
        for row in rows
    ]


def _evidence(evidence: Evidence, rows: dict[str, TypeRow], text: bool) -> Evidence:
    def shown(excerpts: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
        return tuple(map(_clipped, excerpts)) if text else ()

    return replace(
        evidence,
        type=rows[evidence.type.id],
        typical=shown(evidence.typical),
        borderline=shown(evidence.borderline),
        nearest=tuple(replace(near, examples=shown(near.examples)) for near in evidence.nearest if near.id in rows),
        agreements=evidence.agreements if text else (),
        likely_parents=tuple(pair for pair in evidence.likely_parents if pair[0] in rows),
    )


def _point(point: Point, text: bool) -> Point:
    mention = _clipped(point.mention) if text else replace(_BLANK, type=point.mention.type)
    return Point(round(point.x, 4), round(point.y, 4), mention)


def _clipped(excerpt: Excerpt) -> Excerpt:
    before, after = excerpt.before, excerpt.after
    return replace(
        excerpt,
        before=before if len(before) <= CONTEXT else "…" + before[-CONTEXT:],
        after=after if len(after) <= CONTEXT else after[:CONTEXT] + "…",
    )
