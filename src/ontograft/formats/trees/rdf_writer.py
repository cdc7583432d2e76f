"""Writing OWL, as RDF/XML or Turtle, and SKOS."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from msgspec.structs import replace
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from ontograft.errors import InputError
from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.trees.iris import DEFINITION, OBO_IN_OWL, ONTOLOGY, REPLACED_BY, Names, is_valid
from ontograft.formats.trees.master import Master, master
from ontograft.formats.trees.rdf_edits import Statements
from ontograft.formats.trees.rdf_syntax import DCTERMS, OWL, PREFIXES, RDF, RDFS, SKOS, Document
from ontograft.formats.writing import Export
from ontograft.model.ontology import EventType

Statement = tuple[str, str, str | Literal]

_A = f"{RDF}type"
_SYNONYM = f"{OBO_IN_OWL}hasExactSynonym"
# For a type's kind, name, parent, definition, synonym and replacement.
_OWL_TERMS = (f"{OWL}Class", f"{RDFS}label", f"{RDFS}subClassOf", DEFINITION, _SYNONYM, REPLACED_BY)
_SKOS_TERMS = (
    *(SKOS + name for name in ("Concept", "prefLabel", "broader", "definition", "altLabel")),
    f"{DCTERMS}isReplacedBy",
)
_TITLE = Literal("Event types")
_DESCRIPTION = Literal("A tree of event types, written by ontograft.")
_XML_END = b"</rdf:RDF>"
# Strings and IRIs are matched too, since what looks like a comment inside them is none.
_TURTLE_COMMENT = re.compile(rb"""(#[^\r\n]*)|<[^<>\s]*>|\\.|("{3}|'{3}|"|')(?:\\.|(?!\2).)*+\2""", re.DOTALL)
_XML_COMMENT = re.compile(rb"(<!--.*?-->)|<!\[CDATA\[.*?]]>", re.DOTALL)
_PREFIX = re.compile(r"(?!xml)[A-Za-z]([\w.-]*\w)?", re.ASCII)


def write(export: Export, stream: BinaryIO) -> None:
    vocabulary = "skos" if export.format == "skos" else "owl"
    syntax = RdfFormat.RDF_XML if export.format == "owl" else RdfFormat.TURTLE
    source = export.ontology.source
    writer = _Writer(export, Document(source.content, "") if source and source.format == vocabulary else None)
    if writer.document and (given := master(export, vocabulary)):
        stream.write(writer.revised(writer.document, given, syntax))
    else:
        statements = [*writer.header(), *writer.declared(writer.describe(export.types))]
        stream.write(_serialised(map(_triple, statements), syntax, PREFIXES | writer.prefixes()))


class _Writer:
    def __init__(self, export: Export, document: Document | None) -> None:
        self.export = export
        self.document = document
        self.names = Names(export.ontology)
        self.is_skos = export.format == "skos"
        self.language = export.ontology.source.language if export.ontology.source else None
        self.given = [statement.triple for _, statement in document.statements()] if document else []
        schemes = (t.subject for t in self.given if t.object == NamedNode(f"{SKOS}ConceptScheme"))
        named = (scheme.value for scheme in schemes if isinstance(scheme, NamedNode))
        self.scheme = next(named, None if document else ONTOLOGY)

    def prefixes(self) -> dict[str, str]:
        given = self.document.prefixes if self.document else {}
        return {
            p: base
            for p, base in (given | self.names.prefixes).items()
            if p not in PREFIXES and base not in PREFIXES.values()
        }

    def header(self) -> Iterator[Statement]:
        if not self.is_skos:
            iri = ONTOLOGY + "-additions" * self.export.additions
            yield iri, _A, f"{OWL}Ontology"
            yield iri, f"{DCTERMS}title", _TITLE
            yield iri, f"{DCTERMS}description", _DESCRIPTION
            yield from ((f"{DCTERMS}{name}", _A, f"{OWL}AnnotationProperty") for name in ("title", "description"))
        elif self.scheme == ONTOLOGY:
            yield ONTOLOGY, _A, f"{SKOS}ConceptScheme"
            yield ONTOLOGY, f"{DCTERMS}title", _TITLE

    def describe(self, types: Iterable[EventType]) -> Iterator[Statement]:
        for type_ in types:
            yield from self._statements(Edit(Term(type_.id, ""), Term.of(type_, self.export.ontology)))

    def declared(self, statements: Iterable[Statement]) -> list[Statement]:
        """The statements, after declarations of the annotation properties that they use."""
        statements = list(statements)
        used = {property_ for _, property_, _ in statements}.intersection([DEFINITION, _SYNONYM, REPLACED_BY])
        return [(property_, _A, f"{OWL}AnnotationProperty") for property_ in sorted(used)] + statements

    def revised(self, document: Document, given: Master, syntax: RdfFormat) -> bytes:
        """The input with the edits and the new types. Where it only gains statements, it stays byte for byte."""
        source = self.export.ontology.source
        asked = [source.asked_language] if source and source.asked_language else []
        statements = Statements(self.given, [*asked, "", self.language or ""], self._safe)
        kinds = [f"{SKOS}Concept"] if self.is_skos else [f"{OWL}Class", f"{RDFS}Class"]
        new: list[Statement] = []
        for id, edit in given.edits.items():
            in_place = statements.apply(edit, self.names.iri)
            before = replace(edit.before, **{field: getattr(edit.after, field) for field in in_place})
            new += self._statements(Edit(before, edit.after), statements.is_declared(self.names.iri(id), kinds))
        kept = list(statements.result())
        stated = set(kept)
        new += self.describe(given.added)
        declared = {t.object for t in kept if t.predicate.value == _A}
        if new and not self.is_skos and declared.isdisjoint(map(NamedNode, kinds)):
            # Where no class is declared, every subclass counts as one. Beside a declared class it would no longer.
            children = (t.subject for t in kept if t.predicate.value == f"{RDFS}subClassOf")
            new += [(child.value, _A, kinds[0]) for child in children if isinstance(child, NamedNode)]
        added = [triple for triple in map(_triple, dict.fromkeys(self.declared(new))) if triple not in stated]
        if document.syntax == syntax and statements.swaps:
            self.export.note(
                "Types of the input have changed, so the file keeps its statements and comments but not its layout."
            )
        elif document.syntax == syntax and _stands_alone(document):
            if not added:
                return document.content
            if syntax == RdfFormat.TURTLE:
                return document.content + b"\n" + _serialised(added, syntax, PREFIXES | self.prefixes())
            head, end, tail = document.content.rpartition(_XML_END)
            if end:
                # Only the prefixes that the file's root declares are in scope here.
                elements = _serialised(added, syntax, document.prefixes).split(b"\n", 2)[2]
                return head + elements.rpartition(_XML_END)[0] + end + tail
        content = _serialised([*self._steady(kept), *added], syntax, PREFIXES | self.prefixes())
        self.export.keeps_source = document.syntax == syntax
        return _with_comments(content, document) if document.syntax == syntax else content

    def _steady(self, triples: Iterable[Triple]) -> Iterator[Triple]:
        """The input's statements, with blank nodes named in order in place of the parser's random names."""
        blanks: dict[BlankNode, BlankNode] = {}

        def steady(term: Any) -> Any:
            if isinstance(term, Triple):
                return Triple(*map(steady, term))
            if isinstance(term, Literal) and (safe := self._safe(term.value)) != term.value:
                return Literal(safe, language=term.language)
            return blanks.setdefault(term, BlankNode(f"b{len(blanks)}")) if isinstance(term, BlankNode) else term

        return map(steady, triples)

    def _statements(self, edit: Edit, is_declared: bool = False) -> Iterator[Statement]:
        """What the type gains by an edit."""
        term, iri = edit.after, self.names.iri(edit.after.id)
        kind, label, parent, definition, synonym, replacement = _SKOS_TERMS if self.is_skos else _OWL_TERMS
        if not is_declared:
            yield iri, _A, kind
        if edit.changes("name"):
            yield iri, label, self._text(term.name)
        yield from ((iri, parent, self.names.iri(id)) for id in edit.gained("parents"))
        if term.definition and edit.changes("definition"):
            yield iri, definition, self._text(term.definition)
        # SKOS forbids an alternative label that equals the preferred one.
        synonyms = (text for text in edit.gained("synonyms") if not self.is_skos or text != term.name)
        yield from ((iri, synonym, self._text(text)) for text in synonyms)
        if term.deprecated and edit.changes("deprecated"):
            yield iri, f"{OWL}deprecated", Literal(True)
        if term.replaced_by and edit.changes("replaced_by"):
            yield iri, replacement, self.names.iri(term.replaced_by)
        if self.is_skos and self.scheme:
            if not is_declared:
                yield iri, f"{SKOS}inScheme", self.scheme
            if not term.parents and (edit.before.parents or not is_declared):
                yield iri, f"{SKOS}topConceptOf", self.scheme
                yield self.scheme, f"{SKOS}hasTopConcept", iri

    def _text(self, text: str) -> Literal:
        return Literal(self._safe(text), language=self.language)

    def _safe(self, text: str) -> str:
        return self.export.xml_safe(text) if self.export.format == "owl" else text


def _triple(statement: Statement) -> Triple:
    subject, property_, target = statement
    return Triple(NamedNode(subject), NamedNode(property_), NamedNode(target) if isinstance(target, str) else target)


def _stands_alone(document: Document) -> bool:
    """Whether the file's IRIs are absolute. Relative ones would mean something else beside the added statements."""
    with suppress(InputError):
        return all(True for _ in document.statements(base=None))
    return False


def _with_comments(content: bytes, document: Document) -> bytes:
    """The parser drops a file's comments, so they are gathered at the end."""
    is_xml = document.syntax == RdfFormat.RDF_XML
    matches = (_XML_COMMENT if is_xml else _TURTLE_COMMENT).finditer(document.content)
    comments = b"".join(match[1] + b"\n" for match in matches if match[1])
    head, end, tail = content.rpartition(_XML_END) if is_xml else (content, b"", b"")
    return head + comments + end + tail


def _serialised(statements: Iterable[Triple], syntax: RdfFormat, prefixes: dict[str, str]) -> bytes:
    triples = list(statements)
    iris = "".join({str(term) for triple in triples for term in triple if isinstance(term, NamedNode)})
    usable = {p: base for p, base in prefixes.items() if _PREFIX.fullmatch(p) and f"<{base}" in iris and is_valid(base)}
    content = serialize(triples, format=syntax, prefixes=usable) or b""
    # An XML parser would read a bare carriage return as a line feed.
    return content.replace(b"\r", b"&#13;").rstrip(b"\n") + b"\n"
