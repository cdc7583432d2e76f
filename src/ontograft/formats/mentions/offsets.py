"""The one place where offsets become code points with an exclusive end."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from reprlib import repr as brief

from msgspec import Struct

from ontograft.errors import InputError
from ontograft.formats.reading import Context
from ontograft.model.mention import Modality

Range = tuple[int, int]
Counting = Callable[[int, int], Range]


class Span(Struct, gc=False):
    """A trigger as a file gives it: by offsets with an exclusive end, by its words, or by both."""

    start: int | None
    end: int | None
    words: str | None = None
    type: str | None = None
    id: str | None = None
    where: str = ""


class Passage(Struct, gc=False):
    """A text with its triggers. `spans` is None where the text is raw, and empty where it has no events."""

    text: str
    spans: list[Span] | None
    document: str | None = None
    offset: int | None = None
    utf16: bool = False  # the format's offsets count UTF-16 units
    tokens: list[Range] | None = None  # where each token lies, if the offsets count tokens
    sentences: list[int] | None = None  # where sentences start, if the text is a whole document
    unique_ids: bool = False  # the format promises ids that never repeat
    date: str | None = None
    source: str | None = None
    modality: Modality | None = None
    markdown: bool = False
    row: bytes | None = None


NOT_OFFSETS = "If start and end mean something else, give --column start= --column end=."
AS_GIVEN = "in code points"
UTF16 = "in UTF-16 units"
INCLUSIVE = "with an inclusive end"
# How many units each character takes, in the ways that other programs count.
_WIDTHS: dict[str, Callable[[str], Iterator[int]]] = {
    UTF16: lambda text: (1 + (sign > "\uffff") for sign in text),
    "with CRLF as one character": lambda text: (int(sign != "\r") for sign in text),
    "with each line break as CRLF": lambda text: (1 + (sign in "\r\n") for sign in text.replace("\r\n", "  ")),
    "in UTF-16 units with CRLF as one": lambda text: ((sign != "\r") + (sign > "\uffff") for sign in text),
    "in UTF-8 bytes": lambda text: (len(sign.encode()) for sign in text),
}
_SHIFTS: dict[str, Counting] = {
    AS_GIVEN: lambda start, end: (start, end),
    INCLUSIVE: lambda start, end: (start, end + 1),
    "from one, with an inclusive end": lambda start, end: (start - 1, end),
    "from one": lambda start, end: (start - 1, end - 1),
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def locate(passage: Passage, where: str, context: Context) -> Iterator[tuple[Span, int, int]]:
    """Each span with its start and end in code points, checked against its words and trimmed of spaces."""
    count = _choose_counting(passage, where, context)
    for span in passage.spans or []:
        try:
            start, end = _place(passage, span, count)
        except InputError as error:
            context.bad(error, span.where or where)
        else:
            yield span, start, end


def _choose_counting(passage: Passage, where: str, context: Context) -> Counting:
    """The format's own way of counting, unless another fits every span of the text and that one does not."""
    text = passage.text
    declared = UTF16 if passage.utf16 else AS_GIVEN
    given = [(s.start, s.end, s.words) for s in passage.spans or [] if s.start is not None and s.end is not None]
    if worded := [span for span in given if span[2]]:
        given, names = worded, [*_WIDTHS, *_SHIFTS] if passage.tokens is None else [INCLUSIVE]
    elif passage.tokens is None and not text.isascii() and _ASTRAL.search(text):
        # With no words to compare, only the edges of words can tell these two apart.
        names = [UTF16, AS_GIVEN]
    else:
        return _counting(AS_GIVEN, passage)
    for name in dict.fromkeys([declared, *names]):
        count = _counting(name, passage)
        if all(_fits(text, *count(start, end), words) for start, end, words in given):
            if name != declared:
                context.note(f"Offsets fitted their triggers only when counted {name}, and were read so.", where)
            return count
    return _counting(declared, passage)


