"""Each export, as read by a parser that did not write it."""

import csv
import io
import json
from pathlib import Path

import fastobo
import openpyxl
import polars as pl
import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from kgcl_schema.grammar.parser import parse as parse_kgcl
from msgspec.structs import replace
from python_calamine import CalamineWorkbook
from rdflib import OWL, RDF, RDFS, SKOS, URIRef
from rdflib.compare import isomorphic

from ontograft.errors import InputError
from ontograft.formats import MENTION_WRITERS, TREE_WRITERS, WRITERS, export
from ontograft.formats.file import File
from ontograft.formats.reading import Context, Reading
from ontograft.formats.trees import read_tree
from ontograft.model.mention import Mention
from ontograft.model.ontology import DEFAULT_BASE, EventType, Ontology, local_name
from ontograft.update.inputs import read_scored

DEFINITION = URIRef("http://purl.obolibrary.org/obo/IAO_0000115")
SYNONYM = URIRef("http://www.geneontology.org/formats/oboInOwl#hasExactSynonym")
AWKWARD = 'Workers\' "strike" <b>&amp; ! {x}\nagain'
BASE = "http://example.org/e/"
TREE = Ontology(
    [
        EventType("root", "root", synthetic=True),
        EventType("E:1", "Conflict", "root", definition="Sides clash; 公司\tä."),
        EventType("E:2", "=SUM(A1)", "root", deprecated=True, replaced_by="E:1"),
        EventType("E:007", AWKWARD, "E:1", ("E:2",), AWKWARD, ("walk-out", "stoppage")),
        EventType("N:0000001", "<r>new</r>", "E:007", definition="It is new.", new=True, status="proposed"),
    ],
    {"E": BASE, "N": f"{BASE}new/"},
)
IRIS = {"E:1": f"{BASE}1", "E:2": f"{BASE}2", "E:007": f"{BASE}007", "N:0000001": f"{BASE}new/0000001"}
MENTIONS = [
    (Mention("007", "🔥 They re-attacked, =so\nbadly.", 10, 18, "E:1", "d1", 40), 0.5),
    (Mention("b", "公司宣布裁员", 4, 6, "N:0000001"), 0.25),
    (Mention("c", "🔥 They re-attacked, =so\nbadly.", 2, 6, None, "d1", 40), 0.0),
]


def written(format, tree=TREE, mentions=MENTIONS, **options):
    export(format, tree, mentions, out := io.BytesIO(), **options)
    return out.getvalue()


def loaded(content, format, **options):
    return read_tree(File(Path(f"export.{format}"), io.BytesIO(content)), Context(Reading(**options)))


def facts(tree=TREE, id=str, text=str):
    """Each type's name, parents, definition, synonyms and deprecation."""
    return {
        id(type_.id): (
            text(type_.name),
            {id(parent) for parent in type_.parents if not tree[parent].synthetic},
            type_.definition and text(type_.definition),
            set(map(text, type_.synonyms)),
            type_.deprecated,
        )
        for type_ in tree.values()
        if not type_.synthetic
    }


def facts_of_rows(rows):
    def parts(*cells):
        return {part for cell in cells for part in cell.split("|") if part}

    header, *rows = rows
    return {
        r["id"]: (
            r["name"],
            parts(r["parent"], r["other_parents"]),
            r["definition"] or None,
            parts(r["synonyms"]),
            r["deprecated"] == "true",
        )
        for r in (dict(zip(header, row, strict=True)) for row in rows)
    }


def graph_of(content, format):
    return rdflib.Graph().parse(data=content, format="xml" if format == "owl" else "turtle")


def test_json_has_the_promised_shape():
    root, first, *_, new = json.loads(written("json"))["types"]
    empty = {"parent": None, "other_parents": [], "definition": None, "deprecated": False, "new": False}
    assert root == {"id": "root", "name": "root", **empty, "synthetic": True}
    assert first == {"id": "E:1", "name": "Conflict", **empty, "parent": "root", "definition": TREE["E:1"].definition}
    assert (new["new"], new["status"]) == (True, "proposed")


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_tables_guard_formulas_and_say_so(format, separator, caplog):
    frame = pl.read_csv(written(format), separator=separator, infer_schema=False).fill_null("")
    assert facts_of_rows([frame.columns, *frame.rows()]) == facts(text=lambda text: text.replace("=SUM", "'=SUM"))
    assert "apostrophe was put before" in caplog.text


