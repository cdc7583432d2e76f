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
DOCUMENTS = {
    "docx": "a Word file",
    "pdf": "a PDF file",
    "html": "a web page",
    "eml": "an email",
    "subtitles": "a subtitle file",
}
_DOCUMENT_SUFFIXES = {
    **{f".{kind}": kind for kind in ("docx", "pdf", "html", "eml")},
    **dict.fromkeys([".htm", ".xhtml"], "html"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
}
_DOCUMENT_OPENINGS = {
    "html": r"(?is)\s*+(<\?xml[^>]*+>\s*+)?(<!--.*?-->\s*+)?<(!doctype html|html)\b",
    "eml": r"(?i)([\w-]++:.*+\n([ \t].*+\n)*+)+?(message-id|mime-version):",
    "subtitles": r"WEBVTT|\s*+\d++\s++\d\d:\d\d:\d\d[,.]\d++ -->",
}
_AS_TABLE = "Save it as .xlsx, .docx, CSV or text."
_AS_OWL = "Convert it with `robot convert --format owl`."
_AS_TREE = "Give the tree as a table, JSON, OWL, SKOS or OBO."
_FOREIGN_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": ("an old or encrypted Office file, or an Outlook message", _AS_TABLE),
    b"{\\rtf": ("an RTF file", "Save it as .docx or text."),
    b"SQLite format": ("an SQLite database", "Export its table as CSV."),
}
_FOREIGN_ZIP_PARTS = {
    "ppt/presentation.xml": "a PowerPoint file",
    "content.xml": "an OpenDocument file",
    "META-INF/container.xml": "an EPUB book",
    "xl/workbook.bin": "a binary Excel workbook",
}
# Each is matched after any comment lines.
_FOREIGN_OPENINGS = {
    r"(Prefix|Ontology)\(": ("OWL functional syntax", _AS_OWL),
    r"(Prefix|Ontology):.{0,99}<\w+:|Class: .*+\s++SubClassOf:": ("OWL Manchester syntax", _AS_OWL),
    r"(.*+\n)?ID[\t,](.*[\t,])?(LABEL|SC %)": ("a ROBOT template", "Run `robot template` on it, and give the OWL."),
    r"(create (node|edge)|delete( edge)?|obsolete|rename|move) <?\w+:\S|(add|change) definition ('|of \w+:)": (
        "a list of KGCL changes",
        "Apply them to their ontology, and give that.",
    ),
    r"(strict )?(di)?graph( \S++)?\s*+\{|(```mermaid\s++)?(graph|flowchart) (TD|TB|LR)\b|@startuml": (
        "a diagram",
        _AS_TREE,
    ),
    r'\{\s*+"\$schema":\s*+"https?://json-schema': ("a JSON Schema", _AS_TREE),
    r"(?s:.*\n)?(default_prefix|default_range):": ("a LinkML schema", "Make OWL of it with `gen-owl`."),
    r"<\?xml[^>]*+>\s*+<xmi:XMI": ("UIMA CAS XMI", "Export from INCEpTION as CoNLL 2002 or brat."),
    r"1\t[^\t]++\t[^\t]++\t[A-Z]{1,5}(\t[^\t\n]++){6}\n": ("CoNLL-U", "Give the plain text."),
    r"From \S++ .*\d{4}\r?\n[\w-]++:": ("an mbox of emails", "Save each as an .eml file."),
    r"Give each .{1,40} the most specific type that fits": ("a codebook for coders", _AS_TREE),
    r"diff --git |--- .*+\n\+\+\+ ": ("a patch", "Give the file that it changes."),
}


def syntax(file: File) -> str:
    """One of table, parquet, json, yaml, xml, turtle, obo, brat, standoff, ace, ere, conll, text and foreign.

    A document has one of the kinds in `DOCUMENTS`.
    """
    if file.signature.startswith(b"PAR1"):
        return "parquet"
    if kind := _document_kind(file):
        return kind
    if _foreign_format(file):
        return "foreign"
    if file.is_zip:
        return "table"
    head = file.head
    named = _BY_SUFFIX.get(file.suffix)
    if named not in ("table", "standoff", "conll") and is_xml(head):
        return next((name for mark, name in _XML_ROOTS.items() if mark in head), "xml")
    if named and named != "table":
        return named
    if _is_tagged(head):
        return "conll"
    matches = (name for name, pattern in _BY_CONTENT.items() if re.search(pattern, head, re.MULTILINE))
    return named or next(matches, "text")


def _document_kind(file: File) -> str | None:
    if file.signature.startswith(b"%PDF"):
        return "pdf"
    if file.is_zip and "word/document.xml" in file.zip_sizes():
        return "docx"
    by_content = (kind for kind, opening in _DOCUMENT_OPENINGS.items() if re.match(opening, file.head))
    return next(by_content, _DOCUMENT_SUFFIXES.get(file.suffix))


def _foreign_format(file: File) -> tuple[str, str] | None:
    """The name of a format that ontograft does not read, and what to do with it."""
    if file.is_zip:
        parts = file.zip_sizes()
        if name := next((name for part, name in _FOREIGN_ZIP_PARTS.items() if part in parts), None):
            return name, _AS_TABLE
        return ("a zip archive", "Unpack it.") if parts and not any(part.startswith("xl/") for part in parts) else None
    for signature, description in _FOREIGN_SIGNATURES.items():
        if file.signature.startswith(signature):
            return description
    if file.head.startswith("#FORMAT=WebAnno"):
        return "WebAnno TSV", "Export from INCEpTION as CoNLL 2002 or brat."
    if file.head.count("\0", 0, 1000) > 2 and file.suffix not in _BY_SUFFIX:
        return "a binary file", "Give text, a table or a document."
    opening = re.sub(r"\A(\s*+#.*+)*+\s*+", "", file.head)
    return next((description for pattern, description in _FOREIGN_OPENINGS.items() if re.match(pattern, opening)), None)


def is_xml(head: str) -> bool:
    """Turtle may open with `<` too, but then an IRI follows."""
    return bool(_XML.match(head))


def unreadable(file: File, wanted: str) -> InputError:
    """The error for a file that cannot hold what is wanted."""
    if (kind := syntax(file)) in DOCUMENTS:
        remedy = "Give it as the pile. If it lists the types, paste them into a text file or a spreadsheet."
        return InputError(f"This is {DOCUMENTS[kind]}, from which ontograft reads no {wanted}.", remedy, file.name)
    if foreign := _foreign_format(file):
        return InputError(f"This is {foreign[0]}, which ontograft does not read.", foreign[1], file.name)
    cause = f"The file looks like {kind}, in which ontograft finds no {wanted}."
    return InputError(cause, "Check that the pile and the ontology have not changed places.", file.name)


def _is_tagged(head: str) -> bool:
    """Whether lines end in BIO tags, a header line aside."""
    lines = [line for line in head.splitlines()[:200] if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    tags = [_TAGGED.fullmatch(line[-200:].lstrip()) for line in lines]
    return sum(map(bool, tags)) >= max(2, 0.7 * len(lines)) and any(tag and (tag[2] or tag[1] == "O") for tag in tags)
