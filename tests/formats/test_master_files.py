"""An export in the format of the input is that file with the edits applied."""

import json

import fastobo
import pytest
import rdflib
from rdflib.compare import isomorphic

from ontograft.analysis.diff import compare
from ontograft.model.ontology import EventType
from tests.formats.trees import edited, loaded, random_tree, randomly_edited, written

RETIRED = {"deprecated": True, "replaced_by": "Leak"}
EDITS = {
    "Stop": {"name": "Halt", "definition": "It halts."},
    "Drip": {"parent": "Leak"},
    "Ooze": RETIRED,
}
HEAD = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix : <http://example.org/e#> . # a comment
"""
OWL = """:Fault a owl:Class . :Leak a owl:Class ; rdfs:subClassOf :Fault ; owl:disjointWith :Stop .
:Stop a owl:Class ; rdfs:label "{name}"@en, "Stop"@de ; rdfs:comment "{text}"@en ; rdfs:subClassOf :Fault .
[ a owl:Axiom ; owl:annotatedSource :Stop ; owl:annotatedProperty rdfs:comment ; owl:annotatedTarget "{text}"@en ;
  rdfs:seeAlso "manual, p. 4" ] .
:Drip a owl:Class ; rdfs:subClassOf :{parent}, [ owl:onProperty :of ; owl:someValuesFrom :Pump ] .
:Ooze a owl:Class ; rdfs:subClassOf :Fault ; owl:deprecated {retired} .
"""
OLD_OWL = (
    HEAD
    + OWL.format(name="Stop", text="It stops.", parent="Stop", retired="false")
    + "[ a owl:Axiom ; owl:annotatedSource :Drip ; owl:annotatedProperty rdfs:subClassOf ;"
    + " owl:annotatedTarget :Stop ] ."
)


def graph(content, format="turtle"):
    return rdflib.Graph().parse(data=content, format=format)


@pytest.mark.parametrize("format", ["ttl", "owl"])
def test_owl_keeps_axioms_and_other_languages(format):
    expected = HEAD + OWL.format(name="Halt", text="It halts.", parent="Leak", retired="true ; obo:IAO_0100001 :Leak")
    content = written(format, edited(loaded(OLD_OWL), EDITS))
    actual = graph(content, "xml" if format == "owl" else "turtle")
    assert isomorphic(actual, graph(expected + "obo:IAO_0100001 a owl:AnnotationProperty ."))


def test_comments_outlast_a_rename():
    turtle = OLD_OWL + """ :Leak rdfs:seeAlso "no. #1", '''a\n# b "''' . # it's agreed\n"""
    content = written("ttl", edited(loaded(turtle), EDITS))
    assert content.endswith(b" .\n# a comment\n# it's agreed\n")
    xml = written("owl", loaded(content)).replace(b"</rdf:RDF>", b"<!-- ask <Ana> --></rdf:RDF>")
    content = written("owl", edited(loaded(xml), {"Halt": {"name": "Pause"}}))
    assert (content.count(b"<!-- ask <Ana> -->"), bool(loaded(content).named("Pause"))) == (1, True)


def test_a_rename_changes_the_language_that_was_read():
    content = written("ttl", edited(loaded(OLD_OWL, language="de"), {"Stop": {"name": "Stillstand"}}))
    labels = graph(content).objects(rdflib.URIRef("http://example.org/e#Stop"), rdflib.RDFS.label)
    assert {(str(label), label.language) for label in labels} == {("Stop", "en"), ("Stillstand", "de")}


def test_a_file_that_only_gains_statements_keeps_its_bytes():
    content = written("ttl", edited(loaded(OLD_OWL), {"Drip": RETIRED, "Leak": {"definition": "It leaks."}}))
    assert content.startswith(OLD_OWL.encode())
    assert loaded(content)["http://example.org/e#Drip"].replaced_by == "http://example.org/e#Leak"


def test_skos_stays_consistent():
    common = HEAD + ":S a skos:ConceptScheme ; skos:hasTopConcept :A . :A a skos:Concept . :B a skos:Concept .\n"
    old = ':S skos:hasTopConcept :B . :B skos:topConceptOf :S ; skos:prefLabel "B" ; skos:altLabel "Bee", "b" .'
    old += ":C a skos:Concept . :A skos:narrower :C ."
    new = ':B skos:broader :A ; skos:prefLabel "Bee" ; skos:altLabel "b" . :C a skos:Concept ; skos:broader :B ;'
    new += "owl:deprecated true ; <http://purl.org/dc/terms/isReplacedBy> :A ."
    edits = {"B": {"name": "Bee", "parent": "A"}, "C": {"parent": "B", "deprecated": True, "replaced_by": "A"}}
    assert isomorphic(graph(written("skos", edited(loaded(common + old), edits))), graph(common + new))


