"""A ROBOT template, as TSV."""

import re
import shlex
from typing import BinaryIO

from ontograft.formats.delimited import join_rows
from ontograft.formats.trees.iris import Names
from ontograft.formats.writing import Export

_COLUMNS = {
    "ID": "ID",
    "Label": "LABEL",
    "Type": "TYPE",
    "Parents": "SC % SPLIT=|",
    "Definition": "A IAO:0000115",
    "Synonyms": "A oboInOwl:hasExactSynonym SPLIT=|",
    "Deprecated": "AT owl:deprecated^^xsd:boolean",
    "Replaced by": "AI IAO:0100001",
}
_BEFORE_FORMULA = re.compile(r"\A(?=[=+\-@])")
_BAR = re.compile(r"\|")
_BACKSLASH = re.compile(r"\\")


def write(export: Export, stream: BinaryIO) -> None:
    def cell(text: str) -> str:
        # ROBOT's table reader takes a backslash for an escape, and drops it.
        text = export.substitute(export.xml_safe(text), _BACKSLASH, "＼", "a backslash")
        # People edit templates in spreadsheets. An apostrophe would end up in the label, so a space guards the cell.
        return export.substitute(text, _BEFORE_FORMULA, " ", "text that a spreadsheet would run as a formula")

    names = Names(export.ontology)
    rows = [list(_COLUMNS), list(_COLUMNS.values())]
    for type_ in export.types:
        synonyms = (export.substitute(synonym, _BAR, "¦", "| in a synonym") for synonym in type_.synonyms)
        parents = "|".join(map(names.curie, export.parents(type_)))
        texts = [cell(type_.definition or ""), cell("|".join(synonyms)), "true" * type_.deprecated]
        replacement = names.curie(type_.replaced_by) if type_.replaced_by else ""
        rows.append([names.curie(type_.id), cell(type_.name), "owl:Class", parents, *texts, replacement])
    stream.write(join_rows(rows, "\t"))
    prefixes = [f"{prefix}: {base}" for prefix, base in sorted(names.prefixes.items())]
    options = "".join(f" --prefix {shlex.quote(prefix)}" for prefix in prefixes)
    export.note(f"Save it as template.tsv and run: robot template{options} --template template.tsv --output types.owl")
