"""OBO Graphs JSON. Only classes and their `is_a` edges make the tree."""

import codecs
import json
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from msgspec import Struct

from ontograft.formats.fields import Shape, as_shape, as_text
from ontograft.formats.file import File
from ontograft.formats.reading import at
from ontograft.formats.trees.build import Draft, Node
from ontograft.formats.trees.iris import OBO, ONTOLOGY, REPLACED_BY, Names, obo_curie
from ontograft.formats.writing import Export
from ontograft.ontology import EventType, Source, local_name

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


def from_document(document: Mapping[str, Any], file: File) -> Draft:
    graphs = as_shape(document["graphs"], list[_Graph], _FORMAT)
    edges = [(where, edge) for where, edge in _shaped([g.edges for g in graphs], _Edge, file) if edge.pred in _IS_A]
    linked = {id for _, edge in edges for id in (edge.sub, edge.obj)}
    nodes: dict[str, Node] = {}
    for where, stated in _shaped([graph.nodes for graph in graphs], _Node, file):
        is_class = stated.type == "CLASS" if stated.type else stated.lbl or stated.id in linked
        if is_class and not stated.id.endswith("owl#Thing"):
            nodes.setdefault(obo_curie(stated.id), _node(stated, where))
    for where, edge in edges:
        if (child := nodes.get(obo_curie(edge.sub))) and not edge.obj.endswith("owl#Thing"):
            child.parents.setdefault(obo_curie(edge.obj), where)
    ids = (id for node in nodes.values() for id in (node.id, *node.parents) if ":" in id and "://" not in id)
    prefixes = {prefix: f"{OBO}{prefix}_" for id in ids if (prefix := id.partition(":")[0]) != "urn"}
    return Draft(nodes.values(), prefixes, Source("obographs", file.content().removeprefix(codecs.BOM_UTF8)))


def _shaped(lists: list[list[Any] | None], shape: type[Shape], file: File) -> Iterator[tuple[str, Shape]]:
    for record in (record for records in lists for record in records or []):
        with at(where := getattr(record, "where", file.name)):
            yield where, as_shape(record, shape, _FORMAT)


def _node(stated: _Node, where: str) -> Node:
    id, meta = obo_curie(stated.id), stated.meta or _Meta()
    replacements = (value.val for value in meta.basic_property_values or [] if obo_curie(value.pred) == "IAO:0100001")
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
    names = Names(export.ontology)
    original = export.original("obographs")
    document: Any = json.loads(original) if original else {"graphs": [{"id": ONTOLOGY}]}
    types = export.new_types if original else export.types
    graph = document["graphs"][0]
    # A file may write CURIEs where the format has IRIs, and an edge must spell a node as the file does.
    spelt = {obo_curie(node["id"]): node["id"] for part in document["graphs"] for node in part.get("nodes") or []}
    graph["nodes"] = (graph.get("nodes") or []) + [_record(type_, names) for type_ in types]
    graph["edges"] = (graph.get("edges") or []) + [
        {"sub": names.iri(type_.id), "pred": "is_a", "obj": spelt.get(parent) or names.iri(parent)}
        for type_ in types
        for parent in export.parents(type_)
    ]
    stream.write(json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n")


def _record(type_: EventType, names: Names) -> dict[str, Any]:
    meta = {
        "definition": type_.definition and {"val": type_.definition},
        "synonyms": [{"pred": "hasExactSynonym", "val": synonym} for synonym in type_.synonyms],
        "basicPropertyValues": type_.replaced_by and [{"pred": REPLACED_BY, "val": names.iri(type_.replaced_by)}],
        "deprecated": type_.deprecated,
    }
    stated = {key: value for key, value in meta.items() if value}
    return {"id": names.iri(type_.id), "lbl": type_.name, "type": "CLASS"} | ({"meta": stated} if stated else {})
