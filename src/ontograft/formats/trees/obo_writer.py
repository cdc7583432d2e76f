"""Writing OBO 1.4."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.trees.iris import OBO, Names
from ontograft.formats.trees.master import master
from ontograft.formats.writing import Export

_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\f": "f"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}
_LAST_BACKSLASH = re.compile(r"(?<=\\)\Z")
_HEADER = "format-version: 1.4\n{idspaces}default-namespace: events\nontology: events\n"
# A quoted text may run over several lines.
_LINE = re.compile(r'((?:[ \t]*(?:def|synonym):\s*"(?:[^"\\]|\\.)*+")?[^\n]*)\n', re.DOTALL)
# A tag, its first value, and what follows, such as references. The value is a quoted text or an id.
_TEXT_CLAUSE = re.compile(r'\s*(def|synonym):\s*"((?:[^"\\]|\\.)*+)"(.*)', re.DOTALL)
_ID_CLAUSE = re.compile(r"\s*(\w+):[ \t]*(\w+://[^ \t\r{]*|(?:[^ \t\r\\!{]|\\.)*+)(.*)", re.DOTALL)
_AXIOMS = ("relationship", "intersection_of", "union_of", "disjoint_from", "equivalent_to")


def write(export: Export, stream: BinaryIO) -> None:
    writer = _Writer(export)
    given = master(export, "obo")
    terms = [Term.of(type_, export.ontology) for type_ in (given.added if given else export.types)]
    text = given.content.decode() if given else ""
    if given and given.edits:
        text, unstated = writer.edited(text, given.edits)
        terms = unstated + terms
    stanzas = "".join("\n" + "\n".join(writer.stanza(term)) + "\n" for term in terms)
    idspaces = "".join(
        f"idspace: {prefix} {base}\n"
        for prefix, base in sorted(writer.names.prefixes.items())
        if base != f"{OBO}{prefix}_" and not re.search(rf"^idspace:\s*{re.escape(prefix)}\s", text, re.MULTILINE)
    )
    if given:
        header_end = version.end() if (version := re.match(r"format-version:.*\n", text)) else 0
        text = text[:header_end] + idspaces + text[header_end:] + "\n" * (bool(terms) and not text.endswith("\n"))
    stream.write(((text or _HEADER.format(idspaces=idspaces)) + stanzas).encode())


class _Writer:
    def __init__(self, export: Export) -> None:
        self.export = export
        self.names = Names(export.ontology)

    def stanza(self, term: Term) -> Iterator[str]:
        yield "[Term]"
        yield f"id: {self._id(term.id)}"
        yield from self._clauses(Edit(Term(term.id, ""), term))

    def edited(self, text: str, edits: dict[str, Edit]) -> tuple[str, list[Term]]:
        """The file with its stanzas changed, and the edited terms that it only refers to."""
        waiting = dict(edits)
        stanzas: list[list[str]] = [[]]
        for line in _LINE.findall(text + "\n"):
            if line.lstrip().startswith("["):
                stanzas.append([])
            stanzas[-1].append(line)
        for lines in stanzas[1:]:
            id = next((value for tag, value, _ in map(_clause, lines) if tag == "id"), "")
            if id in edits and lines[0].lstrip().startswith("[Term]"):
                lines[:] = self._edited(lines, edits[id], waiting.pop(id, None) is not None)
        return "\n".join(line for lines in stanzas for line in lines), [edit.after for edit in waiting.values()]

    def _edited(self, lines: list[str], edit: Edit, is_first: bool) -> list[str]:
        """A new clause takes the place of the one that it replaces, or else ends the stanza."""
        tree, after = self.export.ontology, edit.after
        retired = after.deprecated and edit.changes("deprecated")
        # The format gives an obsolete term no parents, but live terms must not be cut off from the tree.
        loose = retired and all(tree[id].deprecated for id in tree.descend(after.id))
        new = [line for line in self._clauses(edit) if is_first and not (loose and line.startswith("is_a:"))]
        end = "\r" * lines[0].endswith("\r")
        kept = []
        for line in lines:
            tag, value, rest = _clause(line)
            stale = {
                "name": edit.changes("name"),
                "def": edit.changes("definition"),
                "synonym": value in edit.lost("synonyms"),
                "is_a": loose or value in edit.lost("parents"),
                "is_obsolete": edit.changes("deprecated"),
                "replaced_by": edit.changes("replaced_by"),
            }
            if not stale.get(tag):
                kept.append(line)
            elif successor := next((clause for clause in new if clause.startswith(f"{tag}:")), None):
                new.remove(successor)
                kept.append(successor.removesuffix(" []") + rest if tag == "def" else successor + end)
            if retired and tag in _AXIOMS:
                self.export.note("A retired term keeps its other axioms, which OBO checkers will report.", after.id)
        last = max(index for index, line in enumerate(kept) if line.strip()) + 1
        return [*kept[:last], *(line + end for line in new), *kept[last:]]

    def _clauses(self, edit: Edit) -> Iterator[str]:
        term = edit.after
        if edit.changes("name"):
            yield f"name: {_escaped(term.name, '!{}')}"
        if term.definition and edit.changes("definition"):
            yield f"def: {self._quoted(term.definition)} []"
        yield from (f"synonym: {self._quoted(synonym)} EXACT []" for synonym in edit.gained("synonyms"))
        yield from (f"is_a: {self._id(parent)}" for parent in edit.gained("parents"))
        if term.deprecated and edit.changes("deprecated"):
            yield "is_obsolete: true"
        if term.replaced_by and edit.changes("replaced_by"):
            yield f"replaced_by: {self._id(term.replaced_by)}"

    def _id(self, id: str) -> str:
        if self.names.is_iri(id) and "://" in id:
            return id
        parts = self.names.split(id) or [id]
        return ":".join(_escaped(part, ' !{}":[],') for part in parts)

    def _quoted(self, text: str) -> str:
        # Common parsers take even an escaped backslash before the closing quote as escaping the quote.
        text = self.export.substitute(text, _LAST_BACKSLASH, " ", "a backslash at the end of a text")
        return '"' + _escaped(text, '"') + '"'


def _clause(line: str) -> tuple[str, str, str]:
    if not (match := (text := _TEXT_CLAUSE.match(line)) or _ID_CLAUSE.match(line)):
        return "", "", ""
    value = re.sub(r"\\(.)", lambda escape: _UNESCAPES.get(escape[1], escape[1]), match[2])
    return match[1], value.strip() if text else value, match[3]


def _escaped(text: str, special: str) -> str:
    return re.sub(rf"[\\\n\r\t\f{re.escape(special)}]", lambda match: "\\" + _ESCAPES.get(match[0], match[0]), text)
