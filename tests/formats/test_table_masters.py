"""A master table is edited in its own cells."""

import hashlib
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from ontograft.analysis.diff import compare
from ontograft.errors import InputError
from ontograft.formats import export, xlsx
from ontograft.formats.destination import MasterFile
from ontograft.model.ontology import EventType
from tests.formats.trees import edited, loaded, random_tree, randomly_edited, written

NOVEL = [EventType("NEW:1", "=Novel", "Leak", new=True)]


def workbook(name_of_leak="Leak"):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet("Scheme")
        sheet.write("A1", "Fault codes, 2026", book.add_format({"bold": True}))
        for row, cells in enumerate([["Code", "Title", "Parent", "Weight"], [10, "Fault", None, 1.5], [11, "", 10]], 2):
            sheet.write_row(row, 0, cells)
        sheet.write("B5", name_of_leak, None, *(["Leak"] if name_of_leak.startswith("=") else []))
        sheet.write_formula("D5", "=D4*2", None, 3)
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Scheme!$D$4:$D$5"})
        book.add_worksheet("Totals").insert_chart("A1", chart)
    return content.getvalue()


def replaced(path, content, change, **reading):
    """The master at `path` after an export of the changed tree onto it."""
    path.write_bytes(content)
    tree = change(loaded(content, path.suffix[1:], **reading))
    export(path.suffix[1:], tree, [], path, master=MasterFile("p", hashlib.sha256(content).hexdigest()))
    assert list(compare(tree, loaded(path.read_bytes(), path.suffix[1:], **reading))) == []
    return path.read_bytes()


def test_a_workbook_keeps_its_title_formulas_numbers_and_charts(tmp_path):
    content = replaced(tmp_path / "m.xlsx", workbook(), lambda tree: edited(tree, {"Fault": {"name": "Flaw"}}, NOVEL))
    saved = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert saved.get_sheet_by_name("Scheme", load_merged_cells=False).to_python() == [
        ["Fault codes, 2026", "", "", "", ""],
        ["", "", "", "", ""],
        ["Code", "Title", "Parent", "Weight", "new"],
        [10, "Flaw", "", 1.5, ""],
        [11, "Leak", 10, 3, ""],
        ["NEW:1", "=Novel", "11", "", "true"],
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(content))["Scheme"]
    assert (sheet["D5"].value, sheet["A1"].font.b, sheet["B6"].data_type) == ("=D4*2", True, "s")
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()


def test_an_edit_of_a_formula_does_not_reach_the_master(tmp_path):
    content = workbook('="Le"&"ak"')
    with pytest.raises(InputError, match="does not hold all of it"):
        replaced(tmp_path / "m.xlsx", content, lambda tree: edited(tree, {"Leak": {"name": "Loss"}}))
    assert (tmp_path / "m.xlsx").read_bytes() == content


def test_a_text_table_keeps_its_title_headings_and_dialect(tmp_path):
    old = '\ufeffFault codes\r\n\r\nNr;Was;Über;\r\n1;"Fault";;unnamed\r\n2;Leak;1;'
    columns = {"id": "Nr", "name": "Was", "parent": "Über"}
    renamed = replaced(
        tmp_path / "m.csv", old.encode(), lambda t: edited(t, {"Leak": {"name": "a;b"}}), columns=columns
    )
    assert renamed.decode() == old.replace("Leak", '"a;b"') + "\r\n"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({}, "Level 1,Level 2,Level 3,id,new\nFault,Leak,,,\n,Stop,,,\nFault,Leak,'=Novel,NEW:1,true\n"),
        (
            {"Stop": {"parent": "Leak"}, "Fault": {"name": "Flaw"}},
            "Level 1,Level 2,Level 3,id,new\nFlaw,Leak,,Leak,\nFlaw,Leak,Stop,Stop,\nFlaw,,,Fault,\n",
        ),
        ({"Leak": {"parent": "Stop"}}, "Level 1,Level 2,Level 3,id,name,parent,new\nFault,Stop,Leak,Leak,Leak,Stop,\n"),
    ],
)
def test_levels_gain_columns_for_links_only_when_they_must(tmp_path, edits, expected):
    old = b"Level 1,Level 2,Level 3\nFault,Leak,\n,Stop,\n"
    assert replaced(tmp_path / "m.csv", old, lambda tree: edited(tree, edits, NOVEL)).decode().startswith(expected)


@pytest.mark.parametrize("encoding", ["cp437", "utf-16"])
def test_a_text_table_keeps_its_encoding(tmp_path, encoding):
    old, edits = "Störungen ½\nid,name,parent\n1,Fault,\n2,Leak,1\n", {"Leak": {"name": "Läck"}}
    new = replaced(tmp_path / "m.csv", old.encode(encoding), lambda tree: edited(tree, edits), encoding=encoding)
    assert new.decode(encoding) == old.replace("Leak", "Läck")


def test_a_table_of_links_that_gains_ids_declares_its_top(tmp_path):
    new = replaced(tmp_path / "m.csv", b"parent,child\nFault,Leak\n", lambda tree: edited(tree, {}, NOVEL)).decode()
    assert new == "parent,child,id,new\nFault,Leak,,\n,Fault,Fault,\nLeak,'=Novel,NEW:1,true\n"


def test_types_nested_by_their_codes_take_a_new_type(tmp_path):
    old = b"Code,Title\n1,Fault\n11,Leak\n12,Stop\n2,Sale\n"
    new = replaced(tmp_path / "m.csv", old, lambda tree: edited(tree, {}, NOVEL)).decode()
    assert new == "Code,Title,parent,new\n1,Fault,,\n11,Leak,1,\n12,Stop,1,\n2,Sale,,\nNEW:1,'=Novel,11,true\n"


def test_a_new_type_goes_to_the_sheet_of_its_parent(tmp_path):
    header = ["id", "name", "parent"]
    old = xlsx.workbook({"Sales": [header, ["1", "Sale"]], "Faults": [header, ["2", "Fault"], ["3", "Leak", "2"]]})
    book = openpyxl.load_workbook(io.BytesIO(replaced(tmp_path / "m.xlsx", old, lambda tree: edited(tree, {}, NOVEL))))
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [["id", "1"], ["id", "2", "3", "NEW:1"]]


@pytest.mark.parametrize("layout", ["tsv", "xlsx", "links"])
@pytest.mark.parametrize("seed", range(6))
def test_three_rounds_of_random_edits_come_back(tmp_path, layout, seed):
    tree = random_tree(seed)
    links = "".join(f"{tree[parent].name}\t{type_.name}\n" for type_ in tree.values() for parent in type_.parents)
    content = f"parent\tchild\n{links}".encode() if layout == "links" else written(layout, tree)
    path = tmp_path / ("m.xlsx" if layout == "xlsx" else "m.tsv")
    for turn in range(3):
        content = replaced(path, content, lambda tree, turn=turn: randomly_edited(tree, 10 * seed + turn))