OBO = """format-version: 1.2
! a comment

[Term]
id: E:1
name: Fault

[Term]
id: E:2 ! Stop
name: Stop
def: "It \\"stops\\"." [manual:4]
xref: X:1
is_a: E:1 ! Fault

[Term]
id: E:3
name: Leak
is_a: E:1

[Term]
id: E:4
name: Drip
is_a: E:2 {source="x"} ! Stop
relationship: part_of E:1

[Term]
id: E:5
name: Ooze
is_a: E:1

[Typedef]
id: part_of
name: Stop
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_obo_changes_only_the_lines_of_an_edit(end):
    expected = (
        OBO.replace("name: Stop", "name: Halt", 1)
        .replace('\\"stops\\"', "halts")
        .replace('E:2 {source="x"} ! Stop', "E:3")
        .replace("Ooze\nis_a: E:1", "Ooze\nis_obsolete: true\nreplaced_by: E:3")
    )
    content = written("obo", edited(loaded(OBO.replace("\n", end)), EDITS)).decode()
    assert content == expected.replace("\n", end)
    assert len(fastobo.loads(content.replace("! a comment", ""))) == 6


def test_an_obo_definition_may_run_over_several_lines():
    tree = loaded(OBO.replace('\\"stops\\"', "stops\nfor good\nname: none"))
    assert written("obo", edited(tree, EDITS)) == written("obo", edited(loaded(OBO), EDITS))


def test_a_retired_obo_term_holds_on_to_live_children():
    again = loaded(written("obo", edited(loaded(OBO), {"Stop": RETIRED})))
    assert again.path("E:4") == ("E:2", "E:4")


def test_obographs_keeps_references_and_other_edges():
    def document(name, text, parent, meta):
        nodes = [{"id": f"E:{n}", "lbl": lbl} for n, lbl in enumerate(["Fault", name, "Leak", "Drip", "Ooze"], 1)]
        nodes[1]["meta"] = {"definition": {"val": text, "xrefs": ["manual:4"]}}
        nodes[4]["meta"] = {"comments": ["kept"]} | meta
        links = [(2, "is_a", 1), (3, "is_a", 1), (4, "is_a", parent), (4, "part_of", 2), (5, "is_a", 1)]
        return {
            "graphs": [{"nodes": nodes, "edges": [{"sub": f"E:{s}", "pred": p, "obj": f"E:{o}"} for s, p, o in links]}]
        }

    tree = loaded(json.dumps(document("Stop", "It stops.", 2, {})))
    replacement = [{"pred": "http://purl.obolibrary.org/obo/IAO_0100001", "val": "E:3"}]
    expected = document("Halt", "It halts.", 3, {"deprecated": True, "basicPropertyValues": replacement})
    assert json.loads(written("obographs", edited(tree, EDITS))) == expected


def test_brat_keeps_terms_arguments_and_other_sections():
    start, end = "[entities]\nPump\n[events]\n<P>=Pump\n!Fault\n", "\n[attributes]\nNegation Arg:<EVENT>\n"
    old = "    Stop Theme:<P>\n# small\n        Drip\n            Drop\n    Leak Cause:Stop\n    Ooze\n"
    new = "# ontograft: renamed to Halt\n    Stop Theme:<P>\n    Leak Cause:Stop\n# small\n    \tDrip\n    \t\tDrop\n"
    new += "# ontograft: retired, replaced by Leak\n    !Ooze\n\tNovel\n"
    tree = edited(loaded(start + old + end), EDITS, [EventType("NEW:1", "Novel", "Fault", new=True)])
    assert written("brat", tree).decode() == start + new + end
    again = loaded(start + new + end)
    assert (again["Stop"].name, again["Ooze"].replaced_by, again["Fault"].deprecated) == ("Halt", "Leak", False)
    assert again.children("Fault") == ["Stop", "Leak", "Ooze", "Novel"]


@pytest.mark.parametrize("format", ["tsv", "xlsx"])
def test_a_table_keeps_ids_other_columns_and_other_branches(format):
    rows = "parent,child,owner\nAll,Fault,\nAll,Sale,shop\nFault,Stop,desk 4\nFault,Leak,\n"
    rows += "Stop,Drip,\nSale,Drip,\nFault,Ooze,"
    again = loaded(written(format, edited(loaded(rows, "csv", root="Fault"), EDITS)), format)
    assert (again["Stop"].name, again["Stop"].extras) == ("Halt", (("owner", "desk 4"),))
    assert (again["Fault"].parent, again["Sale"].extras) == ("All", (("owner", "shop"),))
    assert (again["Drip"].parents, again["Ooze"].replaced_by) == (("Leak", "Sale"), "Leak")


def test_json_keeps_the_keys_in_and_beside_its_types():
    old = {"version": "2.1", "types": [{"id": "E:1", "name": "Stop", "tags": [1]}]}
    new = json.loads(written("json", edited(loaded(json.dumps(old)), {"Stop": {"name": "Halt"}})))
    assert (new["version"], new["types"][0]["name"], new["types"][0]["tags"]) == ("2.1", "Halt", [1])


def test_a_table_may_name_a_replacement():
    tree = loaded("id,name,parent,status,Superseded by\n1,Leak,,,\n2,Ooze,1,Retired,leak", "csv")
    assert (tree["2"].deprecated, tree["2"].replaced_by) == (True, "1")


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (HEAD + ":Ooze rdfs:subClassOf :Fault . :Leak rdfs:subClassOf :Fault . :Leak a :Odd .", "ttl"),
        (HEAD + ":Ooze rdfs:subClassOf :Fault . :Leak rdfs:subClassOf :Fault . :Drip rdfs:subClassOf :Leak .", "owl"),
        (HEAD + ":Ooze skos:broader :Fault . :Leak skos:broader :Fault . :Leak a :Odd .", "skos"),
        ("[Term]\nid: E:\xa0\nname: Ooze\nis_a: Fault\n[Term]\nid: http://a/b!c\nname: Leak\nis_a: Fault\n", "obo"),
        ('[Term]\nid: "a"\nname: Ooze\nis_a: Fault\n[Term]\nid: a\\ b\x0b\nname: Leak\nis_a: Fault\n', "obo"),
    ],
)
def test_types_that_are_undeclared_or_have_odd_ids_take_edits(content, format):
    edits = {"Fault": {"name": "Flaw"}, "Ooze": {"name": "Seep"}, "Leak": {"name": "Loss"}}
    changed = edited(loaded(content), edits, [EventType("NEW:1", "Novel", "Fault", new=True)])
    assert list(compare(changed, loaded(written(format, changed)))) == []


@pytest.mark.parametrize("format", ["ttl", "skos", "obo", "obographs"])
def test_an_edit_in_a_branch_leaves_the_rest(format):
    rows = "id,name,parent\nE:1,All,\nE:2,Fault,E:1\nE:3,Sale,E:1\nE:4,Stop,E:2\nE:5,Drip,E:3|E:4"
    branch = loaded(written(format, loaded(rows, "csv")), root="Fault")
    again = loaded(written(format, edited(branch, {"Fault": {"name": "Flaw"}, "Drip": {"parent": "Fault"}})))
    links = {type_.name: {again[id].name for id in type_.parents} for type_ in again.values()}
    assert links == {"All": set(), "Flaw": {"All"}, "Sale": {"All"}, "Stop": {"Flaw"}, "Drip": {"Sale", "Flaw"}}


@pytest.mark.parametrize("format", ["json", "tsv", "csv", "xlsx", "owl", "ttl", "skos", "obo", "obographs", "brat"])
def test_a_retired_type_comes_back_with_its_replacement(format):
    again = loaded(written(format, edited(loaded("parent,child\nFault,Leak\nFault,Ooze", "csv"), {"Ooze": RETIRED})))
    ooze = again[again.find("Ooze")]
    assert (ooze.deprecated, again[ooze.replaced_by].name) == (True, "Leak")


@pytest.mark.parametrize("format", ["json", "tsv", "owl", "ttl", "skos", "obo", "obographs"])
@pytest.mark.parametrize("seed", range(0, 30, 2))
def test_two_rounds_of_random_edits_come_back(format, seed):
    tree = loaded(written(format, random_tree(seed)))
    for round in range(2):
        changed = randomly_edited(tree, seed + round)
        tree = loaded(written(format, changed))
        assert list(compare(changed, tree)) == []


@pytest.mark.parametrize(
    ("name", "format"), [("cptall-en-GB.ttl", "skos"), ("ESO_Version2.owl", "owl"), ("psi-mi.obo", "obo")]
)
def test_a_real_file_takes_edits(files, shared, name, format):
    changed = randomly_edited(files.tree(shared / "ontologies" / name), 1)
    content = written(format, changed)
    assert list(compare(changed, loaded(content))) == []
    assert len(content) > 1.2 * len(written(format, changed, text=False))
