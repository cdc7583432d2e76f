"""Which columns of a table hold a level of the tree each, and the path that each row spells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ontograft.errors import InputError
from ontograft.formats.fields import Record, as_text, plain_key
from ontograft.formats.labels import Path
from ontograft.formats.reading import Context, at

NAME_THE_LEVELS = "--column levels=A,B,C names the columns that hold the levels, from the top down."
# What people and data frames put in a cell to mean that it is empty.
BLANKS = ("-", "n/a", "#n/a", "nan")

_WORDS = (
    "type|category|class|topic|theme|domain|area|family|group|division|section|chapter|block|branch|cluster|kind"
    "|major|minor|primary|secondary|tertiary|(?:top|first|second|third|fourth|mid|middle|bottom)level"
)
_NUMBERED = re.compile(rf"(?:.*(?:level|lvl|tier)|l|cat|depth|{_WORDS})(\d{{1,3}})(?:name|label|title)?")
_NAMED = re.compile(rf"(.*?)(?:{_WORDS})(?:name|label|title)?")
_PLAIN_PREFIX = re.compile("(sub|event|main|major|minor|primary|secondary|tertiary)*")


def named_levels(keys: Sequence[Any], context: Context) -> list[Any]:
    """The columns that the user has named, if the table has them all."""
    by_name = {plain_key(key): key for key in reversed(keys)}
    names = [plain_key(name) for name in dict(context.columns).get("levels", "").split(",") if name.strip()]
    if not names or not all(name in by_name for name in names):
        return []
    context.mapped_fields.add("levels")
    return [by_name[name] for name in names]


def usual_levels(keys: Sequence[Any], fields: Record) -> list[Any]:
    """The columns whose headings are those of levels, from the top down."""
    headings = {key: heading for key in keys if len(heading := plain_key(key)) < 60}
    if numbered := {key: int(match[1]) for key, heading in headings.items() if (match := _NUMBERED.fullmatch(heading))}:
        return sorted(numbered, key=numbered.__getitem__)
    stems = {key: heading.replace("sub", "") for key, heading in headings.items()}
    divided = {stem for key, stem in stems.items() if stem != headings[key]} & set(headings.values())
    levels = []
    after_name = False
    for key, heading in headings.items():
        match = _NAMED.fullmatch(heading)
        # To the right of the names, a column such as "Injury type" is an attribute.
        if stems[key] in divided or (match and (not after_name or _PLAIN_PREFIX.fullmatch(match[1]))):
            levels.append(key)
        elif key == fields.get("name"):
            after_name = True
    if after_name and len(levels) == 1 and headings[levels[0]] in ("type", "class", "kind"):
        return []
    place = {stem: index for index, stem in reversed(list(enumerate(stems.values())))}
    return sorted(levels, key=lambda key: (stems[key] == "type", place[stems[key]], headings[key].count("sub")))


def level_paths(rows: Iterable[tuple[str, Record]], levels: list[Any], leaf: Any, fill_down: bool) -> Iterator[Path]:
    """Each row's path. `leaf` is the column, if any, whose names stand under a row's last level, however deep that is.

    With `fill_down`, an empty cell left of a filled one repeats the cell above.
    """
    above: list[str] = []
    for where, record in rows:
        with at(where):
            *cells, name = (_name(record.get(key)) for key in (*levels, leaf))
            filled = [index for index, cell in enumerate(cells) if cell]
            if not filled and not name:
                raise InputError("The row names no type.", "Fill in a level, or remove the row.")
            if filled and (filled[0] > len(above) or len(filled) <= filled[-1] - filled[0]):
                raise InputError("The row skips a level.", "Fill in the levels above its type.")
            if filled or not fill_down:
                above = above[: min(filled, default=0)] + [cell for cell in cells if cell]
        repeats_levels = bool(above) and plain_key(name) in (plain_key(above[-1]), plain_key("".join(above)))
        yield (*above, name) if name and not repeats_levels else tuple(above)


def _name(cell: Any) -> str:
    name = as_text(cell, "name") or ""
    return "" if name.lower() in BLANKS else name
