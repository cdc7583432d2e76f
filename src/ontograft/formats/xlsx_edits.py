"""Changes some cells of a workbook and nothing else.

openpyxl would write the whole workbook again, without its charts, its images and the values of its formulas.
"""

import io
import posixpath
import zipfile
from collections.abc import Mapping
from typing import Any

from lxml import etree
from openpyxl.utils import coordinate_to_tuple, get_column_letter

# Text by row and column, both counted from 0.
Cells = Mapping[tuple[int, int], str]

_WORKBOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_PRESERVE_SPACE = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def with_cells(workbook: bytes, changes: Mapping[str, Cells]) -> bytes | None:
    """`changes` is by sheet. None if one of the cells holds a formula, or the parts are not where Excel puts them."""
    if not changes:
        return workbook
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(content := io.BytesIO(), "w") as new:
        if not {_WORKBOOK, _LINKS} <= set(old.namelist()):
            return None
        book = _parsed(old.read(_WORKBOOK))
        changed = {_WORKBOOK: book}
        for sheet_name, cells in changes.items():
            part = _sheet_part(book, _parsed(old.read(_LINKS)), sheet_name)
            changed[part] = _parsed(old.read(part))
            if not _set_cells(changed[part], cells):
                return None
        for settings in book.iterfind("{*}calcPr"):
            settings.set("fullCalcOnLoad", "1")
        for entry in old.infolist():
            root = changed.get(entry.filename)
            xml = None if root is None else etree.tostring(root, xml_declaration=True, encoding="UTF-8")
            new.writestr(entry, xml or old.read(entry))
    return content.getvalue()


def _parsed(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _sheet_part(book: Any, links: Any, sheet_name: str) -> str:
    sheet = next(sheet for sheet in book.iter("{*}sheet") if sheet.get("name") == sheet_name)
    link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
    return posixpath.join("/xl", next(link.get("Target") for link in links if link.get("Id") == link_id))[1:]


def _set_cells(sheet: Any, cells: Cells) -> bool:
    table, namespace = sheet.find("{*}sheetData"), f"{{{etree.QName(sheet).namespace}}}"
    rows: dict[int, Any] = {}
    number = 0
    for row in table:
        rows[number := int(row.get("r", number + 1))] = row
    changes: dict[int, dict[int, str]] = {}
    for (row_index, column_index), text in cells.items():
        changes.setdefault(row_index + 1, {})[column_index + 1] = text
    for number, texts in changes.items():
        if number not in rows:
            rows[number] = etree.SubElement(table, f"{namespace}row", r=str(number))
        if not _set_row(rows[number], number, texts, namespace):
            return False
    table[:] = [rows[number] for number in sorted(rows)]
    for size in sheet.iterfind("{*}dimension"):
        width = max(coordinate_to_tuple(size.get("ref").rpartition(":")[2])[1], *map(max, changes.values()))
        size.set("ref", f"A1:{get_column_letter(width)}{max(rows)}")
    return True


def _set_row(row: Any, number: int, texts: Mapping[int, str], namespace: str) -> bool:
    cells: dict[int, Any] = {}
    column = 0
    for cell in row.iterfind("{*}c"):
        cells[column := coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1] = cell
    for column, text in texts.items():
        if column not in cells:
            cells[column] = etree.SubElement(row, f"{namespace}c", r=f"{get_column_letter(column)}{number}")
        cell = cells[column]
        if cell.find("{*}f") is not None:
            return False
        del cell[:]
        cell.attrib.pop("t", None)
        if text:
            cell.set("t", "inlineStr")
            etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t", _PRESERVE_SPACE).text = text
    row.attrib.pop("spans", None)
    row[:] = [cells[column] for column in sorted(cells)]
    return True
