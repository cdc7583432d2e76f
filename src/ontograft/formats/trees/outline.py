"""A tree as typed text: an outline, a Markdown list, a list of codes, or a path on each line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.fields import plain_key
from ontograft.formats.file import File
from ontograft.formats.reading import Context
from ontograft.formats.tables import Unsplittable, View
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.nesting import CODE, link_by_codes, link_by_depths
from ontograft.formats.trees.paths import from_labels

# With the characters that Word's bullets become when they are pasted.
_BULLETS = r"[-*+–•·◦○▪■●➢§\uf0a7\uf0b7\uf0d8]|o(?=\t|  )"
_LETTERS = r"[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6}"
_MARK = re.compile(rf"({_BULLETS}|#{{1,6}}|(?:\d++|[A-Z])(?:\.\d++)++\.?|\(?(?:\d++|({_LETTERS}))[.)])\s+")
_INDENT = re.compile(r"[\s│├└─]*")
# Capitals are a code before a short name, and a name before anything else.
_LETTER_CODE = r"[A-Z]{1,6}(?=: [A-Z][a-z][^.]{0,40}$)"
_CODED = re.compile(rf"((?>{CODE.pattern})|{_LETTER_CODE})\*?(?:\s*+[:=)]\s*+|\s++(?:[-–—]\s++)?)([^\t]+)")
_ONLY_CELL = re.compile(r'([,;]*+)(?:"((?:[^"]|"")*+)"|([^,;]++))[,;]*+')
_HEADERS = ("name", "type", "types", "label", "eventtype", "eventtypes", "category", "categories", "code", "codes")
_GAP_BELOW_TITLE = re.compile(r"\s*+(?:[^\s#].*+\n){1,3}?[ \t\r]*+\n")
_DEFINITION = re.compile(r"\t|: | [-—–=] ")


@dataclass(slots=True)
class _Line:
    """`level` sorts headings first, then lists by their indentation, and then by their kinds of numbering."""

    where: str
    level: tuple[int, int, int]
    mark: str
    text: str
    definition: list[str] = field(default_factory=list)


def has_columns(file: File, candidates: list[View]) -> bool:
    """Whether the lines are a table's rows, which need a header to be understood."""
    lines = [line for line in file.head.splitlines()[:100] if line.strip()]
    listed = sum(bool(_MARK.match(line) or _CODED.fullmatch(line)) for line in lines)
    if any(line[0].isspace() for line in lines) or 2 * listed > len(lines):
        return False
    # In typed text, a comma before a space belongs to a name.
    if file.suffix not in (".csv", ".tsv", ".tab") and not re.search(r"\t|[,;][^\s\d]", file.head):
        return False
    for view in candidates:
        try:
            widths = [sum(map(bool, cells)) for _, cells in islice(view.rows(), 100) if any(cells)]
        except Unsplittable:
            continue
        if 2 * sum(width > 1 for width in widths) > len(widths) and "|" not in file.head:
            return True
    return False


def read(file: File, context: Context, *, paths: bool | None = None) -> ParsedTree:
    """Lines that are all at one level may be paths, unless `paths` says otherwise."""
    lines = list(limits.few_types(_lines(file, context)))
    if not paths and (coded := _coded(lines, context)):
        return ParsedTree(coded)
    if len(lines) > 1 and plain_key(lines[0].text) in _HEADERS and lines[0].level[:2] == lines[1].level[:2]:
        context.note("The first line was read as a header.", lines.pop(0).where)
    elif _may_be_a_title(lines, file):
        context.note("The first line was read as a type. If it is a title, start it with #.", lines[0].where)
    is_flat = paths or (paths is None and len({line.level for line in lines}) == 1)
    if not is_flat:
        lines = _with_definitions_joined(lines, context)
    if is_flat and _colons_separate_levels(lines, bool(paths)):
        nodes = [Node("", line.text, line.where) for line in lines]
    else:
        nodes = [_node(line, line.text, context) for line in lines]
    if paths is None and 2 * sum(_is_sentence(node.name, 5) for node in nodes) > len(nodes):
        remedy = "Give it as the pile. If the lines are types, give --ontology-format outline."
        raise InputError("This is running text, not a tree.", remedy, file.name)
    if not is_flat:
        return ParsedTree(link_by_depths(nodes, list(_depths(lines))))
    definitions = {node.name: node.definition for node in nodes if node.definition}
    return ParsedTree(
        from_labels({node.name: node.where for node in nodes}, context, definitions, are_paths=bool(paths))
    )


def _lines(file: File, context: Context) -> Iterator[_Line]:
    markdown = file.suffix in (".md", ".markdown")
    numbering = _Numbering()
    styles_by_indent: dict[int, list[str]] = defaultdict(list)
    for number, line in file.lines():
        where = f"{file.name}:{number}"
        line = line.replace("\xa0", " ")
        if file.suffix == ".csv" and (cell := _ONLY_CELL.fullmatch(line.rstrip())):
            line = "\t" * len(cell[1]) + (cell[3] or cell[2].replace('""', '"'))
        text = _INDENT.sub("", line, count=1)
        indent, text = len(line[: len(line) - len(text)].expandtabs(4)), text.rstrip()
        match = _MARK.match(text)
        style = numbering.style(match) if match else ""
        mark = match[0] if match and style else ""
        if not re.search(r"\w", text := text.removeprefix(mark)) or text.startswith("```"):
            continue
        if markdown:
            text = re.sub(r"^(\*\*|`)(.+?)\1", r"\2", text)
        if markdown and mark.startswith("#"):
            styles_by_indent.clear()
            yield _Line(where, (0, mark.count("#"), 0), mark, text)
        elif (markdown and not mark) or line.lstrip().startswith("#"):
            context.note("A line of comment or prose was not read as a type.", where)
        else:
            # Each kind of numbering lies below those that came before it, and a line without any is a heading.
            styles = styles_by_indent[indent]
            if style and style not in styles:
                styles.append(style)
            rank = styles.index(style) + 1 if style else 0
            del styles[rank or len(styles) :]
            yield _Line(where, (1, indent, rank), mark, text)


