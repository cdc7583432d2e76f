"""The text of Word, PDF, HTML, email and subtitle files, with an empty line between paragraphs."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File
from ontograft.formats.reading import Context, at
from ontograft.formats.recognise import DOCUMENTS

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {f"{_WORD}p": "\n\n", f"{_WORD}br": "\n", f"{_WORD}tab": " ", f"{_WORD}noBreakHyphen": "-"}
# Second copies of text boxes, and of text that was moved while changes were tracked.
_WORD_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{_WORD}moveFrom")
_HTML_HIDDEN = re.compile("head|script|style|noscript|template|svg|nav|footer|select|button|iframe")
_HTML_BLOCKS = re.compile(
    "p|div|h[1-6r]|li|[uod]l|d[dt]|t[rdh]|table|caption|section|article|main|aside|header|blockquote|pre|figcaption"
)
_EMAIL_QUOTE = re.compile(r"^(?:>.*|On .{1,200} wrote:\s*?)$", re.MULTILINE)
_EMAIL_END = re.compile(r"^(?:-- |-----Original Message-----)\r?$", re.MULTILINE)
_LONGEST_EMAIL_HEADER = 2000
_DEEPEST_HTML = 2000
_FEED_CHARACTERS = 1 << 16
_LONGEST_CUE = 5000


def text_of_document(file: File, kind: str, context: Context) -> tuple[str, str | None]:
    """The text, and the date if the format states one."""
    file.check_size(limits.DOCUMENT if kind in ("docx", "pdf", "eml") else limits.MARKUP)
    with at(file.name), _explained(file, kind):
        text, date = _email(file, context) if kind == "eml" else (_READERS[kind](file), None)
    if not text.strip():
        remedy = "If it is a scan, run OCR on it first."
        raise InputError(f"This is {DOCUMENTS[kind]} without text.", remedy, file.name)
    return text.encode(errors="replace").decode(), date


@contextmanager
def _explained(file: File, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ModuleNotFoundError:
        cause = f"Reading {DOCUMENTS[kind]} needs the documents extra."
        raise InputError(cause, "Install it with: pip install 'ontograft[documents]'", file.name) from None
    # The libraries report a damaged file with whatever exception their parsing happens to meet.
    except Exception as error:
        remedy = f"Save it again without a password, or as text. The reader said: {str(error)[:200]}"
        raise InputError(f"The file cannot be read as {DOCUMENTS[kind]}.", remedy, file.name) from None


def _word(file: File) -> str:
    """The body with its tables and text boxes, and with tracked changes accepted."""
    import docx

    sizes = file.zip_sizes()
    limits.check_growth(file.size, sum(sizes.values()), file.name)
    if sum(size for name, size in sizes.items() if "/media/" not in name) > limits.MARKUP:
        raise limits.too_large("The document's unpacked text", limits.MARKUP, file.name)
    body = docx.Document(file.rewound()).element.body
    for copy in list(body.iter(*_WORD_COPIES)):
        copy.clear()
    return "".join(_WORD_MARKS.get(part.tag) or part.text or "" for part in body.iter(f"{_WORD}t", *_WORD_MARKS))


def _pdf(file: File) -> str:
    from pypdf import PdfReader

    # It logs each flaw that it works around.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(file.rewound())
    pages = reader.pages
    # The number that the file states is at hand, while counting reads every page.
    page_tree: Any = reader.root_object["/Pages"]
    stated = page_tree.get("/Count")
    if (isinstance(stated, int) and stated > limits.PAGES) or len(pages) > limits.PAGES:
        raise InputError(f"The PDF is over the limit of {limits.PAGES:,} pages.", "Split it.", file.name)
    size = 0
    for page in pages:
        contents = page.get_contents()
        size += 0 if contents is None else len(contents.get_data())
        if size > limits.MARKUP:
            raise limits.too_large("The PDF's unpacked text", limits.MARKUP, file.name)
    return "\n".join(_without_margins([page.extract_text().strip().splitlines() for page in pages]))


def _without_margins(pages: list[list[str]]) -> Iterator[str]:
    """The lines, without page numbers and running heads, which would stand in the middle of sentences."""

    def wording(line: str) -> str:
        return re.sub(r"\d+", "", line).strip()

    margins = Counter(text for lines in pages for text in set(map(wording, lines[:1] + lines[-1:])))
    for lines in pages:
        for number, line in enumerate(lines):
            is_margin = len(lines) > 1 and number in (0, len(lines) - 1)
            if not (is_margin and margins[wording(line)] > max(1, len(pages) / 2)):
                yield line


class _VisibleText:
    """Takes the events of lxml's HTML parser, so that no tree is held."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._depth = self._hidden_depth = self._preformatted_depth = 0

    def start(self, tag: str, attributes: Any) -> None:
        self._depth += 1
        # The parser searches all open elements at each end tag.
        if self._depth > _DEEPEST_HTML:
            raise InputError(f"The nesting is over the limit of {_DEEPEST_HTML:,} elements.", "Save the page as text.")
        if self._hidden_depth or _HTML_HIDDEN.fullmatch(tag) or "hidden" in attributes:
            self._hidden_depth += 1
        self._preformatted_depth += tag == "pre"
        self._parts.append("\n\n" if _HTML_BLOCKS.fullmatch(tag) else "\n" * (tag == "br"))

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._hidden_depth -= bool(self._hidden_depth)
        self._preformatted_depth -= tag == "pre"
        self._parts.append("\n\n" * bool(_HTML_BLOCKS.fullmatch(tag)))

    def data(self, text: str) -> None:
        if not self._hidden_depth:
            self._parts.append(text if self._preformatted_depth else re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return re.sub(r" {2,}", " ", "".join(self._parts))


def _html(markup: str) -> str:
    from lxml.etree import HTMLParser

    parser = HTMLParser(target=_VisibleText(), huge_tree=True)
    for start in range(0, len(markup), _FEED_CHARACTERS):
        parser.feed(markup[start : start + _FEED_CHARACTERS])
    return str(parser.close())


def _email(file: File, context: Context) -> tuple[str, str | None]:
    """The subject and the body, without the signature and what it quotes of earlier messages."""
    from email import message_from_binary_file, policy

    # The time to parse a header grows faster than its length.
    bounded = policy.default.clone(
        header_factory=lambda name, value: policy.default.header_factory(name, value[:_LONGEST_EMAIL_HEADER].strip())
    )
    message = message_from_binary_file(file.rewound(), policy=bounded)
    if any(message.iter_attachments()):
        context.note("An email's attachments were not read.", file.name)
    part = message.get_body(("plain", "html"))
    body = "" if part is None else part.get_content()
    if part is not None and part.get_content_subtype() == "html" and body.strip():
        body = _html(body)
    body = _EMAIL_QUOTE.sub("", _EMAIL_END.split(body, maxsplit=1)[0])
    return f"{message.get('subject', '')}\n\n{body}", str(message.get("date", "")) or None


def _subtitles(file: File) -> str:
    """The cues as running text, since a sentence often takes several."""
    from pysubs2 import SSAFile

    text = "\n".join(file.text().splitlines())
    if max(map(len, text.split("-->"))) > _LONGEST_CUE:
        raise InputError(f"A cue is over the limit of {_LONGEST_CUE:,} characters.", "Save it as text.", file.name)
    # pysubs2 would take WebVTT's notes and the names of its cues for speech.
    cues = re.findall(r"^.*-->.*(?:\n.+)*", text, re.MULTILINE)
    events = SSAFile.from_string("\n\n".join(cues), format_="vtt" if text.startswith("WEBVTT") else "srt")
    lines = (line.strip().removeprefix("- ") for event in events for line in event.plaintext.splitlines())
    # Rolling captions show each line twice.
    return " ".join(line for line, _ in groupby(filter(None, lines)))


_READERS: dict[str, Callable[[File], str]] = {
    "docx": _word,
    "pdf": _pdf,
    "html": lambda file: _html(file.text()),
    "subtitles": _subtitles,
}
