"""The tree and a type's evidence, for a terminal. Users' text is passed as `Text`, so it is never read as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import astuple
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ontograft._util.progress import counted
from ontograft.model.recipe import NOUNS
from ontograft.report.pruning import NEW
from ontograft.views import Agreement, Evidence, Excerpt, Leftover, Overview, Precision, TypeRow

# Past this many types, the tree shows only the branches that have grown.
WHOLE_TREE_LIMIT = 150
CONTEXT = 80
REOPENED_TYPES = 12

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_BARS = " ▁▂▃▄▅▆▇█"


def plain(text: str, style: str = "") -> Text:
    """Text that cannot steer the terminal."""
    return Text(_CONTROL.sub(" ", text), style)


def tree(overview: Overview, whole: bool = False) -> Iterator[Text]:
    """The lines of the grown tree, new types marked with a plus, and then an account of every mention."""
    rows, noun = {row.id: row for row in overview.types}, NOUNS[overview.unit]
    new = [row for row in overview.types if row.standing in NEW]
    shown = set(rows)
    if not whole and len(rows) - len(new) > WHOLE_TREE_LIMIT:
        shown = {overview.types[0].id, *(above.id for row in new for above in _upward(rows, row))}
    children: dict[str | None, list[TypeRow]] = {}
    for row in overview.types:
        if row.id in shown:
            children.setdefault(row.parent, []).append(row)
    by_document = any(row.documents > 1 for row in overview.types)
    waiting = [(overview.types[0], "", "")]
    while waiting:
        row, guide, indent = waiting.pop()
        label = _proposal_line(row, by_document) if row.standing in NEW else _given_line(row, rows)
        yield Text.assemble((guide, "dim"), label)
        for number, child in enumerate(reversed(children.get(row.id, []))):
            fork, rail = ("├── ", "│   ") if number else ("└── ", "    ")
            waiting.append((child, indent + fork, indent + rail))
    yield Text()
    if hidden := len(rows) - len(shown):
        yield Text(f"{hidden:,} types in branches that did not grow are hidden; `ontograft show --all` lists them.")
    if overview.arrived:
        yield Text(f"{counted(overview.arrived, noun)} came since the last review; `ontograft show --new` tells more.")
    if overview.conflicts:
        yield Text(f"{counted(overview.conflicts, 'conflict')} with the master tree; see `ontograft show --queue`.")
    yield from _reopened(overview, rows)
    proposed, left = sum(row.size for row in new), overview.leftovers
    kind = "new type" if any(row.standing == "accepted" for row in new) else "proposed type"
    yield Text(
        f"{counted(overview.mentions, noun)}: {overview.mentions - proposed - left:,} of known types, "
        f"{proposed:,} in {counted(sum(row.size > 0 or not row.total for row in new), kind)} (+), {left:,} left over."
    )


def news(overview: Overview) -> Iterator[Text]:
    """The types that are new since the last review, and then those that have gained most."""
    rows = sorted((row for row in overview.types if row.fresh or row.arrived), key=lambda r: (not r.fresh, -r.arrived))
    fresh = counted(sum(row.fresh for row in rows), "type")
    yield Text(f"New since the last review: {counted(overview.arrived, NOUNS[overview.unit])} and {fresh}.")
    if undated := sum(row.trend.undated for row in overview.types):
        yield Text(f"The trends leave out {undated:,} with no date, or with one far from the others.")
    width = min(40, max((len(row.name) for row in rows), default=0))
    for row in rows:
        facts = [f"+{row.arrived:,} to {row.size:,}", _trend(row), _support(row.documents, row.sources)]
        name = plain(f"{'+' if row.fresh else ' '} {row.name:{width}}", "bold green" if row.fresh else "")
        yield Text.assemble(name, plain(f"  {_bars(row)}  "), plain(" · ".join(filter(None, facts)), "dim"))


def evidence(overview: Overview, evidence: Evidence) -> RenderableType:
    """All that is known of one type."""
    rows, row = {other.id: other for other in (*overview.types, *overview.set_aside)}, evidence.type

    def nearest(standings: Sequence[str]) -> str:
        return scored((near.id, near.similarity) for near in evidence.nearest if rows[near.id].standing in standings)

    def scored(pairs: Iterable[tuple[str, float]]) -> str:
        return ", ".join(f"{rows[other].name} ({value:.2f})" for other, value in pairs)

    periods = f"{overview.periods[0]} to {overview.periods[-1]}"
    has_history = bool(row.trend.first_seen) and overview.periods != ("batch 1",)
    successor = rows.get(row.replaced_by or "")
    in_pile_alone = row.standing in NEW and not row.labelled
    size = f"{row.size or row.total:,}" if in_pile_alone else f"{row.size:,} in the pile, {row.labelled:,} labelled"
    triggers = ", ".join(f"{trigger} ({count:,})" for trigger, count in row.triggers)
    facts = {
        "Under": " > ".join(above.name for above in reversed(_upward(rows, row)[1:])),
        "Definition": row.definition or "",
        "Children": ", ".join(child.name for child in overview.types if child.parent == row.id),
        "Status": (row.standing + ", with a weak name" * row.weak) * (row.standing != "given"),
        "Replaced by": successor.name if successor else row.replaced_by or "",
        f"{NOUNS[overview.unit].title()}s": size,
        "Support": _support(evidence.documents, evidence.sources),
        "Trend": (f"{_bars(row)} {periods} · " * (len(overview.periods) > 1) + _trend(row)) * has_history,
        "Key words" if overview.unit == "record" else "Triggers": triggers,
        "Confidence": "" if row.confidence is None else f"{row.confidence:.2f}",
        "Nearest types": nearest(["given"]),
        "Nearest new types": nearest(NEW),
        "Other likely parents": scored(evidence.likely_parents),
        "Spot check": precision(evidence.precision) if evidence.precision else "",
        "Agreement": "; ".join(map(agreement, evidence.agreements)),
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for heading, fact in facts.items():
        if fact:
            table.add_row(heading, plain(fact))
    for heading, examples in {"Examples": evidence.typical, "Borderline": evidence.borderline}.items():
        for number, mention in enumerate(examples):
            table.add_row("" if number else heading, Text.assemble(excerpt(mention), plain(f"  {mention.id}", "dim")))
    return Group(Text.assemble(plain(row.name, "bold"), plain(f"  {row.id}" * (row.id != row.name), "dim")), table)


def leftovers(overview: Overview, page: Iterable[Leftover]) -> Iterator[Text]:
    """A line for each leftover: its id, its nearest type and its words."""
    names = {row.id: row.name for row in overview.types}
    for one in page:
        near = f"near {names[one.nearest]}  " if one.nearest else ""
        yield Text.assemble(plain(f"{one.mention.id}  ", "dim"), plain(near, "cyan"), excerpt(one.mention))


def excerpt(mention: Excerpt) -> Text:
    before = "…" * (len(mention.before) > CONTEXT) + mention.before[-CONTEXT:]
    width = CONTEXT if mention.before or mention.trigger else 2 * CONTEXT
    after = mention.after[:width] + "…" * (len(mention.after) > width)
    remarks = ", ".join(filter(None, (mention.modality, mention.document)))
    marked = plain(mention.trigger and f"[{mention.trigger}]", "bold")
    line = Text.assemble(plain(before), marked, plain(after), plain(remarks and f" ({remarks})", "dim"))
    line.highlight_words(mention.highlights, "bold")
    return line


def precision(check: Precision) -> str:
    interval = f"95% interval {check.low:.0%} to {check.high:.0%}"
    return f"{check.right} of {check.asked} right: precision {check.share:.0%}, {interval}"


def agreement(pair: Agreement) -> str:
    kappa = "" if pair.kappa is None else f", Cohen's kappa {pair.kappa:.2f}"
    return f"{' and '.join(pair.reviewers)} agree on {pair.agreed} of {pair.shared}{kappa}"


def _reopened(overview: Overview, rows: dict[str, TypeRow]) -> Iterator[Text]:
    for catch_all in overview.reopened:
        total = catch_all.left + sum(count for _, count in catch_all.types)
        yield plain(f"What hides in {catch_all.name} ({counted(total, 'record')}):", "bold")
        for id, count in catch_all.types[:REOPENED_TYPES]:
            yield plain(f"{count:>8,}  {'+ ' * (rows[id].standing in NEW)}{rows[id].name}")
        if rest := catch_all.types[REOPENED_TYPES:]:
            yield Text(f"{sum(count for _, count in rest):>8,}  in {counted(len(rest), 'other type')}")
        yield Text(f"{catch_all.left:>8,}  left")


def _upward(rows: dict[str, TypeRow], row: TypeRow) -> list[TypeRow]:
    line = [row]
    while line[-1].parent is not None:
        line.append(rows[line[-1].parent])
    return line


def _given_line(row: TypeRow, rows: dict[str, TypeRow]) -> Text:
    successor = rows.get(row.replaced_by or "")
    retired = f" (retired{f', now {successor.name}' if successor else ''})" * (row.standing == "retired")
    return Text.assemble(plain(row.name), plain(retired + f"  {row.size:,}" * bool(row.size), "dim"))


def _proposal_line(row: TypeRow, by_document: bool) -> Text:
    is_parent = row.total and not row.size
    about = "new parent" if is_parent else ", ".join(trigger for trigger, _ in row.triggers[:3])
    support = f" in {counted(row.documents, 'document')}" if by_document and row.documents else ""
    state = f"confidence {row.confidence or 0:.2f}" if row.standing == "proposed" else row.standing
    details = " · ".join(filter(None, (f"{row.size or row.total:,}{support}", about, state)))
    remarks = " (weak name)" * row.weak + " (new since the last review)" * row.fresh
    return Text.assemble(plain(f"+ {row.name}", "bold green"), (remarks, "yellow"), plain(f"  {details}", "dim"))


def _support(documents: int, sources: int) -> str:
    return ", ".join(counted(count, noun) for count, noun in ((documents, "document"), (sources, "source")) if count)


def _trend(row: TypeRow) -> str:
    first_seen, _, direction, undated = astuple(row.trend)
    return ", ".join(
        filter(None, (direction, first_seen and f"first seen {first_seen}", undated and f"{undated:,} undated"))
    )


def _bars(row: TypeRow) -> str:
    most = max(*row.trend.counts, 1)
    return "".join(_BARS[-(-count * (len(_BARS) - 1) // most)] for count in row.trend.counts)