class _Numbering:
    """Tells the kind of each line's mark. A letter numbers a line only in its turn, so "E. coli" stays a name."""

    def __init__(self) -> None:
        self._next_letters: dict[str, str] = {}
        self._roman_styles: set[str] = set()

    def style(self, mark: re.Match[str]) -> str:
        if not (letters := mark[2]):
            if "." in mark[1].rstrip("."):
                return "1." * (mark[1].rstrip(".").removesuffix(".0").count(".") + 1)
            return "-" if mark[1] in "-*+–" else re.sub(r"\d+", "1", mark[1])
        alphabetic, roman = (mark[1].replace(letters, first.upper() if letters.isupper() else first) for first in "ai")
        if letters in ("a", "A", self._next_letters.get(alphabetic)):
            self._next_letters[alphabetic] = chr(ord(letters) + 1)
            return alphabetic
        if letters in ("i", "I") or (roman in self._roman_styles and not letters.lower().strip("ivx")):
            self._roman_styles.add(roman)
            return roman
        return ""


def _coded(lines: list[_Line], context: Context) -> list[Node]:
    """The types of a list whose lines start with their codes, but for a title. Empty for any other list."""
    matches = [_CODED.fullmatch(line.mark + line.text) or _CODED.fullmatch(line.text) for line in lines]
    has_title = len(lines) > 2 and not matches[0]
    coded = [(line, match) for line, match in zip(lines, matches, strict=True) if match]
    is_numbered = all(line.mark[:1].isdigit() for line, _ in coded)
    if len(coded) < max(2, len(lines) - has_title) or is_numbered:
        return []
    nodes = [_node(line, match[2], context, match[1].rstrip(".")) for line, match in coded]
    if len({node.id for node in nodes}) < len(nodes):
        return []
    if has_title:
        context.note("The first line was read as a header.", lines[0].where)
    context.note("The start of each line was read as the type's code.")
    if len({line.level[:2] for line, _ in coded}) > 1:
        return link_by_depths(nodes, list(_depths([line for line, _ in coded])))
    if "parent" in context.reading.columns:
        context.mapped_fields.add("parent")
    else:
        link_by_codes(nodes, context)
    return nodes


def _may_be_a_title(lines: list[_Line], file: File) -> bool:
    """The first line has no mark, and stands above a gap or is the only one without a mark."""
    if len(lines) < 3 or lines[0].mark:
        return False
    return all(line.mark for line in lines[1:]) or bool(_GAP_BELOW_TITLE.match(file.head))


def _is_sentence(text: str, least_words: int) -> bool:
    return text.endswith(".") and text[-4:-1].isalnum() and len(text.split()) >= least_words


def _with_definitions_joined(lines: list[_Line], context: Context) -> list[_Line]:
    """A sentence on a line of its own, with no mark, defines the type above it."""
    types = lines[:1]
    for line in lines[1:]:
        above = types[-1]
        is_below = line.level[:2] > above.level[:2] or (above.mark and line.level[:2] == above.level[:2])
        if is_below and not line.mark and _is_sentence(_DEFINITION.split(line.text, maxsplit=1)[0], 3):
            context.note("A sentence on a line of its own was read as the definition of the type above.", line.where)
            above.definition.append(line.text)
        else:
            types.append(line)
    return types


def _colons_separate_levels(lines: list[_Line], are_paths: bool) -> bool:
    """In `Conflict: Attack` the start recurs on other lines, and in `Slip: The foot loses grip.` it does not."""
    parts = [_DEFINITION.split(line.text, maxsplit=1) for line in lines]
    ends = [part[1] for part in parts if len(part) > 1]
    are_names = 2 * sum(_is_sentence(end, 2) for end in ends) < len(ends)
    return are_names and (are_paths or 4 * len({part[0] for part in parts}) <= 3 * len(parts))


def _node(line: _Line, text: str, context: Context, id: str = "") -> Node:
    name, *rest = _DEFINITION.split(text, maxsplit=1)
    # After a hyphen, a few words are a part of the name, as in "Fall - same level".
    if rest and text.startswith(f"{name} - ") and not _is_sentence(rest[0], 2) and len(rest[0].split()) < 5:
        name, rest = text, []
    if rest:
        context.note("Text after a colon, dash or tab was read as the type's definition.", line.where)
    definition = " ".join([*rest, *line.definition]).strip()
    return Node(id, name.strip().removesuffix(":") or text, line.where, definition=definition)


def _depths(lines: list[_Line]) -> Iterator[int]:
    open_levels: list[tuple[int, int, int]] = []
    for line in lines:
        closed = None
        while open_levels and open_levels[-1] >= line.level:
            closed = open_levels.pop()
        if closed is not None and closed[:2] != line.level[:2] and line.level[0] == 1:
            remedy = "Align it with its siblings."
            raise InputError("The line's indentation matches no level above it.", remedy, line.where)
        open_levels.append(line.level)
        yield len(open_levels)
