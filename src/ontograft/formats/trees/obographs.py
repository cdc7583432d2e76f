"""OBO Graphs JSON. Only classes and their `is_a` edges make the tree."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from msgspec import Struct

from ontograft.formats.fields import Shape, as_shape, as_text
from ontograft.formats.file import File
from ontograft.formats.labels import spelling
from ontograft.formats.reading import at
from ontograft.formats.trees.build import Node, ParsedTree
from ontograft.formats.trees.edits import Edit, Term
from ontograft.formats.trees.iris import OBO, ONTOLOGY, REPLACED_BY, Names, obo_curie
from ontograft.formats.trees.master import master
from ontograft.formats.writing import Export
from ontograft.model.ontology import Source, local_name

_IS_A = ("is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf")
_FORMAT = "OBO Graphs JSON"


class _Value(Struct):
    val: str = ""
    pred: str = ""


class _Meta(Struct, rename="camel"):
    definition: _Value | None = None
    synonyms: list[_Value] | None = None
    basic_property_values: list[_Value] | None = None
    deprecated: bool | None = None


class _Node(Struct):
    id: str
    lbl: str | None = None
    type: str | None = None
    meta: _Meta | None = None


class _Edge(Struct):
    sub: str
    pred: str
    obj: str


class _Graph(Struct):
    nodes: list[Any] | None = None
    edges: list[Any] | None = None


def from_document(document: Mapping[str, Any], file: File) -> ParsedTree:
    graphs = as_shape(document["graphs"], list[_Graph], _FORMAT)
    all_edges = list(_shaped([graph.edges for graph in graphs], _Edge, file))
    edges = [(where, edge) for where, edge in all_edges if edge.pred in _IS_A]
    linked = {id for _, edge in edges for id in (edge.sub, edge.obj)}
    # Where a node states no type, its edges may show it to be a property or an individual.
    others = {edge.pred for _, edge in all_edges}
    others |= {
        id for _, edge in all_edges if edge.pred in ("subPropertyOf", "inverseOf") for id in (edge.sub, edge.obj)
    }
    others |= {edge.sub for _, edge in all_edges if edge.pred in ("type", "rdf:type")}
    nodes: dict[str, Node] = {}
    no_classes = set()
    for where, stated in _shaped([graph.nodes for graph in graphs], _Node, file):
        kind = spelling(stated.type or "")
        is_class = kind == "class" if kind else stated.id in linked or (stated.lbl and stated.id not in others)
        if is_class and not stated.id.endswith("owl#Thing"):
            nodes.setdefault(obo_curie(stated.id), _node(stated, where))
        else:
            no_classes.add(obo_curie(stated.id))
    no_classes -= nodes.keys()
    for where, edge in edges:
        child, parent = nodes.get(obo_curie(edge.sub)), obo_curie(edge.obj)
        if child and parent not in no_classes and not parent.endswith("owl#Thing"):
            child.parents.setdefault(parent, where)
    ids = (id for node in nodes.values() for id in (node.id, *node.parents) if ":" in id and "://" not in id)
    prefixes = {prefix: f"{OBO}{prefix}_" for id in ids if (prefix := id.partition(":")[0]) != "urn"}
    return ParsedTree(nodes.values(), prefixes, Source("obographs", file.text().encode()))


def _shaped(lists: list[list[Any] | None], shape: type[Shape], file: File) -> Iterator[tuple[str, Shape]]:
    for record in (record for records in lists for record in records or []):
        with at(where := getattr(record, "where", file.name)):
            yield where, as_shape(record, shape, _FORMAT)


def _node(stated: _Node, where: str) -> Node:
    id, meta = obo_curie(stated.id), stated.meta or _Meta()
    replacements = (value.val for value in meta.basic_property_values or [] if _is_replacement(value.pred))
    return Node(
        id,
        as_text(stated.lbl, "label") or local_name(id),
        where,
        definition=as_text(meta.definition.val, "definition") if meta.definition else None,
        synonyms=tuple(text for synonym in meta.synonyms or [] if (text := as_text(synonym.val, "synonym"))),
        deprecated=bool(meta.deprecated),
        replaced_by=next(map(obo_curie, replacements), None),
    )


def write(export: Export, stream: BinaryIO) -> None:
    given = master(export, "obographs")
    writer = _Writer(export, json.loads(given.content) if given else {"graphs": [{"id": ONTOLOGY}]})
    for edit in given.edits.values() if given else ():
        writer.apply(edit)
    for type_ in given.added if given else export.types:
        writer.apply(Edit(Term(type_.id, ""), Term.of(type_, export.ontology)))
    stream.write(json.dumps(writer.finished(), indent=2, ensure_ascii=False).encode() + b"\n")


class _Writer:
    def __init__(self, export: Export, document: Any) -> None:
        self._document = document
        self._names = Names(export.ontology)
        self._graphs = document["graphs"]
        self._first = self._graphs[0]
        self._links: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for edge in (edge for graph in self._graphs for edge in graph.get("edges") or [] if edge["pred"] in _IS_A):
            self._links.setdefault((obo_curie(edge["sub"]), obo_curie(edge["obj"])), []).append(edge)
        self._first |= {part: self._first.get(part) or [] for part in ("nodes", "edges")}
        nodes = [node for graph in self._graphs for node in graph.get("nodes") or []]
        self._nodes = {
            obo_curie(node["id"]): node for node in reversed(nodes) if spelling(node.get("type") or "") in ("class", "")
        }

    def apply(self, edit: Edit) -> None:
        term = edit.after
        if term.id not in self._nodes:
            self._nodes[term.id] = {"id": self._names.iri(term.id), "lbl": term.name, "type": "CLASS"}
            self._first["nodes"].append(self._nodes[term.id])
        node = self._nodes[term.id]
        if edit.changes("name"):
            node["lbl"] = term.name
        meta = node.pop("meta", None) or {}
        for key, value in self._meta(edit, meta):
            meta[key] = value
            if not value:
                del meta[key]
        node |= {"meta": meta} if meta else {}
        gained = [{"sub": node["id"], "pred": "is_a", "obj": self._spelt(id)} for id in edit.gained("parents")]
        for edge in (edge for id in edit.lost("parents") for edge in self._links.get((term.id, id), [])):
            # A type is shown under its first parent, so a new edge takes the old one's place.
            edge.clear()
            edge |= gained.pop(0) if gained else {}
        self._first["edges"] += gained

    def finished(self) -> Any:
        """The document, without the edges that were emptied."""
        for graph in self._graphs:
            if graph.get("edges"):
                graph["edges"] = list(filter(None, graph["edges"]))
        return self._document

    def _meta(self, edit: Edit, meta: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        term = edit.after
        if edit.changes("definition"):
            yield "definition", term.definition and (meta.get("definition") or {}) | {"val": term.definition}
        if edit.changes("synonyms"):
            kept = [
                entry
                for entry in meta.get("synonyms") or []
                if entry.get("val", "").strip() not in edit.lost("synonyms")
            ]
            yield "synonyms", kept + [{"pred": "hasExactSynonym", "val": text} for text in edit.gained("synonyms")]
        if edit.changes("replaced_by"):
            kept = [
                entry for entry in meta.get("basicPropertyValues") or [] if not _is_replacement(entry.get("pred", ""))
            ]
            new = [{"pred": REPLACED_BY, "val": self._spelt(term.replaced_by)}] if term.replaced_by else []
            yield "basicPropertyValues", kept + new
        if edit.changes("deprecated"):
            yield "deprecated", term.deprecated

    def _spelt(self, id: str) -> Any:
        """A file may write CURIEs where the format has IRIs, and an edge must spell a node as the file does."""
        return self._nodes[id]["id"] if id in self._nodes else self._names.iri(id)


def _is_replacement(property_: str) -> bool:
    return obo_curie(property_) == "IAO:0100001"
