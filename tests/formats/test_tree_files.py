"""One tree in each layout that people keep, and what goes wrong in them."""

import json

import openpyxl
import pandas as pd
import polars as pl
import pytest

LINKS = {"Conflict": [], "Attack": ["Conflict"], "Bombing": ["Attack"], "Protest": ["Conflict"], "Trade": []}
PAIRS = "parent\tchild\nConflict\tAttack\nAttack\tBombing\nConflict\tProtest\n\tTrade\n"
ROWS = [{"name": name, "parent": next(iter(parents), None)} for name, parents in LINKS.items()]
NESTED = {"Conflict": {"Attack": ["Bombing"], "Protest": None}, "Trade": {}}
CHILDREN = [
    {"name": "Conflict", "children": [{"name": "Attack", "children": ["Bombing"]}, {"name": "Protest"}]},
    {"name": "Trade", "children": []},
]
PATHS = ["Conflict > Attack > Bombing", "Conflict > Protest", "Trade"]
TURTLE = """@prefix : <http://example.org/e#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
OWL = (
    TURTLE
    + """
:Conflict a owl:Class ; rdfs:subClassOf owl:Thing .
:C2 a owl:Class ; rdfs:label "Angriff"@de, "Attack"@en ; rdfs:subClassOf :Conflict, [ a owl:Restriction ] .
:Bombing a owl:Class ; rdfs:subClassOf :C2 .
:Protest a owl:Class ; rdfs:subClassOf :Conflict .
:Trade a owl:Class .
"""
)
SKOS = (
    TURTLE
    + """
<> a skos:ConceptScheme ; skos:prefLabel "Scheme" .
:Conflict a skos:Concept ; skos:narrower :Attack .
:Attack a skos:Concept .
:Bombing a skos:Concept ; skos:broader :Attack ; skos:broaderTransitive :Conflict .
:Protest a skos:Concept ; skos:broader :Conflict .
:Trade a skos:Concept ; skos:related :Conflict .
"""
)
XML_HEAD = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
"""
XML = '<?xml version="1.0"?>\n<!DOCTYPE rdf:RDF [<!ENTITY e "http://example.org/e#">]>\n' + XML_HEAD
for child, parents in LINKS.items():
    above = "".join(f'<rdfs:subClassOf rdf:resource="&e;{parent}"/>' for parent in parents)
    XML += f'<owl:Class rdf:about="&e;{child}">{above}</owl:Class>\n'
XML += "</rdf:RDF>\n"
OBO = "format-version: 1.2\n" + "".join(
    f"\n[Term]\nid: E:{name}\nname: {name} ! a remark\n" + "".join(f"is_a: E:{parent}\n" for parent in parents)
    for name, parents in LINKS.items()
)
GRAPH = {
    "nodes": [{"id": f"E:{name}", "lbl": name, "type": "CLASS"} for name in LINKS] + [{"id": "p", "type": "PROPERTY"}],
    "edges": [{"sub": f"E:{name}", "pred": "is_a", "obj": f"E:{p}"} for name in LINKS for p in LINKS[name]]
    + [{"sub": "E:Trade", "pred": "part_of", "obj": "E:Conflict"}],
}

