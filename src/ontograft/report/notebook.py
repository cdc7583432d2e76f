"""The tree, for a notebook's output cell. Notebooks strip scripts and style sheets, so it needs neither."""

from html import escape

from ontograft.model.recipe import NOUNS
from ontograft.report.pruning import NEW, by_interest, with_ancestors
from ontograft.views import Overview, TypeRow

ROWS = 200
_LONGEST_NAME = 120
_DEEPEST_INDENT = 20
# Legible on a light and on a dark theme.
_GREEN = "color:#1f9463"
_FAINT = "opacity:.65"


def tree(overview: Overview) -> str:
    """HTML for at most `ROWS` types. New types are the last to be left out."""
    rows = with_ancestors(overview.types, by_interest(overview.types), ROWS)
    depths: dict[str | None, int] = {None: -1}
    for row in rows:
        depths[row.id] = depths[row.parent] + 1
    lines = "".join(_line(row, depths[row.id]) for row in rows)
    new = sum(row.standing in NEW for row in overview.types)
    nouns = f"{NOUNS[overview.unit].title()}s"
    account = f"{nouns}: {overview.mentions:,} · New types (+): {new:,} · Left over: {overview.leftovers:,}"
    if hidden := len(overview.types) - len(rows):
        account += f" · Types not shown: {hidden:,}"
    return (
        f'<div style="line-height:1.6"><div style="max-height:48em;overflow:auto">{lines}</div>{_faint(account)}</div>'
    )


def _line(row: TypeRow, depth: int) -> str:
    name = f"<bdi>{_text(row.name)}</bdi>"
    details = [f"{row.size:,}"] if row.size else []
    if row.standing in NEW:
        name = f'<b style="{_GREEN}">+ {name}</b>'
        details += [", ".join(trigger for trigger, _ in row.triggers[:3]), row.standing]
    elif row.standing == "retired":
        name = f"<s>{name}</s>"
        details.append(row.standing)
    indent = 1.5 * min(depth, _DEEPEST_INDENT)
    return f'<div style="margin-left:{indent:g}em">{name} {_faint(" · ".join(filter(None, details)))}</div>'


def _faint(text: str) -> str:
    return f'<span style="{_FAINT}">{_text(text)}</span>'


def _text(text: str) -> str:
    clipped = text if len(text) <= _LONGEST_NAME else text[:_LONGEST_NAME] + "…"
    # MathJax would typeset what lies between two dollar signs, unless they are in different elements.
    return escape(clipped).replace("$", "<span>$</span>")
