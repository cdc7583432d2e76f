"""Statements from RDF/XML, Turtle, N-Triples and JSON-LD. Nothing that a file names is ever fetched."""

import io
import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import Quad, RdfFormat, parse

from ontograft.errors import InputError
from ontograft.formats import limits, xml_files
from ontograft.formats.recognise import is_xml
from ontograft.formats.trees.iris import OBO, OBO_IN_OWL, ONTOLOGY

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
DCTERMS = "http://purl.org/dc/terms/"
PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "dcterms": DCTERMS, "obo": OBO, "oboInOwl": OBO_IN_OWL}
_SINGLE_QUOTED_ENTITY = re.compile(rb"(<!ENTITY\s++\S{1,200}+\s++)'([^']*+)'")


class Document:
    """An RDF file. `prefixes` is complete once its statements have been read."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content = content.removeprefix(b"\xef\xbb\xbf")
        self.name = name
        self.prefixes: dict[str, str] = {}
        head = self.content[:4096].decode(errors="replace")
        is_json = re.match(r"\s*+(\{|\[\s*+\{)", head)
        self.syntax = RdfFormat.RDF_XML if is_xml(head) else RdfFormat.JSON_LD if is_json else RdfFormat.TURTLE
        self._root = ""
        if self.syntax == RdfFormat.RDF_XML:
            xml_files.scan(self.content, name, self._see_element)
        else:
            self._check_depth()

    def statements(self, base: str | None = ONTOLOGY) -> Iterator[tuple[int, Quad]]:
        """Each statement with the line that the parser had reached."""
        feed: Any = _LineFeed(self._with_double_quotes() if self._root else self.content)
        parser = parse(feed, self.syntax, base_iri=base)
        try:
            for statement in parser:
                yield feed.line, statement
        except SyntaxError as error:
            detail = re.sub(r"^Parser error (at|between) line [^:]*: ", "", error.msg)
            if self.syntax == RdfFormat.JSON_LD and "remote context" in detail:
                detail = "it needs a context from elsewhere, which ontograft never fetches"
            cause = f"This is not valid {self.syntax.name}: {detail}."
            raise InputError(
                cause, "Correct it, or save the file again.", f"{self.name}:{error.lineno or feed.line}"
            ) from None
        except MemoryError:
            raise limits.too_large("A value", 16 * limits.MEGABYTE, f"{self.name}:{feed.line}") from None
        self.prefixes |= parser.prefixes

    def _with_double_quotes(self) -> bytes:
        """pyoxigraph reads no entity whose value is in single quotes."""
        return _SINGLE_QUOTED_ENTITY.sub(lambda m: b'%b"%b"' % (m[1], m[2].replace(b'"', b"&quot;")), self.content)

    def _see_element(self, tag: str, attributes: dict[str, str], line: int) -> None:
        if self._root:
            return
        self._root = tag
        self.prefixes = {key[6:]: value for key, value in attributes.items() if key.startswith("xmlns:")}
        if tag == "Ontology":
            remedy = "Convert it with `robot convert --format owl`, or save it from Protégé as RDF/XML."
            raise InputError("This is OWL/XML, which ontograft does not read.", remedy, f"{self.name}:{line}")
        if RDF not in attributes.values():
            cause = f"The XML starts with <{tag}> and is not RDF."
            raise InputError(cause, "Give OWL or SKOS, or save the tree as a table.", f"{self.name}:{line}")

    def _check_depth(self) -> None:
        """The parser recurses on statements within statements."""
        depth = 0
        for mark in re.finditer(rb"<<|>>", self.content):
            depth = max(0, depth + (1 if mark[0] == b"<<" else -1))
            if depth > limits.NESTING:
                line = self.content.count(b"\n", 0, mark.start()) + 1
                raise limits.too_deep(f"{self.name}:{line}")


class _LineFeed:
    """Hands the parser one line at a time, since it does not say where a statement stands."""

    def __init__(self, content: bytes) -> None:
        self._stream = io.BytesIO(content)
        self._at_start = True
        self.line = 0

    def read(self, size: int) -> bytes:
        if piece := self._stream.readline(size):
            self.line += self._at_start
            self._at_start = piece.endswith(b"\n")
        return piece
