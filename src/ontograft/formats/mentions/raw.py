"""Text that marks no triggers, cut into sentences that lead back to their documents."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import PurePath

from ontograft.formats import limits
from ontograft.formats.document_text import text_of_document
from ontograft.formats.fields import as_text
from ontograft.formats.file import File
from ontograft.formats.mentions.documents import sentence_starts
from ontograft.formats.mentions.offsets import Passage
from ontograft.formats.mentions.wrapping import LINE, Range, unwrapped, with_whole_words
from ontograft.formats.reading import Context
from ontograft.formats.recognise import DOCUMENTS
from ontograft.model.mention import Sentence

# A stretch without a sentence end is cut at a space, where it has one.
_LONGEST = re.compile(r"\S(?:.{0,998}\S(?=\s|\Z)|.{0,999})", re.DOTALL)
_ONE_LINE = str.maketrans("\r\n", "  ")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)


def read(file: File, name: str, kind: str, context: Context) -> Passage:
    """`kind` is text, markdown, or that of a document."""
    text, date = text_of_document(file, kind, context) if kind in DOCUMENTS else (file.text(limits.RECORD), None)
    return Passage(text, None, name, date=date, markdown=kind == "markdown")


def sentences(passage: Passage, where: str, context: Context) -> Iterator[Sentence]:
    text = passage.text
    given = as_text(passage.document, "document")
    document = context.name_document(given or PurePath(where).name, named=bool(given))
    for block in _prose(text) if passage.markdown else [(0, len(text))]:
        for first, end in unwrapped(text, *block):
            starts = [first + start for start in sentence_starts(text[first:end].translate(_ONE_LINE), context)]
            for start, stop in pairwise([first, *starts, end]):
                for part in _LONGEST.finditer(text, start, stop):
                    offset = (passage.offset or 0) + part.start()
                    yield Sentence(with_whole_words(part[0]) or part[0], document, offset, passage.date, passage.source)


def _prose(markdown: str) -> Iterator[Range]:
    """Paragraphs, headings, list items and table rows. Code, HTML and front matter tell of no events."""
    from markdown_it import MarkdownIt

    starts = list(accumulate(map(len, LINE.findall(markdown)), initial=0))
    front_matter = _FRONT_MATTER.match(markdown.replace("\r", " "))
    done = front_matter.end() if front_matter else 0
    for token in MarkdownIt().enable("table").disable("inline").parse(markdown):
        if token.type == "inline" and token.map and token.content and starts[token.map[0]] >= done:
            first, done = starts[token.map[0]], starts[token.map[1]]
            yield max(first, markdown.find(token.content.partition("\n")[0], first, done)), done