SAVED = {
    "pairs.tsv": PAIRS,
    "pairs.txt": PAIRS,
    "semicolons.csv": "\ufeffOur events;\r\n;\r\n"
    + PAIRS.replace("\t", ";").replace("\n", "\r\n").replace("parent", "PARENT "),
    "swapped.csv": "Child,Parent\nAttack,Conflict\nBombing, attack\nProtest,conflict\nTrade,\n",
    "ids.csv": "id,name,parent\n1,Conflict,\n2,Attack,1\n3,Bombing,Attack\n4,Protest,1\n5,Trade,\n",
    "levels.csv": "Level 1,Level 2,Level 3\nConflict,Attack,Bombing\nConflict,Protest,\nTrade,,\n",
    "retyped.csv": "Level 1,Level 2,Level 3\nConflict,Attack,\nCONFLICT,attack,Bombing\nConflict.,Protest,-\nTrade,,\n",
    "from_pandas.csv": "id,name,parent\n1,Conflict,NaN\n2,Attack,1.0\n3,Bombing,2.0\n4,Protest,1.0\n5,Trade,\n",
    "fenced.tsv": f"```tsv\n{PAIRS}```\n",
    "column.csv": "Event type\n" + "\n".join(PATHS),
    "indexes.json": {path: number for number, path in enumerate(PATHS)},
    "merged.csv": "L1,L2,L3\nConflict,,\n,Attack,\n,,Bombing\n,Protest,\nTrade,,\n",
    "subtypes.tsv": "Type\tSubtype\tSub-subtype\nConflict\tAttack\tBombing\nConflict\tProtest\tn/a\nTrade\t\t\n",
    "paths.csv": "path,definition\nConflict/Attack/Bombing,x\nConflict/Protest,\nTrade,\n",
    "paths.txt": "\n".join(PATHS),
    "dots.txt": "Conflict.Attack.Bombing\nConflict.Protest.n/a\nTrade\n",
    "spaces.txt": "# draft\nConflict\n  Attack\n    Bombing\n\n  Protest\nTrade\n",
    "tabs.tsv": "Conflict\n\tAttack\n\t\tBombing\n\tProtest\nTrade\n",
    "bullets.txt": "- Conflict\n    * Attack: Force is used.\n        * Bombing\n    * Protest\n- Trade\n",
    "numbered.txt": "1. Conflict\n1.1 Attack\n1.1.1 Bombing\n1.2 Protest\n2. Trade\n",
    "drawn.txt": "Conflict\n├── Attack\n│   └── Bombing\n└── Protest\nTrade\n",
    "headings.md": "## Conflict\n\nSome prose.\n\n- **Attack**\n  - Bombing\n- Protest\n\n## Trade\n",
    "nested.json": NESTED,
    "children.json": json.dumps(CHILDREN),
    "rows.jsonl": ROWS,
    "own.json": {"types": ROWS},
    "to_parent.json": {row["name"]: row["parent"] for row in ROWS},
    "to_children.json": {"Conflict": ["Attack", "Protest"], "Attack": ["Bombing"], "Trade": []},
    "paths.json": json.dumps(PATHS),
    "nested.yaml": "Conflict:\n  - Attack:\n      - Bombing\n  - Protest\nTrade:\n",
    "fields.yml": "Conflict:\n  definition: Sides clash.\n  children:\n"
    "    Attack: [Bombing]\n    Protest: A march.\nTrade: ~\n",
    "yaml_by_content": "Conflict:\n  Attack:\n    - Bombing\n  Protest:\nTrade:\n",
    "annotation.conf": "[entities]\nPerson\n[events]\n<X>=Person\n!Conflict\n\tAttack|Hit\tAgent:<X>\n\t\tBombing\n"
    " Protest\n----\n# note\nTrade\n[attributes]\nNegation\tArg:<EVENT>\n",
    "turtle.owl": OWL,
    "no_suffix": OWL,
    "bom.ttl": "\ufeff" + SKOS.replace("\n", "\r\n"),
    "entities.owl": XML,
    "terms.obo": OBO + "\n[Typedef]\nid: part_of\n",
    "loose.obo": "! draft\ndate: spring\n" + OBO.replace("\nname:", "\n! checked\nxref: a paper, p. 3\nname:"),
    "windows.obo": "\ufeff" + OBO.replace("\n", "\r\n").rstrip(),
    "graph.json": {"graphs": [GRAPH]},
}


@pytest.mark.parametrize("name", SAVED)
def test_each_layout_gives_the_same_tree(files, name):
    assert files.links(name, SAVED[name]) == LINKS


def test_python_values_workbooks_and_parquet(files):
    book = openpyxl.Workbook()
    for row in [["Our events"], [], ["Parent", "Name"], *([row["parent"], row["name"]] for row in ROWS)]:
        book.active.append(row)
    book.save(files.folder / "t.xlsx")
    pl.DataFrame(ROWS).write_parquet(files.folder / "t.parquet")
    pairs = [(row["parent"], row["name"]) for row in ROWS]
    sources = [ROWS, iter(ROWS), pairs, NESTED, CHILDREN, PATHS, pd.DataFrame(ROWS), pl.DataFrame(ROWS)]
    for source in [*sources, files.folder / "t.xlsx", files.folder / "t.parquet"]:
        assert files.links(source) == LINKS


