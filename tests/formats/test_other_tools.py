"""What ontology editors and annotation tools write, and formats that are refused by name."""

import csv
import io
import json

import pytest
import yaml

from ontograft.formats.convert import convert

LINKS = {"Damage": [], "Crack": ["Damage"]}
PREFIXES = """@prefix : <http://example.org/e#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
CLASSES = PREFIXES + ":Damage a owl:Class . "
RESTRICTION = "[ a owl:Restriction ; owl:onProperty :in ; owl:someValuesFrom [ owl:intersectionOf ( :Wall :Old ) ] ]"
GRAPH = {
    "nodes": [{"id": f"E:{name}", "lbl": name} for name in ("Damage", "Crack", "causes", "crack_17")]
    + [{"id": "E:p", "type": "PROPERTY"}],
    "edges": [
        {"sub": "E:Crack", "pred": "is_a", "obj": "E:Damage"},
        {"sub": "E:Crack", "pred": "is_a", "obj": "E:p"},
        {"sub": "E:Crack", "pred": "E:causes", "obj": "E:Damage"},
        {"sub": "E:crack_17", "pred": "type", "obj": "E:Crack"},
    ],
}
ONTOLOGIES = {
    "defined.ttl": CLASSES
    + f":Crack a owl:Class ; owl:equivalentClass [ owl:intersectionOf ( {RESTRICTION} :Damage ) ] .",
    "intersection.ttl": CLASSES
    + f":Crack a owl:Class ; rdfs:subClassOf [ owl:intersectionOf ( :Damage {RESTRICTION} ) ] .",
    "undeclared.ttl": CLASSES + ":Crack rdfs:subClassOf :Damage, :Crack .",
    "scheme.ttl": PREFIXES + ":S a skos:ConceptScheme ; skos:narrower :Damage . :Crack skos:broader :Damage .",
    "quotes.rdf": "<!DOCTYPE r:RDF [<!ENTITY e 'http://example.org/e#'>]>\n"
    "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:s='http://www.w3.org/2000/01/rdf-schema#'>"
    "<s:Class r:about='&e;Crack'><s:subClassOf r:resource='&e;Damage'/></s:Class></r:RDF>",
    "defined.obo": "[Term]\nid: Damage\n\n[Term]\nid: Crack\nintersection_of: Damage\nintersection_of: in Wall\n\n"
    "[Instance]\nid: crack_17\ninstance_of: Crack\n",
    "graph.json": {"graphs": [GRAPH]},
    "graph.yaml": yaml.safe_dump({"graphs": [GRAPH]}),
}


@pytest.mark.parametrize("name", ONTOLOGIES)
def test_each_ontology_gives_its_classes_alone(files, name):
    assert files.links(name, ONTOLOGIES[name]) == LINKS


def test_labels_and_definitions_may_be_resources(files):
    text = """:c1 a skos:Concept ; xl:prefLabel :l1, [ xl:literalForm "Riss"@de ] ;
    xl:altLabel [ xl:literalForm "Split"@en ] ;
    skos:definition [ rdf:value "It splits."@en ] . :l1 xl:literalForm "Crack"@en .
    :c2 skos:broader :c1 ; skos:definition <http://example.org/page> ."""
    crack, other = files.tree("t.ttl", PREFIXES + text).values()
    assert (crack.name, crack.synonyms, crack.definition, other.definition) == ("Crack", ("Split",), "It splits.", None)
    assert "Riss" in files.links("t.ttl", PREFIXES + text, language="de")


def test_older_and_unknown_obo_tags(files):
    text = 'version: 3\nown-header: a b\n\n[Term]\nid: E:1\nname: Crack\ndef: "It\nsplits: so."\nowner: yard 4\n'
    text += 'exact_synonym: "split" []\nsynonym: "rift" [a book]\nxref_analog: X:1\n'
    crack = files.tree("t.obo", text)["E:1"]
    assert (crack.definition, crack.synonyms) == ("It\nsplits: so.", ("split", "rift"))


TEXT = "The kiln cracked."
REGION = {"start": 9, "end": 16, "text": "cracked"}


def test_label_studio_taxonomy_spans(files):
    results = [{"type": "taxonomy", "value": REGION | {"taxonomy": [["Damage", "Crack"]]}}, {"type": "choices"}]
    task = {"data": {"text": TEXT}, "annotations": [{"result": results}]}
    assert files.triggers([task]) == [("cracked", "Damage > Crack")]
    assert "label no span" in files.notes
    assert files.triggers([{"text": TEXT, "kind": [results[0]["value"]]}]) == [("cracked", "Damage > Crack")]


