"""Edits of given types, applied to the statements of an OWL or SKOS file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from ontograft.formats.trees import rdf
from ontograft.formats.trees.edits import Edit
from ontograft.formats.trees.rdf_syntax import OWL, RDF, RDFS, SKOS

_ANNOTATED = [NamedNode(f"{OWL}annotated{part}") for part in ("Source", "Property", "Target")]


class Statements:
    """A file's statements. An edit replaces those that it can in place, and drops the others that it makes untrue."""

    def __init__(self, given: Sequence[Triple], languages: Sequence[str], safe: Callable[[str], str]) -> None:
        self._given = given
        self._languages = languages
        self._safe = safe
        self._about: dict[Any, list[Triple]] = defaultdict(list)
        for triple in given:
            self._about[triple.subject].append(triple)
        self.swaps: dict[Triple, Triple | None] = {}

    def apply(self, edit: Edit, iri: Callable[[str], str]) -> set[str]:
        """Returns the fields whose new values are in place, and so need no further statement."""
        id, before, after = iri(edit.after.id), edit.before, edit.after
        done = set()
        for field, properties in (("name", rdf.NAME), ("definition", rdf.DEFINITIONS)):
            if not edit.changes(field) or self._reword(id, properties, getattr(before, field), getattr(after, field)):
                done.add(field)
        for synonym in edit.lost("synonyms"):
            self._reword(id, rdf.SYNONYMS, synonym, None)
        if edit.changes("name"):
            # SKOS forbids an alternative label that equals the preferred one.
            self._reword(id, [f"{SKOS}altLabel"], after.name, None)
        gained = [NamedNode(iri(parent)) for parent in edit.gained("parents")]
        for parent in map(iri, edit.lost("parents")):
            links = self._find(id, [f"{RDFS}subClassOf", f"{SKOS}broader"], parent)
            self._drop([*links, *self._find(parent, [f"{SKOS}narrower"], id)])
            if links and gained:
                # The first parent is the one under which a type is shown.
                self.swaps[links[0]] = Triple(links[0].subject, links[0].predicate, gained.pop(0))
        if after.parents and not before.parents:
            tops = [t for t in self._given if t.object == NamedNode(id) and t.predicate.value == f"{SKOS}hasTopConcept"]
            self._drop([*tops, *self._find(id, [f"{SKOS}topConceptOf"])])
        if edit.changes("deprecated"):
            self._drop([*self._find(id, rdf.DEPRECATED), *self._find(id, [f"{RDF}type"], f"{OWL}DeprecatedClass")])
        if edit.changes("replaced_by"):
            self._drop(self._find(id, rdf.REPLACEMENTS))
        return done

    def is_declared(self, id: str, kinds: Iterable[str]) -> bool:
        return any(self._find(id, [f"{RDF}type"], kind) for kind in kinds)

    def result(self) -> Iterator[Triple]:
        swaps = self.swaps | dict(self._annotations())
        return (revised for triple in self._given if (revised := swaps.get(triple, triple)) is not None)

    def _annotations(self) -> Iterator[tuple[Triple, Triple | None]]:
        """OWL tools would restore an old statement from its annotations. Those of a text follow it, and others go."""
        changed = {tuple(triple): revised for triple, revised in self.swaps.items()}
        for subject, triples in self._about.items() if changed else ():
            values = {triple.predicate: triple.object for triple in triples}
            if (stated := tuple(map(values.get, _ANNOTATED))) not in changed or not isinstance(subject, BlankNode):
                continue
            if (revised := changed[stated]) is not None and isinstance(revised.object, Literal):
                target = _ANNOTATED[2]
                yield Triple(subject, target, values[target]), Triple(subject, target, revised.object)
            else:
                yield from ((triple, None) for triple in triples)

    def _reword(self, id: str, properties: Iterable[str], old: str | None, new: str | None) -> bool:
        """Change a text in the language that was read. The same spelling in another language stays."""
        matches = [(t, t.object) for t in self._find(id, properties, old) if old and isinstance(t.object, Literal)]
        tags = [text.language or "" for _, text in matches]
        tag = next((tag for tag in [*self._languages, *tags] if tag in tags), None)
        for triple, text in matches:
            if (text.language or "") == tag:
                kind: dict[str, Any] = {"language": tag} if tag else {"datatype": text.datatype}
                worded = new and Literal(self._safe(new), **kind)
                self.swaps[triple] = Triple(triple.subject, triple.predicate, worded) if worded else None
        return bool(matches)

    def _find(self, id: str, properties: Iterable[str], value: str | None = None) -> list[Triple]:
        return [
            triple
            for triple in self._about.get(NamedNode(id), [])
            if triple.predicate.value in properties
            and (value is None or getattr(triple.object, "value", "").strip() == value)
        ]

    def _drop(self, triples: Iterable[Triple]) -> None:
        self.swaps |= dict.fromkeys(triples)