def test_a_root_is_added_only_over_several_tops(files):
    tree = files.tree("t.tsv", PAIRS)
    assert tree[tree.root].synthetic
    assert tree.children(tree.root) == ["Conflict", "Trade"]
    assert files.tree("t.tsv", PAIRS.replace("\tTrade\n", "")).root == "Conflict"


def test_a_type_may_be_called_like_a_column(files):
    assert files.links("t.txt", "Event\n  Title\n  Type\n") == {"Event": [], "Title": ["Event"], "Type": ["Event"]}
    assert files.links({"Event": {"Title": None}}) == {"Event": [], "Title": ["Event"]}


def test_ids_keep_their_spelling(files):
    assert list(files.tree("t.csv", "id,name,parent\n007,Spying,\n1.10,Bugging,007\n")) == ["007", "1.10"]
    assert list(files.tree("t.yaml", "007:\n  - no\n  - 1.10\n")) == ["007", "no", "1.10"]


def test_repeated_names_take_their_paths_as_ids(files):
    tree = files.tree("t.txt", "Event\n Sale\n  Other\n Sport\n  Other\n  Sport\n")
    assert list(tree) == ["Event", "Sale", "Event/Sale/Other", "Event/Sport", "Event/Sport/Other", "Event/Sport/Sport"]


def test_a_table_keeps_every_field(files):
    table = "id,name,parent,Description,synonyms,obsolete,replaced by,Owner\na,A,,,,,,\nb,B,,,,yes,a,\n"
    tree = files.tree("t.csv", table + "c,C,b,It is C.,see|sea,,,desk 4\nc,C,a,,,,,\n")
    assert (tree["b"].deprecated, tree["b"].replaced_by) == (True, "a")
    assert (tree["c"].definition, tree["c"].synonyms) == ("It is C.", ("see", "sea"))
    assert tree["c"].extras == (("Owner", "desk 4"),)
    assert tree["c"].parents == ("a", "b"), "a deprecated parent is not the one shown"


def test_an_undeclared_parent_becomes_a_stub(files):
    tree = files.tree("t.obo", "[Term]\nid: E:1\nname: One\nis_a: UP:1\n\n[Term]\nid: E:2\nis_a: UP:1\n")
    assert (tree.root, tree["E:2"].name) == ("UP:1", "E:2")
    assert files.notes.count("never declared") == 1


def test_root_follows_every_parent(files):
    table = PAIRS + "Trade\tEmbargo\nConflict\tEmbargo\n"
    assert files.links("t.tsv", table, root="conflict") == {n: p for n, p in LINKS.items() if n != "Trade"} | {
        "Embargo": ["Conflict"]
    }
    assert "t.tsv: --root: Type 'War' is not in" in files.refusal(files.tree, "t.tsv", table, root="War")


def test_rdf_languages_synonyms_and_deprecation(files):
    text = (
        OWL
        + """
    :C2 skos:altLabel "Assault"@en, "Überfall"@de ; rdfs:comment "A remark." ;
        <http://purl.obolibrary.org/obo/IAO_0000115> "Force is used." .
    :Raid a owl:Class ; owl:deprecated true ; <http://purl.obolibrary.org/obo/IAO_0100001> ":C2" .
    <http://example.org/e> owl:imports <http://example.org/upper.owl> .
    """
    )
    tree = files.tree("t.ttl", text)
    attack, raid = tree["http://example.org/e#C2"], tree["http://example.org/e#Raid"]
    assert (attack.name, attack.synonyms, attack.definition) == ("Attack", ("Assault",), "Force is used.")
    assert (raid.deprecated, raid.replaced_by) == (True, attack.id)
    assert "not fetched: http://example.org/upper.owl" in files.notes
    german = files.tree("t.ttl", text, language="de-AT")[attack.id]
    assert (german.name, german.synonyms) == ("Angriff", ("Überfall",))


