"""KGCL: the changes that lead from one tree to another, a statement a line. An export starts from nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.trees.iris import Names
from ontograft.formats.writing import Export

# The grammar has no escapes at all.
_APOSTROPHE = re.compile("'")
_LINE_BREAK = re.compile("[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")


def write(export: Export, stream: BinaryIO) -> None:
    stream.write(script(export, [Term.of(type_, export.ontology) for type_ in export.types]).encode())
    if export.new_types and not export.additions:
        export.note("These changes create the given types too. --additions keeps to the new ones.")


def script(export: Export, added: Sequence[Term], edits: Sequence[Edit] = (), removed: Sequence[Term] = ()) -> str:
    """Nodes are created first and deleted last, so that no statement names one that is not there."""
    writer = _Writer(export)
    statements = [f"create node {writer.curie(term.id)} {writer.literal(term.name)}" for term in added]
    changes = [
        *(Edit(Term(term.id, term.name), term) for term in added),
        *edits,
        *(Edit(Term(term.id, "", term.parents), Term(term.id, "")) for term in removed),
    ]
    statements += [statement for edit in changes for statement in writer.statements(edit)]
    statements += [f"delete {writer.curie(term.id)}" for term in removed]
    if prefixes := ", ".join(f"{prefix} for {base}" for prefix, base in sorted(writer.names.prefixes.items())):
        export.note(f"KGCL cannot declare prefixes, so the ontology that it is applied to must: {prefixes}")
    return "".join(f"{statement}\n" for statement in statements)


class _Writer:
    def __init__(self, export: Export) -> None:
        self._export = export
        self.names = Names(export.ontology)
        # The reference parser accepts a full IRI but silently drops it, so every type is a CURIE.
        self.curie = self.names.curie

    def literal(self, text: str) -> str:
        text = self._export.substitute(text, _APOSTROPHE, "’", "an apostrophe")
        return "'" + self._export.substitute(text, _LINE_BREAK, " ", "a line break") + "'"

    def statements(self, edit: Edit) -> Iterator[str]:
        before, after = edit.before, edit.after
        node = self.curie(after.id)
        if edit.changes("name"):
            yield f"rename {node} from {self.literal(before.name)} to {self.literal(after.name)}"
        # OAK passes over `move` in OBO files, so a move is written as its two edges.
        yield from (f"delete edge {node} rdfs:subClassOf {self.curie(id)}" for id in edit.lost("parents"))
        yield from (f"create edge {node} rdfs:subClassOf {self.curie(id)}" for id in edit.gained("parents"))
        if edit.changes("definition"):
            if not after.definition:
                yield f"remove definition for {node}"
            elif before.definition:
                yield f"change definition of {node} to {self.literal(after.definition)}"
            else:
                yield f"add definition {self.literal(after.definition)} to {node}"
        yield from (f"remove synonym {self.literal(text)} for {node}" for text in edit.lost("synonyms"))
        yield from (f"create exact synonym {self.literal(text)} for {node}" for text in edit.gained("synonyms"))
        if edit.changes("deprecated") or edit.changes("replaced_by"):
            # No statement takes away a replacement alone.
            if before.deprecated and not (after.deprecated and after.replaced_by):
                yield f"unobsolete {node}"
            if after.deprecated:
                replacement = f" with replacement {self.curie(after.replaced_by)}" if after.replaced_by else ""
                yield f"obsolete {node}{replacement}"
