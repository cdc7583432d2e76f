"""Writing OWL, as RDF/XML or Turtle, and SKOS."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from ontograft.errors import InputError
from ontograft.formats.trees.iris import DEFINITION, OBO_IN_OWL, ONTOLOGY, REPLACED_BY, Names, is_valid
from ontograft.formats.trees.rdf_syntax import DCTERMS, OWL, PREFIXES, RDF, RDFS, SKOS, Document
from ontograft.formats.writing import Export
from ontograft.ontology import EventType

Term = str | Literal | BlankNode
Statement = tuple[str, str, Term]

_A = f"{RDF}type"
_SYNONYM = f"{OBO_IN_OWL}hasExactSynonym"
_TITLE = Literal("Event types")
_DESCRIPTION = Literal("A tree of event types, written by ontograft.")
_XML_END = b"</rdf:RDF>"
_PREFIX = re.compile(r"(?!xml)[A-Za-z]([\w.-]*\w)?", re.ASCII)


def write(export: Export, stream: BinaryIO) -> None:
    vocabulary = "skos" if export.format == "skos" else "owl"
    syntax = RdfFormat.RDF_XML if export.format == "owl" else RdfFormat.TURTLE
    source = export.ontology.source
    writer = _Writer(export, Document(source.content, "") if source and source.format == vocabulary else None)
    if writer.document and export.original(vocabulary) is not None:
        stream.write(writer.extended(writer.document, syntax))
    else:
        statements = [*writer.header(), *writer.describe(export.types)]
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
        self.given_scheme = next((scheme.value for scheme in schemes if isinstance(scheme, NamedNode)), None)
        self.scheme = self.given_scheme or (None if document else ONTOLOGY)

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

    def describe(self, types: Iterable[EventType]) -> list[Statement]:
        statements = [s for type_ in types for s in (self._concept(type_) if self.is_skos else self._class(type_))]
        used = {property_ for _, property_, _ in statements}.intersection([DEFINITION, _SYNONYM, REPLACED_BY])
        return [(property_, _A, f"{OWL}AnnotationProperty") for property_ in sorted(used)] + statements

    def extended(self, document: Document, syntax: RdfFormat) -> bytes:
        """The input with the new types added. Where it can be, the input stays as it was, byte for byte."""
        given = set(self.given)
        added = [triple for triple in map(_triple, self.describe(self.export.new_types)) if triple not in given]
        if document.syntax == syntax and _stands_alone(document):
            if not added:
                return document.content
            if syntax == RdfFormat.TURTLE:
                return document.content + b"\n" + _serialised(added, syntax, PREFIXES | self.prefixes())
            before, end, after = document.content.rpartition(_XML_END)
            if end:
                # Only the prefixes that the file's root declares are in scope here.
                elements = _serialised(added, syntax, document.prefixes).split(b"\n", 2)[2]
                return before + elements.rpartition(_XML_END)[0] + end + after
        return _serialised([*self._steady(), *added], syntax, PREFIXES | self.prefixes())

    def _steady(self) -> Iterator[Triple]:
        """The input's statements, with blank nodes named in order in place of the parser's random names."""
        blanks: dict[BlankNode, BlankNode] = {}

        def steady(term: Any) -> Any:
            if isinstance(term, Triple):
                return Triple(*map(steady, term))
            if isinstance(term, Literal) and (safe := self._safe(term.value)) != term.value:
                return Literal(safe, language=term.language)
            return blanks.setdefault(term, BlankNode(f"b{len(blanks)}")) if isinstance(term, BlankNode) else term

        return map(steady, self.given)

    def _class(self, type_: EventType) -> Iterator[Statement]:
        iri = self.names.iri(type_.id)
        yield iri, _A, f"{OWL}Class"
        yield iri, f"{RDFS}label", self._text(type_.name)
        yield from ((iri, f"{RDFS}subClassOf", self.names.iri(parent)) for parent in self.export.parents(type_))
        yield from self._details(type_, DEFINITION, _SYNONYM, REPLACED_BY)

    def _concept(self, type_: EventType) -> Iterator[Statement]:
        iri = self.names.iri(type_.id)
        parents = self.export.parents(type_)
        yield iri, _A, f"{SKOS}Concept"
        yield iri, f"{SKOS}prefLabel", self._text(type_.name)
        yield from ((iri, f"{SKOS}broader", self.names.iri(parent)) for parent in parents)
        yield from self._details(type_, f"{SKOS}definition", f"{SKOS}altLabel", f"{DCTERMS}isReplacedBy")
        if self.scheme:
            yield iri, f"{SKOS}inScheme", self.scheme
            if not parents:
                yield iri, f"{SKOS}topConceptOf", self.scheme
                yield self.scheme, f"{SKOS}hasTopConcept", iri

    def _details(self, type_: EventType, definition: str, synonym: str, replacement: str) -> Iterator[Statement]:
        iri = self.names.iri(type_.id)
        if type_.definition:
            yield iri, definition, self._text(type_.definition)
        # SKOS forbids an alternative label that equals the preferred one.
        yield from (
            (iri, synonym, self._text(text)) for text in type_.synonyms if not self.is_skos or text != type_.name
        )
        if type_.deprecated:
            yield iri, f"{OWL}deprecated", Literal(True)
        if type_.replaced_by:
            yield iri, replacement, self.names.iri(type_.replaced_by)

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


def _serialised(statements: Iterable[Triple], syntax: RdfFormat, prefixes: dict[str, str]) -> bytes:
    triples = list(statements)
    iris = "".join({str(term) for triple in triples for term in triple if isinstance(term, NamedNode)})
    usable = {p: base for p, base in prefixes.items() if _PREFIX.fullmatch(p) and f"<{base}" in iris and is_valid(base)}
    content = serialize(triples, format=syntax, prefixes=usable) or b""
    # An XML parser would read a bare carriage return as a line feed.
    return content.replace(b"\r", b"&#13;").rstrip(b"\n") + b"\n"
