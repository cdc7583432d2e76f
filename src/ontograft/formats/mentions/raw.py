"""Text that marks no triggers, cut into sentences that lead back to their documents."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import PurePath

from ontograft.formats import limits
from ontograft.formats.fields import as_text
from ontograft.formats.file import File
from ontograft.formats.mentions.documents import sentence_starts
from ontograft.formats.mentions.offsets import Passage
from ontograft.formats.reading import Context
from ontograft.model.mention import Sentence

# A stretch without a sentence end is cut at a space, where it has one.
_LONGEST = re.compile(r"\S(?:.{0,998}\S(?=\s|\Z)|.{0,999})", re.DOTALL)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_DANGLING = re.compile(r"(?: [a-z]{1,3}|,)\s*$")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)

Range = tuple[int, int]


def read(file: File, name: str, markdown: bool, context: Context) -> Passage:
    if name in context.documents:
        name = f"{file.path.resolve().parent.name}/{name}"
    context.documents.add(name)
    return Passage(file.text(limits.RECORD), None, name, markdown=markdown)


def sentences(passage: Passage, where: str, context: Context) -> Iterator[Sentence]:
    text = passage.text
    document = as_text(passage.document, "document") or PurePath(where).name
    for block in _prose(text) if passage.markdown else [(0, len(text))]:
        for first, end in _runs_of_lines(text, *block):
            starts = [first + start for start in sentence_starts(text[first:end], context)]
            for start, stop in pairwise([first, *starts, end]):
                for part in _LONGEST.finditer(text, start, stop):
                    offset = (passage.offset or 0) + part.start()
                    yield Sentence(part[0], document, offset, passage.date, passage.source)


def _prose(markdown: str) -> Iterator[Range]:
    """Paragraphs, headings, list items and table rows. Code, HTML and front matter tell of no events."""
    from markdown_it import MarkdownIt

    starts = list(accumulate(map(len, _LINE.findall(markdown)), initial=0))
    front_matter = _FRONT_MATTER.match(markdown.replace("\r", " "))
    done = front_matter.end() if front_matter else 0
    for token in MarkdownIt().enable("table").disable("inline").parse(markdown):
        if token.type == "inline" and token.map and token.content and starts[token.map[0]] >= done:
            first, done = starts[token.map[0]], starts[token.map[1]]
            yield max(first, markdown.find(token.content.partition("\n")[0], first, done)), done


def _runs_of_lines(text: str, first: int, end: int) -> Iterator[Range]:
    """Lines that run on. A title, or a line of a log, ends without a full stop; a wrapped line fills its width."""
    paragraph: list[re.Match[str]] = []
    for line in _LINE.finditer(text, first, end):
        if line[0].strip():
            paragraph.append(line)
        elif paragraph:
            width = max(len(own[0]) for own in paragraph)
            continues = [
                below[0].lstrip()[0].islower() or bool(_DANGLING.search(above[0][-9:]))
                for above, below in pairwise(paragraph)
            ]
            is_list = len(paragraph) > 2 and not any(continues)
            pairs = zip(paragraph, continues, strict=False)
            ends = [own.end() for own, runs_on in pairs if not runs_on and (is_list or len(own[0]) < 0.7 * width)]
            yield from pairwise([paragraph[0].start(), *ends, paragraph[-1].end()])
            paragraph = []
