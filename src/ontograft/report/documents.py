"""A document of headings, paragraphs and lists, as Markdown or as Word. Its text never becomes markup."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from typing import BinaryIO, Literal, NamedTuple

from ontograft.errors import printable

_MARKUP = re.compile(r"[\\`*\[\]<|~&#$]|(?<![^\W_])_|_(?![^\W_])")
# What would open a list, a quotation or a rule at the start of an item.
_BLOCK_MARKUP = re.compile(r"\A(\d*)([-+>=]|(?<=\d)[.)])")
_MARKDOWN_PREFIXES = {"title": "# ", "heading": "## ", "subheading": "### ", "paragraph": "", "item": "- "}
_WORD_STYLES = {"title": "Title", "heading": "Heading 1", "subheading": "Heading 2", "paragraph": "Normal"}
_WORD_LISTS = ("List Bullet", "List Bullet 2", "List Bullet 3")


class Bold(str):
    pass


class Block(NamedTuple):
    """`depth` is how far an item is nested."""

    kind: Literal["title", "heading", "subheading", "paragraph", "item"]
    parts: Sequence[str]
    depth: int = 0


def write_markdown(blocks: Iterable[Block], stream: BinaryIO) -> None:
    previous = None
    for kind, parts, depth in blocks:
        escaped = ((_MARKUP.sub(r"\\\g<0>", _one_line(part)), isinstance(part, Bold)) for part in parts if part)
        text = "".join(f"**{part}**" if is_bold else part for part, is_bold in escaped)
        gap = "" if previous is None or previous == kind == "item" else "\n"
        line = "  " * depth + _MARKDOWN_PREFIXES[kind] + _BLOCK_MARKUP.sub(r"\1\\\2", text.strip())
        stream.write(f"{gap}{line}\n".encode())
        previous = kind


def write_word(blocks: Iterable[Block], stream: BinaryIO) -> None:
    from docx import Document
    from docx.shared import Pt

    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    style_ids = {name: document.styles[name].style_id for name in (*_WORD_STYLES.values(), *_WORD_LISTS)}
    # Appending searches the whole document for its end. Inserting before a last paragraph does not.
    end = document.add_paragraph()
    for kind, parts, depth in blocks:
        style = _WORD_STYLES.get(kind) or _WORD_LISTS[min(depth, len(_WORD_LISTS) - 1)]
        paragraph = end.insert_paragraph_before()
        # The public setter searches all styles each time.
        paragraph._p.style = style_ids[style]
        if depth >= len(_WORD_LISTS):
            paragraph.paragraph_format.left_indent = Pt(18 * (depth + 1))
        for part in filter(None, parts):
            paragraph.add_run(_one_line(part)).bold = isinstance(part, Bold) or None
    document.save(dated := io.BytesIO())
    # The clock would make each export differ.
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    stream.write(undated.getvalue())


def _one_line(text: str) -> str:
    return printable(re.sub(r"[\s\ufffe\uffff]+", " ", text))