def _counting(name: str, passage: Passage) -> Counting:
    if name in _WIDTHS:
        units = [0, *accumulate(_WIDTHS[name](passage.text))]
        return lambda start, end: (bisect_left(units, start) if start >= 0 else start, bisect_left(units, end))
    if (tokens := passage.tokens) is None:
        return _SHIFTS[name]

    def count(start: int, end: int) -> Range:
        start, end = _SHIFTS[name](start, end)
        return (tokens[start][0], tokens[end - 1][1]) if 0 <= start < end <= len(tokens) else (-1, -1)

    return count


def _fits(text: str, start: int, end: int, words: str | None) -> bool:
    if not 0 <= start < end <= len(text):
        return False
    if words:
        return same_words(text[start:end], words)
    return (text[start] + text[end - 1]).isalnum() and not cuts_word(text, start, end)


def same_words(actual: str, given: str) -> bool:
    return actual == given or "".join(actual.split()).casefold() == "".join(given.split()).casefold()


def cuts_word(text: str, start: int, end: int) -> bool:
    """Whether an edge falls between two letters. Scripts without case may have no spaces, so they never count."""
    for edge in (start, end):
        pair = text[edge - 1 : edge + 1] if edge else ""
        if len(pair) == 2 and pair.isalpha() and pair.lower() != pair.upper():
            return True
    return False


def _place(passage: Passage, span: Span, count: Counting) -> Range:
    text = passage.text
    if span.start is None or span.end is None:
        if not span.words or span.end is not None:
            raise InputError("The trigger's start or end is missing.", "Give both offsets, or the trigger's words.")
        return _search(text, span.words)
    start, end = count(span.start, span.end)
    if span.start >= span.end and start >= end:
        raise InputError(f"The offsets {span.start} to {span.end} mark no text.", "The end must come after the start.")
    if not 0 <= start <= end <= len(text):
        size, unit = (len(text), "characters") if passage.tokens is None else (len(passage.tokens), "tokens")
        cause = f"The offsets {span.start} to {span.end} lie outside the text, which has {size} {unit}."
        raise InputError(cause, f"Count {unit} from 0, with the end one past the trigger. {NOT_OFFSETS}")
    actual = text[start:end]
    if span.words and not same_words(actual, span.words):
        cause = f"The offsets {span.start} to {span.end} mark {brief(actual)}, but the trigger is {brief(span.words)}."
        raise InputError(cause, "Correct the offsets or the trigger.")
    if not actual.strip():
        raise InputError(f"The trigger at {span.start} to {span.end} is blank.", "Correct the offsets.")
    return end - len(actual.lstrip()), start + len(actual.rstrip())


def _search(text: str, words: str) -> Range:
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    spans = [span for span in spans if not cuts_word(text, *span)] or spans
    spans = [(start, end) for start, end in spans if text[start:end] == words] or spans
    if not spans:
        remedy = "Write it as it stands in the text. If that column means something else, give --column trigger=."
        raise InputError(f"The trigger {brief(words)} is not in the text.", remedy)
    if len(spans) > 1:
        raise InputError(
            f"The trigger {brief(words)} occurs {len(spans)} times in the text.", "Give its start and end."
        )
    return spans[0]


def from_tokens(tokens: Sequence[str], spans: list[Span], text: str | None, document: str | None) -> Passage:
    """A passage whose spans count tokens. The text is kept if the tokens spell it, and else is made from them."""
    edges = None if text is None else _align(tokens, text)
    if text is None or edges is None:
        text = " ".join(tokens)
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        edges = [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]
    return Passage(text, spans, document, tokens=edges)


def from_sentences(sentences: Sequence[Sequence[str]], spans: list[Span], document: str | None) -> Passage:
    """A passage whose spans count tokens across a whole document."""
    passage = from_tokens([token for sentence in sentences for token in sentence], spans, None, document)
    lengths = (sum(len(token) + 1 for token in sentence) for sentence in sentences)
    passage.sentences = list(accumulate(lengths, initial=0))
    return passage


def _align(tokens: Sequence[str], text: str) -> list[Range] | None:
    edges = []
    position = 0
    for token in map(str.strip, tokens):
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        position = start + len(token)
        edges.append((start, position))
    return None if text[position:].strip() else edges