def test_xlsx_cells_are_text():
    content = written("xlsx")
    assert (
        facts_of_rows(
            CalamineWorkbook.from_filelike(io.BytesIO(content))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
        == facts()
    )
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active.rows for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("format", ["owl", "ttl", "skos"])
def test_rdf(format):
    graph = graph_of(written(format), format)
    kind, label, parent, definition, synonym = (
        (SKOS.Concept, SKOS.prefLabel, SKOS.broader, SKOS.definition, SKOS.altLabel)
        if format == "skos"
        else (OWL.Class, RDFS.label, RDFS.subClassOf, DEFINITION, SYNONYM)
    )
    assert facts(id=IRIS.get) == {
        str(node): (
            str(graph.value(node, label)),
            set(map(str, graph.objects(node, parent))),
            graph.value(node, definition) and str(graph.value(node, definition)),
            set(map(str, graph.objects(node, synonym))),
            (node, OWL.deprecated, rdflib.Literal(True)) in graph,
        )
        for node in graph.subjects(RDF.type, kind)
    }
    (header,) = graph.subjects(RDF.type, SKOS.ConceptScheme if format == "skos" else OWL.Ontology)
    if format == "skos":
        assert set(map(str, graph.objects(header, SKOS.hasTopConcept))) == {IRIS["E:1"], IRIS["E:2"]}
        assert len(set(graph.subjects(SKOS.inScheme, header))) == 4
    else:
        assert (DEFINITION, RDF.type, OWL.AnnotationProperty) in graph


def facts_of_obo(document):
    terms = {}
    for frame in document:
        tags = {
            tag: [c for c in frame if c.raw_tag() == tag] for tag in ("name", "is_a", "def", "synonym", "is_obsolete")
        }
        terms[str(frame.id)] = (
            tags["name"][0].name,
            {str(clause.term) for clause in tags["is_a"]},
            next((clause.definition for clause in tags["def"]), None),
            {clause.synonym.desc for clause in tags["synonym"]},
            bool(tags["is_obsolete"]),
        )
    return terms


def test_obo():
    document = fastobo.loads(written("obo").decode())
    assert facts_of_obo(document) == facts()
    assert f"idspace: E {BASE}" in str(document.header)
    fastobo.dump_owl(document, owl := io.BytesIO(), format="ofn")
    assert b"SubClassOf" in owl.getvalue()


def test_obographs():
    assert facts_of_obo(fastobo.load_graph(io.BytesIO(written("obographs")))) == facts(id=IRIS.get)


def test_robot(caplog):
    _, template, *rows = csv.reader(io.StringIO(written("robot").decode()), delimiter="\t")
    assert template[:5] == ["ID", "LABEL", "TYPE", "SC % SPLIT=|", "A IAO:0000115"]
    assert facts(text=lambda text: text.replace("=SUM", " =SUM")) == {
        id: (name, set(parents.split("|")) - {""}, definition or None, set(synonyms.split("|")) - {""}, flag == "true")
        for id, name, _, parents, definition, synonyms, flag, _ in rows
    }
    assert f"robot template --prefix 'E: {BASE}' --prefix 'N: {BASE}new/' --template" in caplog.text


def test_kgcl(caplog):
    changes = parse_kgcl(written("kgcl").decode())

    def values(kind, id, key, field):
        return [getattr(change, field) for change in changes if change.type == kind and getattr(change, key) == id]

    assert facts(text=lambda text: text.replace("'", "’").replace("\n", " ")) == {
        change.about_node: (
            change.name,
            set(values("PlaceUnder", change.about_node, "subject", "object")),
            next(iter(values("NewTextDefinition", change.about_node, "about_node", "new_value")), None),
            set(values("NewSynonym", change.about_node, "about_node", "new_value")),
            values("NodeObsoletionWithDirectReplacement", change.about_node, "about_node", "has_direct_replacement")
            == ["E:1"],
        )
        for change in changes
        if change.type == "NodeCreation"
    }
    assert "cannot hold an apostrophe" in caplog.text


def test_kgcl_refers_to_an_iri_in_a_way_that_its_parser_keeps(caplog):
    tree = Ontology([EventType(f"{BASE}A", "A"), EventType("NEW:1", "B", f"{BASE}A", new=True)])
    assert parse_kgcl(written("kgcl", tree, additions=True).decode())[1].object == "ns1:A"
    assert f"ns1 for {BASE}" in caplog.text


def test_brat(caplog):
    events = written("brat").decode().partition("[events]")[2].partition("[attributes]")[0]
    lines = [line for line in events.splitlines() if line and not line.startswith("#")]
    assert lines == ["Conflict", "\tWorkers_strike_b_amp_x_again", "\t\t_r_new_r_", "!_SUM_A1_"]
    assert "cannot hold every name" in caplog.text


def test_jsonl_and_parquet():
    first, second, third = map(json.loads, written("jsonl").splitlines())
    assert first == {"id": "007", "text": MENTIONS[0][0].text, "start": 10, "end": 18, "type": "E:1"} | {
        "type_name": "Conflict",
        "score": 0.5,
        "document": "d1",
        "offset": 40,
        "trigger": "attacked",
    }
    assert third["type"] is None
    empty = dict.fromkeys(["document", "offset", "type_name", "date", "source", "modality", "trigger"])
    assert pl.read_parquet(written("parquet")).to_dicts() == [empty | first, empty | second, empty | third]


def test_textee_gathers_a_sentence_and_cuts_tokens_at_triggers():
    first, second = map(json.loads, written("textee").splitlines())
    triggers = [
        (line["tokens"][e["trigger"]["start"] : e["trigger"]["end"]], e["event_type"])
        for line in (first, second)
        for e in line["event_mentions"]
    ]
    assert triggers == [(["attacked"], "E:1"), (["裁", "员"], "N:0000001")]


def test_label_studio_shows_names_as_predictions():
    task, _ = json.loads(written("label-studio"))
    values = [result["value"] for result in task["predictions"][0]["result"]]
    assert [(task["data"]["text"][v["start"] : v["end"]], v["labels"]) for v in values] == [
        ("attacked", ["Conflict"]),
        ("They", []),
    ]


@pytest.mark.parametrize("format", WRITERS)
def test_the_same_state_gives_the_same_bytes(format):
    assert written(format) == written(format)


@pytest.mark.parametrize("format", WRITERS)
def test_a_tree_with_no_proposals_and_no_mentions_can_be_written(format):
    tree = Ontology([EventType("Event", "Event")])
    assert b"N:" not in written(format, tree, [], additions=True)
    assert format in MENTION_WRITERS or b"Event" in written(format, tree, []) or format == "xlsx"


@pytest.mark.parametrize("format", [name for name in TREE_WRITERS if name not in ("kgcl", "robot", "brat")])
def test_additions_hold_the_new_types_under_their_original_parents(format):
    tree = loaded(written(format, additions=True), format)
    new, parent = (type_ for type_ in sorted(tree.values(), key=lambda type_: type_.parent is None))
    assert (new.name, new.definition) == ("<r>new</r>", "It is new.")
    assert parent.id in ("E:007", IRIS["E:007"])


def test_additions_keep_to_the_mentions_of_new_types():
    assert [json.loads(line)["id"] for line in written("jsonl", additions=True).splitlines()] == ["b"]


@pytest.mark.parametrize("format", MENTION_WRITERS)
def test_a_failed_export_leaves_the_old_file(files, format):
    def failing():
        yield from MENTIONS
        raise InputError("The input broke off.")

    path = files.write("out", "the old export")
    with pytest.raises(InputError):
        export(format, TREE, failing(), path)
    assert [file.read_text() for file in files.folder.iterdir()] == ["the old export"]


def test_mistakes_in_an_export(files):
    with pytest.raises(InputError, match="cannot be written"):
        export("json", TREE, [], files.folder)
    with pytest.raises(InputError, match=r"no format 'pdf'.*obographs"):
        written("pdf")
    with pytest.raises(InputError, match="are both the IRI"):
        written("ttl", Ontology([EventType(f"{BASE}1", "a"), EventType("E:1", "b", f"{BASE}1")], {"E": BASE}))


@pytest.mark.parametrize("format", ["owl", "xlsx"])
def test_xml_gets_a_substitute_for_control_characters(format, caplog):
    tree = loaded(written(format, Ontology([EventType("a", "one\x0btwo")])), format)
    assert [type_.name for type_ in tree.values()] == ["one\ufffdtwo"]
    assert "cannot hold control characters" in caplog.text


def grown(tree):
    parent = next(id for id in tree if tree.children(id) and not tree[id].synthetic)
    new = [EventType("NEW:0000001", "Novel", parent, new=True), EventType("NEW:0000002", "Apart", tree.root, new=True)]
    return tree.grown(new, {"NEW": f"{DEFAULT_BASE}NEW_"})


RESTRICTED = b"""@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <http://example.org/e#> .  # a comment
:A a owl:Class ; rdfs:seeAlso "kept"@de . :B a owl:Class ; rdfs:subClassOf :A, [ owl:onProperty :p ] .
:C a owl:Class ."""


@pytest.mark.parametrize("root", [None, "A"])
@pytest.mark.parametrize("format", ["ttl", "owl"])
def test_owl_keeps_every_statement_in_either_syntax(format, root):
    tree = grown(loaded(RESTRICTED, "ttl", root=root))
    content = written(format, tree)
    graph = graph_of(content, format)
    assert (URIRef(f"{DEFAULT_BASE}NEW_0000001"), RDFS.subClassOf, URIRef("http://example.org/e#A")) in graph
    for number in "12":
        graph.remove((URIRef(f"{DEFAULT_BASE}NEW_000000{number}"), None, None))
    assert isomorphic(graph, graph_of(RESTRICTED, "ttl"))
    assert content == written(format, tree)
    assert content.startswith(RESTRICTED) == (format == "ttl")


def test_new_types_join_a_file_with_relative_iris():
    tree = grown(loaded(RESTRICTED.replace(b"http://example.org/e#", b"#"), "ttl"))
    graph = graph_of(written("ttl", tree), "ttl")
    assert (graph.value(URIRef(f"{DEFAULT_BASE}NEW_0000001"), RDFS.subClassOf), RDF.type, OWL.Class) in graph


def test_other_columns_keys_and_sheets_are_kept(files):
    table = grown(files.tree("t.csv", "parent,child,Owner,Status\nA,B,desk 4,draft\n"))
    assert pl.read_csv(written("csv", table))["Owner"].to_list() == [None, "desk 4", None, None]
    assert dict(loaded(written("csv", table), "csv")["B"].extras) == {"Owner": "desk 4", "status": "draft"}
    keyed = grown(files.tree("t.json", {"types": [{"id": "A", "tags": [1, 2]}, {"id": "B", "parent": "A"}]}))
    assert json.loads(written("json", keyed))["types"][0]["tags"] == [1, 2]
    book = openpyxl.Workbook()
    book.active.append(["Agreed in spring", 12])
    sheet = book.create_sheet("Tree")
    sheet.append(["parent", "child"])
    sheet.append(["A", "B"])
    book.save(files.folder / "t.xlsx")
    saved = CalamineWorkbook.from_filelike(io.BytesIO(written("xlsx", grown(files.tree(files.folder / "t.xlsx")))))
    assert saved.get_sheet_by_name("Sheet", load_merged_cells=False).to_python() == [["Agreed in spring", 12]]
    assert len(saved.get_sheet_by_name("Tree", load_merged_cells=False).to_python()) == 5


def test_a_table_keeps_the_rows_outside_the_branch_in_use(files):
    tree = grown(files.tree("t.csv", "parent,child\nTop,A\nA,B\nTop,NEW:0000009\n", root="A"))
    again = loaded(written("tsv", tree), "tsv")
    assert [again[id].parent for id in ("A", "NEW:0000009", "NEW:0000001")] == ["Top", "Top", "A"]
    assert "Top" not in loaded(written("json", tree), "json")
    assert tree.last_number("NEW", DEFAULT_BASE) == 9


def test_obographs_keeps_what_is_not_the_tree():
    nodes = [{"id": "E:1", "type": "CLASS"}, {"id": "E:2", "type": "CLASS"}, {"id": "p", "type": "PROPERTY"}]
    edges = [{"sub": "E:2", "pred": "is_a", "obj": "E:1"}]
    document = {"graphs": [{"id": "g", "nodes": nodes, "edges": edges, "equivalentNodesSets": [1]}]}
    (graph,) = json.loads(written("obographs", grown(loaded(json.dumps(document).encode(), "json"))))["graphs"]
    assert (graph["nodes"][:3], graph["equivalentNodesSets"]) == (nodes, [1])
    assert graph["edges"][:2] == [*edges, {"sub": f"{DEFAULT_BASE}NEW_0000001", "pred": "is_a", "obj": "E:1"}]


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("ontologies/cptall-en-GB.ttl", "skos"),
        ("ontologies/ESO_Version2.owl", "owl"),
        ("ontologies/CEO_version_1.owl", "owl"),
        ("ontologies/EventOntology", "ttl"),
        ("ontologies/LDCOntologyM36", "ttl"),
        ("ontologies/psi-mi.obo", "obo"),
        ("native/brat/annotation.conf", "brat"),
    ],
)
def test_a_real_file_only_gains_lines(files, shared, name, format):
    tree = files.tree(shared / name)
    assert written(format, tree) == (shared / name).read_bytes()
    content = written(format, grown(tree))
    remaining = iter(content.splitlines())
    assert all(line in remaining for line in (shared / name).read_bytes().splitlines())
    again = loaded(content, "")
    assert len(again) == len(tree) + 2
    assert again[again.find("Novel")].parent == grown(tree)["NEW:0000001"].parent
    assert again[again.find("Apart")].parent == again.root
    if format in ("owl", "ttl", "skos"):
        assert "Novel" in set(map(str, graph_of(content, format).objects(URIRef(f"{DEFAULT_BASE}NEW_0000001"))))


