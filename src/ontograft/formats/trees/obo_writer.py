"""Writing OBO 1.4."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from ontograft.formats.trees.iris import OBO, Names
from ontograft.formats.writing import Export
from ontograft.ontology import EventType

_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\f": "f"}
_LAST_BACKSLASH = re.compile(r"(?<=\\)\Z")
_HEADER = "format-version: 1.4\n{idspaces}default-namespace: events\nontology: events\n"


def write(export: Export, stream: BinaryIO) -> None:
    names = Names(export.ontology)
    original = export.original("obo")
    terms = "".join(
        "\n" + "\n".join(_term(t, export, names)) + "\n" for t in (export.new_types if original else export.types)
    )
    text = original.decode() if original else ""
    idspaces = "".join(
        f"idspace: {prefix} {base}\n"
        for prefix, base in sorted(names.prefixes.items())
        if base != f"{OBO}{prefix}_" and not re.search(rf"^idspace:\s*{re.escape(prefix)}\s", text, re.MULTILINE)
    )
    if original:
        header_end = version.end() if (version := re.match(r"format-version:.*\n", text)) else 0
        text = text[:header_end] + idspaces + text[header_end:] + "\n" * (bool(terms) and not text.endswith("\n"))
    stream.write(((text or _HEADER.format(idspaces=idspaces)) + terms).encode())


def _term(type_: EventType, export: Export, names: Names) -> Iterator[str]:
    yield "[Term]"
    yield f"id: {_id(type_.id, names)}"
    yield f"name: {_escaped(type_.name, '!{}')}"
    if type_.definition:
        yield f"def: {_quoted(type_.definition, export)} []"
    yield from (f"synonym: {_quoted(synonym, export)} EXACT []" for synonym in type_.synonyms)
    yield from (f"is_a: {_id(parent, names)}" for parent in export.parents(type_))
    if type_.deprecated:
        yield "is_obsolete: true"
    if type_.replaced_by:
        yield f"replaced_by: {_id(type_.replaced_by, names)}"


def _id(id: str, names: Names) -> str:
    if names.is_iri(id) and "://" in id:
        return id
    parts = names.split(id) or [id]
    return ":".join(_escaped(part, ' !{}":[],') for part in parts)


def _quoted(text: str, export: Export) -> str:
    # Common parsers take even an escaped backslash before the closing quote as escaping the quote.
    text = export.substitute(text, _LAST_BACKSLASH, " ", "a backslash at the end of a text")
    return '"' + _escaped(text, '"') + '"'


def _escaped(text: str, special: str) -> str:
    return re.sub(rf"[\\\n\r\t\f{re.escape(special)}]", lambda match: "\\" + _ESCAPES.get(match[0], match[0]), text)
