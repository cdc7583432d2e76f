"""The `[events]` section of brat's annotation.conf.

Annotations refer to a type by its term, so an edit never changes one. Comments say what brat has no place for.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File, with_line_feeds
from ontograft.formats.reading import Context
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.trees.master import master
from ontograft.formats.writing import Export
from ontograft.model.ontology import Source

_SECTION = re.compile(r"\s*\[(\w+)\]\s*")
_NOT_A_TYPE = re.compile(r"\s*+(#.*|-++|<[\w-]+>\s*=.*|)\s*", re.DOTALL)
_TYPE = re.compile(r"(\s*)(!?(\S+).*)", re.DOTALL)
_RETIRED = re.compile(r"# ontograft: retired(?:, replaced by (\S+))?\s*")
_RENAMED = re.compile(r"# ontograft: renamed to (\S.*)", re.DOTALL)
_EMPTY = "[entities]\n\n[relations]\n\n[events]\n"


@dataclass(eq=False)
class _Entry:
    """A type's line, with the comments directly above it and the entries and other lines below it."""

    terms: list[str]
    text: str = ""
    indent: str | None = None  # None for one tab more than its parent
    number: int = 0
    comments: list[str] = field(default_factory=list)
    parent: "_Entry | None" = None
    below: "list[_Entry | str]" = field(default_factory=list)

    def adopt(self, child: "_Entry") -> None:
        """As the last child, since siblings after it that are indented further would become its children."""
        if child.parent:
            child.parent.below.remove(child)
        child.parent, child.indent = self, None
        self.below.append(child)

    def lines(self, indent: str = "", moved: bool = False) -> Iterator[str]:
        for item in self.below:
            if isinstance(item, str):
                yield item
                continue
            item_indent = indent if moved or item.indent is None else item.indent
            yield from item.comments
            yield item_indent + item.text
            yield from item.lines(f"{item_indent}\t", moved or item.indent is None)


def _parse(text: str, name: str) -> tuple[_Entry, list[_Entry], list[str]]:
    """An entry that stands for the file, the types in order, and the lines after the last of them."""
    top = above = _Entry([])
    entries, others = [], []
    section, depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _SECTION.fullmatch(line):
            section = heading[1].lower()
        if heading or section != "events" or _NOT_A_TYPE.fullmatch(line) or not (match := _TYPE.match(line)):
            others.append(line)
            continue
        # brat counts each whitespace character as one level.
        while above.parent and len(above.indent or "") >= len(match[1]):
            above, depth = above.parent, depth - 1
        if (depth := depth + 1) > limits.NESTING:
            raise limits.too_deep(f"{name}:{number}")
        apart = max((index for index, other in enumerate(others, 1) if not other.lstrip().startswith("#")), default=0)
        terms = [term for term in match[3].split("|") if term] or [match[3]]
        entries.append(_Entry(terms, match[2], match[1], number, others[apart:], above))
        above.below += [*others[:apart], entries[-1]]
        above, others = entries[-1], []
    return top, entries, others


def read(file: File, context: Context) -> ParsedTree:
    text = with_line_feeds(file.text())
    nodes = []
    for entry in _parse(text, file.name)[1]:
        where = f"{file.name}:{entry.number}"
        parents = dict.fromkeys(entry.parent.terms[:1] if entry.parent else [], where)
        nodes.append(node := Node(entry.terms[0], entry.terms[0], where, parents, synonyms=tuple(entry.terms[1:])))
        for comment in entry.comments:
            if retired := _RETIRED.fullmatch(comment):
                node.deprecated, node.replaced_by = True, retired[1]
            elif renamed := _RENAMED.fullmatch(comment):
                node.name = renamed[1].strip()
    if not nodes:
        raise InputError("The file has no types under [events].", "List the event types in that section.")
    return ParsedTree(nodes, source=Source("brat", text.encode()))


def write(export: Export, stream: BinaryIO) -> None:
    given = master(export, "brat")
    text = given.content.decode() if given else _EMPTY
    top, entries, after = _parse(text, "")
    if not given:
        top.below, after = list(after), ["", "[attributes]", ""]
    added = [Term.of(type_, export.ontology) for type_ in (given.added if given else export.types)]
    edits = list(given.edits.values()) if given else []
    if any(term.definition or term.parents[1:] for term in added) or any(e.changes("definition") for e in edits):
        export.note("The brat format has no place for definitions or further parents, so they were left out.")
    writer = _Writer(export, top, entries, "\r" * text.partition("\n")[0].endswith("\r"))
    writer.add(added)
    for edit in edits:
        writer.apply(edit)
    stream.write("\n".join([*top.lines(), *after]).encode())


class _Writer:
    def __init__(self, export: Export, top: _Entry, entries: list[_Entry], line_end: str) -> None:
        self._export = export
        self._top = top
        self._end = line_end
        self._entries: dict[str, list[_Entry]] = {}
        for entry in entries:
            self._entries.setdefault(entry.terms[0], []).append(entry)
        self._uses = dict.fromkeys(self._entries, 1)

    def add(self, terms: list[Term]) -> None:
        for term in terms:
            word = self._word(term.name)
            self._entries[term.id] = [_Entry([word], word + self._end)]
        for term in terms:
            (entry,) = self._entries[term.id]
            self._home(term.parents).adopt(entry)
            if term.parents and term.parents[0] not in self._entries:
                entry.comments.append(f"# Under {self._export.type_name(term.parents[0])!r}{self._end}")
            if entry.terms[0] != term.name.replace(" ", "_"):
                entry.comments.append(f"# {term.name!r}{self._end}")
            if term.deprecated:
                self._mark(entry, term)

    def apply(self, edit: Edit) -> None:
        term, lost, gained = edit.after, edit.lost("parents"), edit.gained("parents")
        for entry in self._entries[term.id]:
            above = entry.parent.terms[:1] if entry.parent else []
            if (above[0] in lost) if above else gained:
                self._home(tuple(gained) or term.parents).adopt(entry)
            if edit.changes("name"):
                self._export.note("A renamed type keeps its brat term, and a comment has its new name.", term.name)
                entry.comments = [comment for comment in entry.comments if not _RENAMED.fullmatch(comment)]
                entry.comments.append(f"# ontograft: renamed to {' '.join(term.name.split())}{self._end}")
            if edit.changes("deprecated") or edit.changes("replaced_by"):
                self._mark(entry, term)

    def _home(self, parents: tuple[str, ...]) -> _Entry:
        return self._entries.get(parents[0], [self._top])[0] if parents else self._top

    def _mark(self, entry: _Entry, term: Term) -> None:
        """brat shows a type marked with ! but does not let anyone choose it. Files mark mere groups so too."""
        entry.comments = [comment for comment in entry.comments if not _RETIRED.fullmatch(comment)]
        entry.text = "!" * term.deprecated + entry.text.removeprefix("!")
        if term.deprecated:
            heirs = self._entries.get(term.replaced_by or "", [])
            replacement = f", replaced by {heirs[0].terms[0]}" if heirs else ""
            entry.comments.append(f"# ontograft: retired{replacement}{self._end}")

    def _word(self, name: str) -> str:
        """brat takes ASCII letters, digits, `_` and `-`, and no name twice."""
        letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        word = stem = re.sub(r"[^A-Za-z0-9_-]+", "_", letters) if re.search("[A-Za-z0-9]", letters) else "type"
        while word in self._uses:
            self._uses[stem] += 1
            word = f"{stem}_{self._uses[stem]}"
        self._uses[word] = 1
        if word != name:
            self._export.substituted("every name as it is", name, word)
        return word
