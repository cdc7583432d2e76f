"""KGCL: the changes that create the types, a statement a line."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from ontograft.formats.trees.iris import Names
from ontograft.formats.writing import Export

# The grammar has no escapes at all.
_APOSTROPHE = re.compile("'")
_LINE_BREAK = re.compile("[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")


def write(export: Export, stream: BinaryIO) -> None:
    names = Names(export.ontology)
    stream.write("".join(f"{statement}\n" for statement in _statements(export, names)).encode())
    if prefixes := ", ".join(f"{prefix} for {base}" for prefix, base in sorted(names.prefixes.items())):
        export.note(f"KGCL cannot declare prefixes, so the ontology that it is applied to must: {prefixes}")
    if export.new_types and not export.additions:
        export.note("These changes create the given types too. --additions keeps to the new ones.")


def _statements(export: Export, names: Names) -> Iterator[str]:
    def literal(text: str) -> str:
        text = export.substitute(text, _APOSTROPHE, "’", "an apostrophe")
        return "'" + export.substitute(text, _LINE_BREAK, " ", "a line break") + "'"

    # The reference parser accepts a full IRI but silently drops it, so every type is a CURIE.
    yield from (f"create node {names.curie(type_.id)} {literal(type_.name)}" for type_ in export.types)
    for type_ in export.types:
        node = names.curie(type_.id)
        yield from (f"create edge {node} rdfs:subClassOf {names.curie(parent)}" for parent in export.parents(type_))
        if type_.definition:
            yield f"add definition {literal(type_.definition)} to {node}"
        yield from (f"create exact synonym {literal(synonym)} for {node}" for synonym in type_.synonyms)
        if type_.deprecated:
            yield f"obsolete {node}" + (
                f" with replacement {names.curie(type_.replaced_by)}" if type_.replaced_by else ""
            )