def test_agreeing_annotators_count_once_in_json_min_and_csv(files):
    rows = [
        {"id": task, "annotator": annotator, "annotation_id": 7, "text": TEXT, "label": [REGION | {"labels": [label]}]}
        for task, annotator, label in [(1, 1, "Crack"), (2, 1, "Crack"), (1, 2, "Crack"), (1, 3, "Dent")]
    ]
    writer = csv.DictWriter(table := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows([*(row | {"label": json.dumps(row["label"])} for row in rows), rows[0] | {"label": ""}])
    retyped = table.getvalue().replace("id,annotator", "ID,Annotator")
    for name, content in (("m.json", json.dumps(rows)), ("m.csv", table.getvalue()), ("n.csv", retyped)):
        assert [(m.document, m.type) for m in files.mentions(name, content)] == [
            ("1", "Crack"),
            ("2", "Crack"),
            ("1", "Dent"),
        ]


def test_a_tables_columns_do_not_make_it_another_format(files):
    assert files.sentences("r.csv", f"text,annotations,predictions,spans\n{TEXT},2,none,1\n") == [TEXT]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("#FORMAT=WebAnno TSV 3.3\n\n#Text=It fell.\n1-1\t0-2\tIt\t_\n", "WebAnno TSV"),
        ("# text = It fell\n1\tIt\tit\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n", "CoNLL-U"),
        ("# Made by hand\nOntology(<http://example.org/e>\nDeclaration(Class(:A)))", "OWL functional"),
        ("Class: Crack\n    SubClassOf: Damage\n", "OWL Manchester"),
        ("# Codebook\n\nGive each record the most specific type that fits.\n\n## Contents\n", "a codebook"),
        ("digraph faults {\n  Damage -> Crack\n}\n", "a diagram"),
        ("id: http://example.org/e\ndefault_prefix: e\nclasses:\n  Crack:\n", "a LinkML schema"),
    ],
)
def test_another_format_is_refused_by_name(files, content, name):
    for read in (files.tree, files.sentences):
        assert f"This is {name}" in files.refusal(read, "a.txt", content)


@pytest.mark.parametrize(("format", "name"), [("robot", "a ROBOT template"), ("kgcl", "KGCL changes")])
def test_an_export_that_is_no_tree_is_refused_by_name(files, format, name):
    convert({"Damage": ["Crack"]}, format, path := files.folder / "export.txt")
    assert name in files.refusal(files.tree, path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("no_text.jsonl", [{"id": "m1", "start": 9, "end": 16, "type": "Crack"}], "holds mentions"),
        ("raw.jsonl", [{"id": "r1", "text": TEXT}], "holds mentions"),
        ("typed.csv", f"id,text,type_id,type_name,score\nr1,{TEXT},E:1,Crack,0.9\n", "holds mentions"),
        ("tags.txt", "The O\nkiln O\ncracked B-Crack\n", "looks like conll"),
        ("story.txt", "The kiln cracked on Monday night.\nA crane toppled near the gate.\n", "running text"),
    ],
)
def test_text_and_mentions_are_no_list_of_types(files, name, content, cause):
    assert cause in files.refusal(files.tree, name, content)


EVENT = {"event_type": "Crack", "trigger": {"start": 1, "end": 2}, "arguments": [{"role": "Thing"}]}


@pytest.mark.parametrize(
    ("record", "omitted"),
    [
        ({"tokens": ["It", "cracked"], "event_mentions": [EVENT], "entity_mentions": [{}]}, "arguments, entities"),
        (
            {"doc_key": "d", "sentences": [["It", "cracked"]], "events": [[[[1, "Crack"], [0, 0, "Thing"]]]]},
            "arguments",
        ),
        (REGION | {"text": TEXT, "site": "north"}, "the field 'site'"),
        (REGION | {"text": TEXT}, None),
    ],
)
def test_a_conversion_says_what_it_leaves_out(files, caplog, record, omitted):
    convert([record], "jsonl", files.folder / "out")
    assert caplog.messages == ([f"The conversion leaves out: {omitted}."] if omitted else [])


def test_a_conversion_of_brat_says_what_it_leaves_out(files, caplog):
    files.write("a.txt", TEXT)
    annotations = "T1\tCrack 9 16\tcracked\nT2\tThing 4 8\tkiln\nE1\tCrack:T1 Theme:T2\nA1\tNegated E1\n"
    convert(files.write("a.ann", annotations), "jsonl", files.folder / "out")
    assert caplog.messages == ["The conversion leaves out: arguments, entities, relations and attributes."]


def test_offsets_in_a_spreadsheets_scientific_format(files):
    assert files.triggers("m.csv", "text,start,end\nThe kiln cracked.,9E+00,1.60E+01\n") == [("cracked", None)]
