"""Telling a file's syntax from its name and its opening."""

import re

from ontograft.errors import InputError
from ontograft.formats.file import File

_BY_SUFFIX = {
    **dict.fromkeys([".json", ".jsonl", ".jsonlines", ".ndjson"], "json"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "table"),
    **dict.fromkeys([".ann", ".a1", ".a2"], "standoff"),
    **dict.fromkeys([".conll", ".bio", ".iob", ".iob2"], "conll"),
    **dict.fromkeys([".yaml", ".yml"], "yaml"),
    **dict.fromkeys([".ttl", ".nt", ".n3"], "turtle"),
    ".obo": "obo",
    ".conf": "brat",
}
# The first that matches wins. Only a file whose suffix says nothing is tested against these.
_BY_CONTENT = {
    "obo": r"\Aformat-version:|^\[Term\]\s*$",
    "brat": r"^\[(events|entities)\]\s*$",
    "json": r"\A\s*+(\{|\[\s*+([\[\]{\"]|\Z))",
    "turtle": r"^[ \t]*(@prefix|@base|(?i:prefix|base)\s+\S*\s*<|<\w+:[^\s>]*>\s+(<|a\s))",
    "yaml": r"\A(%YAML|---\s*$)|^\S.*:[ \t]*\r?\n[ \t]+(- |\S.*:\s)",
}
_XML = re.compile(r"\s*+<(\?xml|!|[\w.-]+(>|(:[\w.-]+)?\s))")
_XML_ROOTS = {"<source_file": "ace", "<deft_ere": "ere", "<hoppers": "ere"}
_TAGGED = re.compile(r"\S.*[ \t](O|[BIESLU](-\S.*)?)\s*")
CONFLICT_MARKER = re.compile(r"(<{7}|>{7}|\|{7}(?= \w))( |\r?$)")
CONFLICT = ("The line is a marker of a merge conflict.", "Resolve the conflict, and remove its markers.")
_FOREIGN = {
    "\ufffd\ufffd\x11": ("an old Excel or Word file", "Save it as .xlsx or CSV."),
    "%PDF": ("a PDF file", "Save its text first."),
    "Prefix(": ("OWL functional syntax", "Convert it with `robot convert --format owl`."),
    "Prefix:": ("OWL Manchester syntax", "Convert it with `robot convert --format owl`."),
}


def syntax(file: File) -> str:
    """One of table, parquet, json, yaml, xml, turtle, obo, brat, standoff, ace, ere, conll, foreign and text."""
    head = file.head
    if file.is_zip:
        return "table"
    if head.startswith("PAR1"):
        return "parquet"
    if head.startswith(tuple(_FOREIGN)):
        return "foreign"
    named = _BY_SUFFIX.get(file.suffix)
    if named not in ("table", "standoff", "conll") and is_xml(head):
        return next((name for mark, name in _XML_ROOTS.items() if mark in head), "xml")
    if named and named != "table":
        return named
    if _is_tagged(head):
        return "conll"
    found = (name for name, pattern in _BY_CONTENT.items() if re.search(pattern, head, re.MULTILINE))
    return named or next(found, "text")


def is_xml(head: str) -> bool:
    """Turtle may open with `<` too, but then an IRI follows."""
    return bool(_XML.match(head))


def unreadable(file: File, wanted: str) -> InputError:
    """The error for a file that cannot hold what is wanted."""
    for mark, (what, remedy) in _FOREIGN.items():
        if file.head.startswith(mark):
            return InputError(f"This is {what}, which ontograft does not read.", remedy, file.name)
    cause = f"The file looks like {syntax(file)}, in which ontograft finds no {wanted}."
    return InputError(cause, "Check that the pile and the ontology have not changed places.", file.name)


def _is_tagged(head: str) -> bool:
    """Whether lines end in BIO tags, a header line aside."""
    lines = [line for line in head.splitlines()[:200] if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    tags = [_TAGGED.fullmatch(line[-200:].lstrip()) for line in lines]
    return sum(map(bool, tags)) >= max(2, 0.7 * len(lines)) and any(tag and (tag[2] or tag[1] == "O") for tag in tags)
