"""Ids as IRIs and as CURIEs."""

import re
from itertools import count
from urllib.parse import quote

from pyoxigraph import NamedNode

from ontograft.errors import InputError
from ontograft.model.ontology import DEFAULT_BASE, Ontology

OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
ONTOLOGY = f"{DEFAULT_BASE}ontology"
DEFINITION = f"{OBO}IAO_0000115"
REPLACED_BY = f"{OBO}IAO_0100001"

_CURIE = re.compile(r"([A-Za-z_][A-Za-z0-9_.-]*):(?!//)(.+)", re.DOTALL)
_OBO_IRI = re.compile(rf"{re.escape(OBO)}([A-Za-z][A-Za-z0-9]*)_(\w+)")
_PLAIN_LOCAL = re.compile(r"[A-Za-z0-9_%.-]+$")


def obo_curie(iri: str) -> str:
    """The CURIE of an OBO Foundry IRI. Any other stays as it is."""
    return f"{match[1]}:{match[2]}" if (match := _OBO_IRI.fullmatch(iri)) else iri


class Names:
    """Gives a tree's ids the forms that formats need, and remembers the prefixes that they used."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._ids: dict[str, str] = {}
        self._declared = {base: prefix for prefix, base in ontology.prefixes.items() if re.fullmatch(r"\w+", prefix)}
        self._given = list(self._declared)
        self._spare = (prefix for number in count(1) if (prefix := f"ns{number}") not in ontology.prefixes)
        self.prefixes: dict[str, str] = {}

    def is_iri(self, id: str) -> bool:
        source = self._ontology.source
        from_rdf = source and source.format in ("owl", "skos") and id in self._ontology and not self._ontology[id].new
        return bool(from_rdf or "://" in id or id.startswith("urn:")) and is_valid(id)

    def split(self, id: str) -> tuple[str, str] | None:
        """The prefix and the rest, if the id is a CURIE. `Conflict:Attack` is only a name."""
        match = _CURIE.fullmatch(id)
        if match and not self.is_iri(id) and (match[1] in self._ontology.prefixes or match[2].isdigit()):
            self.prefixes[match[1]] = self._ontology.base_iri(match[1])
            return match[1], match[2]
        return None

    def expanded(self, id: str) -> str:
        """The IRI that an id stands for, unchecked."""
        if self.is_iri(id):
            return id
        parts = self.split(id)
        return self.prefixes[parts[0]] + _escaped(parts[1]) if parts else DEFAULT_BASE + _escaped(id)

    def iri(self, id: str) -> str:
        iri = self.expanded(id)
        if iri != id and not is_valid(iri) and (parts := self.split(id)):
            cause = f"The prefix {parts[0]} stands for {self.prefixes[parts[0]]!r}, which is not an IRI."
            raise InputError(cause, "Give it a base such as https://example.org/events/.")
        if self._ids.setdefault(iri, id) != id:
            raise InputError(f"The ids {self._ids[iri]!r} and {id!r} are both the IRI {iri}.", "Change one of them.")
        return iri

    def curie(self, id: str) -> str:
        """A CURIE for any id, with a prefix made up where the tree declares none."""
        iri = self.iri(id)
        if (parts := self.split(id)) and re.fullmatch(r"\w+", parts[0]):
            return f"{parts[0]}:{_escaped(parts[1])}"
        if match := _OBO_IRI.fullmatch(iri):
            prefix, base = match[1], f"{OBO}{match[1]}_"
        elif bases := [b for b in self._given if iri.startswith(b) and _PLAIN_LOCAL.fullmatch(iri[len(b) :])]:
            prefix = self._declared[base := max(bases, key=len)]
        else:
            local = _PLAIN_LOCAL.search(iri[-2000:])
            base = iri.removesuffix(local[0]) if local else iri[:-1]
            if base not in self._declared:
                self._declared[base] = next(self._spare)
            prefix = self._declared[base]
        self.prefixes[prefix] = base
        return f"{prefix}:{iri.removeprefix(base)}"


def _escaped(local: str) -> str:
    # A part made of dots alone would mean a folder.
    return quote(local, safe="") if local.strip(".") else local.replace(".", "%2E")


def is_valid(iri: str) -> bool:
    try:
        NamedNode(iri)
    except ValueError:
        return False
    return True
