"""A tree as typed text: an indented outline, a Markdown list, or a path on each line."""

import re
from collections.abc import Iterator
from itertools import islice

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.fields import plain_key
from ontograft.formats.file import File
from ontograft.formats.reading import Context
from ontograft.formats.tables import Unsplittable, View
from ontograft.formats.trees.build import Draft, Node
from ontograft.formats.trees.paths import Placed, from_labels, from_paths

_LINE = re.compile(
    r"(?P<indent>[\s│├└─]*+)(?:(?P<mark>[-*+•◦]|#{1,6}|\d+(?:\.\d+)+\.?|\d+[.)])\s+)?(?P<text>.*)", re.DOTALL
)
_HEADERS = ("name", "type", "types", "label", "eventtype", "eventtypes")
_DEFINITION = re.compile(r"\t|: | [—–] ")


def has_columns(file: File, candidates: list[View]) -> bool:
    """Whether the lines are a table's rows, which need a header to be understood."""
    if any(line[:1].isspace() and line.strip() for line in file.head.splitlines()):
        return False
    for view in candidates:
        try:
            widths = [sum(map(bool, cells)) for _, cells in islice(view.rows(), 100) if any(cells)]
        except Unsplittable:
            continue
        if 2 * sum(width > 1 for width in widths) > len(widths) and "|" not in file.head:
            return True
    return False


def read(file: File, context: Context, *, paths: bool | None = None) -> Draft:
    """Lines that are all at one level are paths, unless `paths` says otherwise."""
    lines = list(limits.few_types(_lines(file, context)))
    if paths or (paths is None and len({level for _, level, _ in lines}) == 1):
        if len(lines) > 1 and plain_key(lines[0][2]) in _HEADERS:
            context.note("The first line was read as a header.", lines.pop(0)[0])
        return Draft(from_labels({text: where for where, _, text in lines}))
    return Draft(from_paths(_placed(lines, context)))


def _lines(file: File, context: Context) -> Iterator[tuple[str, tuple[int, ...], str]]:
    """Each line's level sorts headings first, then lists by their indentation and their numbering."""
    markdown = file.suffix in (".md", ".markdown")
    for number, line in file.lines():
        where = f"{file.name}:{number}"
        if (match := _LINE.match(line.rstrip())) is None or not re.search(r"\w", match["text"]):
            continue
        mark = match["mark"] or ""
        text = re.sub(r"^(\*\*|`)(.+?)\1", r"\2", match["text"]) if markdown else match["text"]
        if markdown and mark.startswith("#"):
            yield where, (0, len(mark)), text
        elif (markdown and not mark) or line.lstrip().startswith("#"):
            context.note("A line of comment or prose was not read as a type.", where)
        else:
            yield where, (1, len(match["indent"].expandtabs(4)), mark.rstrip(".").count(".")), text


def _placed(lines: list[tuple[str, tuple[int, ...], str]], context: Context) -> Iterator[Placed]:
    above: list[tuple[tuple[int, ...], str]] = []
    for where, level, text in lines:
        closed = None
        while above and above[-1][0] >= level:
            closed = above.pop()[0]
        if closed is not None and closed[:2] != level[:2] and level[0] == 1:
            raise InputError("The line's indentation matches no level above it.", "Align it with its siblings.", where)
        name, *rest = _DEFINITION.split(text, maxsplit=1)
        if rest:
            context.note("Text after a colon, dash or tab was read as the type's definition.", where)
        above.append((level, name.strip().removesuffix(":") or text))
        if len(above) > limits.NESTING:
            raise limits.too_deep(where)
        yield tuple(name for _, name in above), Node("", above[-1][1], where, definition="".join(rest).strip())
