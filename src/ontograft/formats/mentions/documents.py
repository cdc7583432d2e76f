"""Annotated documents whose text lies in a file of its own."""

from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from sentencex import get_sentence_boundaries

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File, opened, with_line_feeds
from ontograft.formats.mentions.offsets import Passage, Span
from ontograft.formats.reading import Context


def companion_text(file: File, candidates: Iterable[Path], expected: str, context: Context) -> str:
    path = next((path for path in candidates if path.is_file()), None)
    if path is None:
        raise InputError("The text that these annotations mark is missing.", f"Put {expected} beside them.", file.name)
    context.companions.add(path)
    with opened(path, context) as source:
        return source.text(limits.RECORD)


def sentence_starts(text: str, context: Context) -> list[int]:
    return [sentence["start_index"] for sentence in get_sentence_boundaries(context.reading.base_language, text)]


def document(text: str, spans: list[Span], name: str, context: Context, *, line_ends_sentence: bool = False) -> Passage:
    """A passage whose mentions will be cut down to their sentences."""
    blocks = text.splitlines(keepends=True) if line_ends_sentence else [with_line_feeds(text)]
    starts = [
        offset + start
        for offset, block in zip(accumulate(map(len, blocks), initial=0), blocks, strict=False)
        for start in sentence_starts(block, context)
    ]
    return Passage(text, spans, name, sentences=[0, *starts])