_PIECES = [
    "a",
    "B",
    "007",
    " ",
    "'",
    '"',
    "\\",
    "|",
    "=",
    "-",
    "@",
    "!",
    "{",
    "}",
    "<r>",
    "</r>",
    "&",
    "#",
    ":",
    "/",
    "%",
]
_PIECES += [",", ";", ".", "[", "]", "\n", "\r", "\t", "é", "公", "😀", "_x0041_", "\u2028"]
_TEXT = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=5).map("".join).map(str.strip).filter(bool)


@st.composite
def trees(draw):
    ids = draw(st.lists(_TEXT, min_size=1, max_size=6, unique=True))
    types = [EventType("root", "root", synthetic=True)]
    for index, id in enumerate(ids):
        parents = draw(st.lists(st.sampled_from(ids[:index]), max_size=2, unique=True)) if index else []
        name = draw(_TEXT)
        synonyms = tuple(text for text in draw(st.lists(_TEXT, max_size=2, unique=True)) if text != name)
        parent, others = next(iter(parents), "root"), tuple(parents[1:])
        types.append(EventType(id, name, parent, others, draw(st.none() | _TEXT), synonyms, draw(st.booleans())))
    return Ontology(types)


@pytest.mark.parametrize("format", ["json", "tsv", "csv", "xlsx", "owl", "ttl", "skos", "obo", "obographs"])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(trees())
def test_random_trees_come_back(format, tree):
    by_iri = format in ("owl", "ttl", "skos", "obographs")
    expected = facts(tree, id=lambda id: id.replace(":007", "_007") if by_iri else id)
    actual = facts(
        loaded(written(format, tree), format), id=lambda id: local_name(id).replace(":007", "_007") if by_iri else id
    )
    assert actual == expected