def test_obo_fields(files):
    text = 'import: http://example.org/upper.obo\n\n[Term]\nid: E:1\nname: Stop \\! now\ndef: "A \\"halt\\"." [X:1]\n'
    tree = files.tree("t.obo", text + 'synonym: "halt" EXACT []\nis_obsolete: true\nreplaced_by: E:2\n')
    assert (tree["E:1"].name, tree["E:1"].definition, tree["E:1"].synonyms) == ("Stop ! now", 'A "halt".', ("halt",))
    assert (tree["E:1"].deprecated, tree["E:1"].replaced_by) == (True, "E:2")
    assert tree.prefixes == {"E": "http://purl.obolibrary.org/obo/E_"}
    assert "not fetched: http://example.org/upper.obo" in files.notes


def test_an_option_settles_outline_or_paths(files):
    text = "Buy/Sell\nLend/Borrow\n"
    assert files.links("t.txt", text) == {"Buy/Sell": [], "Lend/Borrow": []}
    assert files.links("t.txt", text, ontology_format="paths")["Sell"] == ["Buy"]
    assert list(files.links("t.txt", "Buy/Sell\nBuy/Rent\n", ontology_format="outline")) == ["Buy/Sell", "Buy/Rent"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", "parent\tchild\nA\tB\nB\tC\nC\tA\n", "The tree has a cycle: "),
        ("t.tsv", "Event\tAttack\nAttack\tBombing\n", "t.tsv:1: No header row has 'parent' and 'child'"),
        ("t.csv", "from,to\nA,B\n", "The first row has: 'from', 'to'"),
        ("t.csv", "id,name,parent\n1,A,\n1,B,\n", "t.csv:3: Two types have the id '1'; the other is at t.csv:2"),
        ("t.csv", "id,name,parent\n1,A,\n2,A,\n3,B,A\n", "t.csv:4: Several types are called 'A'"),
        ("t.csv", "L1,L2,L3\nA,,C\n", "t.csv:2: The row skips a level"),
        ("t.csv", "name,parent,deprecated\nA,,perhaps\n", "t.csv:2: The field 'deprecated' holds 'perhaps'"),
        ("t.csv", "parent,child\n", "holds no types"),
        ("t.csv", "\n", "t.csv: The file is empty"),
        ("t.txt", "A\n    B\n  C\n", "t.txt:3: The line's indentation matches no level"),
        ("t.json", '{"A": [],\n "B": [}', "t.json:2: This is not valid JSON"),
        ("t.json", '{"A": [], "A": ["B"]}', "The key 'A' occurs twice"),
        ("t.json", '["\\ud83d\\ude00", "\\\\ud800", "\\udc00"]', "\\udc00 is half of a surrogate pair"),
        ("t.json", "17", "17 is not a tree"),
        ("t.jsonl", [{"text": "It hit.", "start": 3, "end": 6, "id": "a", "type": "Hit"}], "holds mentions"),
        ("t.csv", "id,text,start,end,type\na,It hit.,3,6,Hit\n", "holds mentions"),
        ("t.jsonl", [{"text": "It hit.", "ents": []}], "holds mentions"),
        ("t.json", {"version": 2, "A": ["B"]}, "'version' holds 2, which is neither children nor a definition"),
        ("t.json", {"types": [{"name": None}, {"name": "B"}]}, "t.json:3: The type has no name"),
        ("t.yaml", "A:\n\t- B\n", "t.yaml:2: This is not valid YAML"),
        ("t.yaml", "A: &a [B]\nC: *a\n", "t.yaml:2: The alias *a is not read"),
        ("t.obo", "[Term]\nid: E:1\ndef: no quotes\n", "t.obo:3: This is not valid OBO"),
        ("t.ttl", TURTLE + ":A a missing:Class .\n", "t.ttl:5: This is not valid Turtle"),
        ("t.ttl", TURTLE + ":a :b :c .\n", "no owl:Class and no skos:Concept"),
        ("t.owl", XML_HEAD + '<owl:Class rdf:about="http://a/b c"/>\n</rdf:RDF>', "t.owl:3: This is not valid RDF/XML"),
        ("t.owl", XML_HEAD + "<owl:Class>\n</rdf:RDF>", "t.owl:4: This is not valid XML: mismatched tag"),
        ("t.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "robot convert"),
        ("t.owl", "Prefix(:=<http://example.org/e#>)\nOntology()", "robot convert"),
        ("t.xml", "<types><type/></types>", "is not RDF"),
        ("t.jsonld", {"@context": "context.jsonld", "@id": "http://example.org/a"}, "never fetches"),
        ("t.conf", "[entities]\nPerson\n", "no types under [events]"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_names_its_place_and_cause(files, name, content, message):
    assert message in files.refusal(files.tree, name, content)


def test_an_entity_never_opens_another_file(files):
    other = files.write("other.txt", "Words from elsewhere")
    text = f'<!DOCTYPE rdf:RDF [\n<!ENTITY x SYSTEM "{other.as_uri()}">]>\n{XML_HEAD}'
    text += '<owl:Class rdf:about="http://example.org/a"><rdfs:label>&x;</rdfs:label></owl:Class></rdf:RDF>'
    assert "t.owl:2: The entity 'x' refers to another file" in files.refusal(files.tree, "t.owl", text)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("ontologies/cptall-en-GB.ttl", (1372, 1355, 0, 17, 273)),
        ("ontologies/ESO_Version2.owl", (68, 62, 0, 6, 0)),
        ("ontologies/CEO_version_1.owl", (223, 218, 0, 5, 0)),
        ("ontologies/EventOntology", (1588, 1577, 0, 11, 0)),
        # 378 declared classes, and 5 parents that an imported file declares.
        ("ontologies/LDCOntologyM36", (383, 557, 179, 5, 0)),
        ("ontologies/psi-mi.obo", (1652, 1663, 162, 179, 178)),
        ("native/brat/annotation.conf", (51, 40, 0, 11, 0)),
    ],
)
def test_real_ontologies(files, shared, name, counts):
    """Types, links, types with several parents, top types and deprecated types."""
    tree = files.tree(shared / name)
    types = [type_ for type_ in tree.values() if not type_.synthetic]
    parents = [sum(not tree[id].synthetic for id in type_.parents) for type_ in types]
    deprecated = sum(type_.deprecated for type_ in types)
    assert (len(types), sum(parents), sum(n > 1 for n in parents), parents.count(0), deprecated) == counts


@pytest.mark.parametrize(
    ("name", "root", "below"), [("EventOntology", "Event", 178), ("LDCOntologyM36", "EventType", 149)]
)
def test_real_branches(files, shared, name, root, below):
    assert len(files.tree(shared / "ontologies" / name, root=root)) == 1 + below


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.obo", "[Term]\nid: x:1\nname: Storm\n\n[Term]\nid: x:2\nname: Hail\nis_a: x:1\n"),
        ("annotation.conf", "[events]\nStorm\n\tHail\n"),
    ],
)
def test_lines_may_end_in_a_carriage_return_alone(files, name, text):
    assert files.links(name, text.replace("\n", "\r")) == {"Storm": [], "Hail": ["Storm"]}


@pytest.mark.parametrize("declared", [[{"id": "gr\xeale", "name": "gr\xeale"}], []])
def test_a_parent_is_one_type_however_its_accent_is_encoded(files, declared):
    types = [{"id": "a", "name": "A", "parent": "gr\xeale"}, {"id": "b", "name": "B", "parent": "gre\u0302le"}]
    links = files.links("a.json", {"types": declared + types})
    assert links == {"gr\xeale": [], "A": ["gr\xeale"], "B": ["gr\xeale"]}


def test_a_class_in_obo_graphs_may_be_typed_in_any_case(files):
    nodes = [{"id": "x:1", "lbl": "Storm", "type": "Class "}, {"id": "x:2", "lbl": "Hail", "type": "CLASS"}]
    graph = {"nodes": nodes, "edges": [{"sub": "x:2", "pred": "is_a", "obj": "x:1"}]}
    assert files.links("a.json", {"graphs": [graph]}) == {"Storm": [], "Hail": ["Storm"]}
