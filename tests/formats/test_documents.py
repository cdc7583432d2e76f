"""Documents, encodings and page layout: each gives the sentences of the clean text."""

import io
import sys
import textwrap
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from ontograft.formats import limits
from ontograft.formats.file import File

SENTENCES = ["The café’s kiln cracked on Monday.", "A crane toppled."]
PLAIN = ["The kiln in the north hall cracked before the shift had ended.", "A crane toppled."]
HTML = """<!DOCTYPE html><html><head><title>Site</title><style>p {color: red}</style></head>
<body><nav><a>Home</a></nav><script>if (a < b) crash()</script><p>The caf&eacute;&rsquo;s <b>kiln</b>
   cracked on Monday.<div hidden><p>Sign in</p></div><ul><li>A crane toppled.</ul><!-- Draft --></body></html>"""


def word_file():
    document = docx.Document()
    paragraph = document.add_paragraph("The café’s kiln ")
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>melted</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {namespace}><w:r><w:t>cracked on Monday.</w:t></w:r></w:ins>"))
    document.add_table(1, 1).cell(0, 0).text = SENTENCES[1]
    document.save(content := io.BytesIO())
    return content.getvalue()


def pdf_file(*pages, password=None):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        stream.set_data(f"BT /F1 12 Tf 14 TL 50 750 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def email_file(body, subtype="plain", subject=""):
    message = EmailMessage()
    message["Subject"], message["Date"] = subject, "Wed, 04 Mar 2026 10:15:00 +0100"
    message.set_content(body, subtype, cte="base64")
    message.add_attachment(b"Another report.", "application", "octet-stream")
    return message.as_bytes()


def archive(part):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as packed:
        packed.writestr(part, "<a/>")
    return content.getvalue()


DOCUMENTS = {
    "a.docx": word_file,
    "a.html": lambda: HTML,
    "page_without_suffix": lambda: HTML,
    "a.eml": lambda: email_file(
        f"{SENTENCES[1]}\n\nOn Monday, QA wrote:\n> Any news?\n-- \nYard 4", subject=SENTENCES[0]
    ),
    "html.eml": lambda: email_file(HTML, "html"),
    "a.srt": lambda: (
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>The café’s kiln</i>\r\n\r\n"
        "2\r\n00:00:02,000 --> 00:00:04,000\r\ncracked on Monday.\r\n- A crane toppled.\r\n"
    ),
    "a.vtt": lambda: (
        "WEBVTT\n\nfirst\n00:01.000 --> 00:02.000\n<v Guard>The café’s kiln\n\nNOTE Checked.\n\n"
        "second\n00:02.000 --> 00:04.000 align:start\nThe café’s kiln\ncracked on Monday. A crane toppled.\n"
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_document_gives_its_sentences(files, name):
    assert files.sentences(name, DOCUMENTS[name]()) == SENTENCES
    assert "from which ontograft reads no tree" in files.refusal(files.tree, files.folder / name)


def test_a_pdf_sentence_runs_over_lines_and_pages(files):
    first = ["Yard report", "The kiln in the north hall crack-", "ed before the shift had", "Page 1"]
    assert files.sentences("a.pdf", pdf_file(first, ["Yard report", "ended. A crane toppled.", "Page 2"])) == PLAIN


ODD_FILES = {
    "scan.pdf": (lambda: pdf_file([]), "a PDF file without text"),
    "locked.pdf": (lambda: pdf_file(["Text."], password="x"), "cannot be read as a PDF file"),
    "cut.docx": (lambda: word_file()[:900], "cannot be read as a Word file"),
    "cut.xlsx": (lambda: b"PK\x03\x04 and no more", "not a readable Excel workbook"),
    "slides.pptx": (lambda: archive("ppt/presentation.xml"), "a PowerPoint file"),
    "sheet.ods": (lambda: archive("content.xml"), "an OpenDocument file"),
    "note.rtf": (lambda: r"{\rtf1 Text.}", "an RTF file"),
    "deep.html": (lambda: "<b>" * 3000, "over the limit of 2,000 elements"),
    "old.doc": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old or encrypted Office file"),
    "photo.png": (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01" + bytes(range(256)), "a binary file"),
    "budget.csv": (lambda: "item,cost\nkiln,900\n", "No header row"),
    "settings.json": (lambda: {"theme": "dark"}, "The text is missing"),
    "cut.txt.gz": (lambda: b"\x1f\x8b\x08", "damaged or cut short"),
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_file_is_refused_alone_and_passed_over_in_a_folder(files, name):
    content, cause = ODD_FILES[name]
    assert cause in files.refusal(files.sentences, f"pile/{name}", content())
    files.write("pile/z.html", HTML)
    assert files.sentences(files.folder / "pile") == SENTENCES
    assert "passed over" in files.notes
    assert name in files.notes


def test_a_bad_record_still_stops_a_folder(files):
    files.write("pile/a.jsonl", '{"text": "cut\n{"text": "A crane toppled."}\n')
    assert "a.jsonl:1: This is not valid JSON" in files.refusal(files.sentences, files.folder / "pile")


def test_a_missing_library_names_the_extra(files, monkeypatch):
    content = pdf_file(["Text."])
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert "pip install 'ontograft[documents]'" in files.refusal(files.sentences, "a.pdf", content)


def test_documents_past_a_limit(files, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    monkeypatch.setattr(limits, "MARKUP", 6000)
    long = "word " * 1100
    for name, content in {
        "pages.pdf": pdf_file(*[["Text."]] * 3),
        "long.pdf": pdf_file([long], [long]),
        "a.docx": word_file(),
        "a.html": long * 2,
        "a.srt": f"1\n00:00:01,000 --> 00:00:02,000\n{long}",
    }.items():
        assert "over the limit" in files.refusal(files.sentences, name, content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-32", "utf-8-sig", "utf-8"])
def test_any_encoding_but_utf8_is_named_once(files, encoding):
    assert files.sentences("r.csv", "\r\n".join(["text", *SENTENCES]).encode(encoding)) == SENTENCES
    assert files.notes.count("--encoding") == (not encoding.startswith("utf-8"))
    assert "cases" not in files.notes
    assert files.links("t.csv", "parent,child\r\nCafé,Owner’s loss\r\n".encode(encoding))["Owner’s loss"] == ["Café"]


@pytest.mark.parametrize(
    "text", ["KILN CRACKED\x0b", "Kiln ~{ab~} +AGEAYg- \x1b[0m", "Kiln" + " cracked" * 600_000 + " é"], ids=len
)
def test_utf8_is_never_taken_for_another_encoding(text):
    assert File(Path("a.txt"), io.BytesIO(text.encode())).text() == text


def test_the_option_overrides_the_encoding(files):
    content = "text\nA café shut.\n".encode("cp1252")
    assert files.sentences("r.csv", content, encoding="cp437") == ["A cafΘ shut."]
    assert "r.csv:2: The file is not utf-8 text" in files.refusal(files.sentences, "r.csv", content, encoding="utf-8")
    assert "no encoding 'zip'" in files.refusal(files.sentences, "r.csv", content, encoding="zip")


REPORT = [
    "The inspector found that the kiln in the north hall had cracked long before the night shift came on duty.",
    "Nobody had reported the damage, and a high-speed supplier was blamed for the faulty bricks.",
    "The hall stays shut until Friday.",
]


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("width", [32, 45, 58, 72, 80, 100])
def test_wrapped_text_gives_whole_sentences(files, width, case):
    text = textwrap.fill(" ".join(REPORT), width)
    assert files.sentences("a.txt", case(f"Kiln report\n\n{text}\n")) == list(map(case, ["Kiln report", *REPORT]))


@pytest.mark.parametrize(
    "reports",
    [
        ["kiln cracked in the north hall", "crane toppled near the gate", "worker cut his arm", "smell of gas"],
        ["KILN CRACKED IN THE NORTH HALL", "CRANE TOPPLED NEAR THE GATE", "WORKER CUT HIS LEFT ARM"],
        ["Kiln cracked in the north hall", "Crane toppled near the gate"],
        ["kiln cracked in the north hall.", "crane toppled near the gate.", "worker cut his left arm."],
        ["Kiln cracked " + "again and " * 25 + "again", "crane toppled " + "again and " * 25 + "again."],
    ],
)
def test_lines_that_are_whole_reports_stay_apart(files, reports):
    assert files.sentences("a.txt", "\n".join(reports)) == reports


def test_a_list_pasted_with_tabs_is_no_table(files):
    assert files.sentences("a.txt", "•\tThe kiln cracked.\n•\tA crane toppled.\n") == [
        "• The kiln cracked.",
        "• A crane toppled.",
    ]


def test_broken_words_and_ligatures_are_made_whole(files):
    text = "The ﬂoor of a high-\nspeed ware-\r\nhouse in Saxe-\nCoburg col\xadlapsed and caught"
    text += "\nﬁre, a sur\xad\nveyor said."
    whole = "The floor of a high-speed warehouse in Saxe-Coburg collapsed and caught fire, a surveyor said."
    assert files.sentences("a.txt", text) == [whole]


def test_spaces_at_the_ends_of_an_emails_headers_change_nothing(files):
    headers = "Content-Type: text/plain; charset=utf-8 \nContent-Transfer-Encoding: quoted-printable \n"
    assert files.sentences("m.eml", f"{headers}\nThe caf=C3=A9 burned.") == ["The café burned."]