@settings(derandomize=True, deadline=None, max_examples=40)
@given(trees())
def test_random_trees_keep_their_shape_in_brat_and_kgcl(tree):
    again, changes = loaded(written("brat", tree), "conf"), parse_kgcl(written("kgcl", tree).decode())
    depths = [len(tree.path(id)) for id in tree.descend()][1:]
    lift = not again[again.root].synthetic
    assert [len(again.path(id)) + lift for id in again.descend() if not again[id].synthetic] == depths
    assert len({change.about_node for change in changes if change.type == "NodeCreation"}) == len(depths)


@st.composite
def mentions(draw):
    parts = draw(st.lists(st.tuples(_TEXT, _TEXT, _TEXT, st.none() | _TEXT), min_size=1, max_size=4))
    return [Mention(f"{n}", a + b + c, len(a), len(a + b), type_) for n, (a, b, c, type_) in enumerate(parts)]


@pytest.mark.parametrize("format", MENTION_WRITERS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(mentions())
@example([Mention("0", "😀a'a", 1, 3)])
def test_random_mentions_come_back(format, given):
    content = written(format, None, [(mention, None) for mention in given])
    reread = read_scored(File(Path("export"), io.BytesIO(content)), Reading())
    assert sorted((replace(mention, document=None) for mention in reread), key=lambda mention: mention.id) == given
