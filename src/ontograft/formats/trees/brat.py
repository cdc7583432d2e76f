"""The `[events]` section of brat's annotation.conf."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from ontograft.errors import InputError
from ontograft.formats.file import File
from ontograft.formats.reading import Context
from ontograft.formats.trees.build import Draft, Node
from ontograft.formats.writing import Export
from ontograft.ontology import Source

_SECTION = re.compile(r"\s*\[(\w+)\]\s*")
_NOT_A_TYPE = re.compile(r"\s*+(#.*|-+|<[\w-]+>\s*=.*|)\s*", re.DOTALL)
_TYPE = re.compile(r"(\s*)!?(\S+)")


def read(file: File, context: Context) -> Draft:
    text = file.text()
    nodes = []
    above: list[tuple[int, str]] = []
    for index, indent, terms in _types(text.split("\n")):
        where = f"{file.name}:{index + 1}"
        # brat counts each whitespace character as one level.
        while above and above[-1][0] >= len(indent):
            above.pop()
        nodes.append(Node(terms[0], terms[0], where, {above[-1][1]: where} if above else {}, synonyms=tuple(terms[1:])))
        above.append((len(indent), terms[0]))
    if not nodes:
        raise InputError("The file has no types under [events].", "List the event types in that section.")
    return Draft(nodes, source=Source("brat", text.encode()))


def _types(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each event type's line, indentation and names."""
    section = None
    for index, line in enumerate(lines):
        if heading := _SECTION.fullmatch(line):
            section = heading[1].lower()
        elif section == "events" and not _NOT_A_TYPE.fullmatch(line) and (match := _TYPE.match(line)):
            yield index, match[1], [term for term in match[2].split("|") if term] or [match[2]]


def write(export: Export, stream: BinaryIO) -> None:
    original = export.original("brat")
    lines = original.decode().split("\n") if original else []
    given = {terms[0]: (index, indent) for index, indent, terms in _types(lines)}
    writer = _Writer(export, given)
    if any(t.definition or t.other_parents for t in (export.new_types if original else export.types)):
        export.note("The brat format has no place for definitions or further parents, so they were left out.")
    if not original:
        chosen = {type_.id for type_ in export.types}
        events = [line for type_ in export.types if type_.parent not in chosen for line in writer.lines(type_.id, "")]
        lines = ["[entities]", "", "[relations]", "", "[events]", "", *events, "", "[attributes]", ""]
    else:
        last = max(index for index, _ in given.values())
        graft = [type_ for type_ in export.new_types if not export.ontology[str(type_.parent)].new]
        end = "\r" * lines[0].endswith("\r")
        # Children go in directly below their parent, and so before any new top type that follows the same line.
        for type_ in sorted(graft, key=lambda type_: type_.parent not in given):
            index, indent = given.get(str(type_.parent), (last, None))
            lines[index] += "".join(
                f"\n{line}{end}" for line in writer.lines(type_.id, "" if indent is None else f"{indent}\t")
            )
    stream.write("\n".join(lines).encode())


class _Writer:
    def __init__(self, export: Export, taken: Iterable[str]) -> None:
        self._export = export
        self._uses = dict.fromkeys(taken, 1)

    def lines(self, id: str, indent: str) -> Iterator[str]:
        tree = self._export.ontology
        type_ = tree[id]
        if self._export.additions and not indent and self._export.parents(type_):
            yield f"# Under {tree[str(type_.parent)].name!r}"
        term = self._term(type_.name)
        if term != type_.name.replace(" ", "_"):
            yield f"# {type_.name!r}"
        # brat shows a type marked with ! but does not let anyone choose it.
        yield f"{indent}{'!' * type_.deprecated}{term}"
        for child in tree.children(id):
            yield from self.lines(child, f"{indent}\t")

    def _term(self, name: str) -> str:
        """brat takes ASCII letters, digits, `_` and `-`, and no name twice."""
        letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        term = stem = re.sub(r"[^A-Za-z0-9_-]+", "_", letters) if re.search("[A-Za-z0-9]", letters) else "type"
        while term in self._uses:
            self._uses[stem] += 1
            term = f"{stem}_{self._uses[stem]}"
        self._uses[term] = 1
        if term != name:
            self._export.substituted("every name as it is", name, term)
        return term
