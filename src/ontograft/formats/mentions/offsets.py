"""The one place where offsets become code points with an exclusive end."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from reprlib import repr as brief

from msgspec import Struct

from ontograft.errors import InputError
from ontograft.formats.reading import Context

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
    whole_document: bool = False  # each mention is cut down to its sentence
    unique_ids: bool = False  # the format promises ids that never repeat


CODE_POINTS = "code points"
UTF16 = "UTF-16 units"
# How many units each character takes, in the ways that other programs count.
_WIDTHS: dict[str, Callable[[str], int]] = {
    UTF16: lambda character: 1 + (character > "\uffff"),
    "one character for each CRLF": lambda character: int(character != "\r"),
    "two characters for each line break": lambda character: 1 + (character == "\n"),
    "UTF-16 units, with one for each CRLF": lambda character: (character != "\r") + (character > "\uffff"),
    "UTF-8 bytes": lambda character: len(character.encode()),
}
_SHIFTS: dict[str, Counting] = {
    CODE_POINTS: lambda start, end: (start, end),
    "with an inclusive end": lambda start, end: (start, end + 1),
    "from one, with an inclusive end": lambda start, end: (start - 1, end),
    "from one": lambda start, end: (start - 1, end - 1),
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def locate(passage: Passage, where: str, context: Context) -> Iterator[tuple[Span, int, int]]:
    """Each span with its start and end in code points, checked against its words and trimmed of spaces."""
    text, spans = passage.text, passage.spans or []
    count = _choose_counting(passage, where, context)
    for span in spans:
        try:
            start, end = _place(text, span, count)
        except InputError as error:
            context.bad(error, span.where or where)
        else:
            yield span, start, end


def _choose_counting(passage: Passage, where: str, context: Context) -> Counting:
    """The format's own way of counting, unless another fits every span of the text and that one does not."""
    text = passage.text
    own = UTF16 if passage.utf16 else CODE_POINTS
    given = [(s.start, s.end, s.words) for s in passage.spans or [] if s.start is not None and s.end is not None]
    if worded := [span for span in given if span[2]]:
        given, names = worded, [own, *_WIDTHS, *_SHIFTS]
    elif not text.isascii() and _ASTRAL.search(text):
        # With no words to compare, only the edges of words can tell these two apart.
        names = [own, UTF16, CODE_POINTS]
    else:
        return _SHIFTS[CODE_POINTS]
    for name in dict.fromkeys(names):
        count = _counting(name, text)
        if all(_fits(text, *count(start, end), words) for start, end, words in given):
            if name != own:
                context.note(f"Offsets fitted their triggers only when read as counting {name}.", where)
            return count
    return _counting(own, text)


def _counting(name: str, text: str) -> Counting:
    if name in _SHIFTS:
        return _SHIFTS[name]
    units = [0, *accumulate(map(_WIDTHS[name], text))]
    return lambda start, end: (bisect_left(units, start) if start >= 0 else start, bisect_left(units, end))


def _fits(text: str, start: int, end: int, words: str | None) -> bool:
    if not 0 <= start < end <= len(text):
        return False
    if words:
        return same_words(text[start:end], words)
    return text[start:end] == text[start:end].strip() and not cuts_word(text, start, end)


def same_words(found: str, given: str) -> bool:
    return found == given or "".join(found.split()).casefold() == "".join(given.split()).casefold()


def cuts_word(text: str, start: int, end: int) -> bool:
    """Whether an edge falls between two letters. Scripts without case may have no spaces, so they never count."""
    for edge in (start, end):
        pair = text[edge - 1 : edge + 1] if edge else ""
        if len(pair) == 2 and pair.isalpha() and pair.lower() != pair.upper():
            return True
    return False


def _place(text: str, span: Span, count: Counting) -> Range:
    if span.start is None or span.end is None:
        if not span.words or span.end is not None:
            raise InputError("The trigger's start or end is missing.", "Give both offsets, or the trigger's words.")
        return _search(text, span.words)
    start, end = count(span.start, span.end)
    if start < 0 or end > len(text) or start > len(text):
        cause = f"The offsets {span.start} to {span.end} lie outside the text, which has {len(text)} characters."
        raise InputError(cause, "Count characters from 0, with the end one past the trigger.")
    if start >= end:
        raise InputError(f"The offsets {span.start} to {span.end} mark no text.", "The end must come after the start.")
    found = text[start:end]
    if span.words and not same_words(found, span.words):
        cause = f"The offsets {span.start} to {span.end} mark {brief(found)}, but the trigger is {brief(span.words)}."
        raise InputError(cause, "Correct the offsets or the trigger.")
    if found.isspace():
        raise InputError(f"The trigger at {span.start} to {span.end} is blank.", "Correct the offsets.")
    return end - len(found.lstrip()), start + len(found.rstrip())


def _search(text: str, words: str) -> Range:
    pattern = r"\s+".join(map(re.escape, words.split()))
    found = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    found = [span for span in found if not cuts_word(text, *span)] or found
    found = [(start, end) for start, end in found if text[start:end] == words] or found
    if not found:
        raise InputError(f"The trigger {brief(words)} is not in the text.", "Write it as it stands in the text.")
    if len(found) > 1:
        raise InputError(
            f"The trigger {brief(words)} occurs {len(found)} times in the text.", "Give its start and end."
        )
    return found[0]


def from_tokens(tokens: Sequence[str], spans: Sequence[Span], text: str | None, document: str | None) -> Passage:
    """A passage from spans that count tokens. The text is kept if the tokens spell it, and else made from them."""
    if text is None or "".join(text.split()) != "".join("".join(tokens).split()):
        text = " ".join(tokens)
    edges = []
    position = 0
    for token in tokens:
        start = None
        for part in token.split():
            found = text.find(part, position)
            if found < 0 or text[position:found].strip():
                return from_tokens(tokens, spans, None, document)
            start, position = found if start is None else start, found + len(part)
        edges.append((position if start is None else start, position))
    placed = []
    for span in spans:
        if span.start is None or span.end is None or not 0 <= span.start < span.end <= len(tokens):
            cause = f"The trigger's tokens {span.start} to {span.end} lie outside the sentence's {len(tokens)} tokens."
            raise InputError(cause, "Count tokens from 0, as the format does.", span.where)
        placed.append(Span(edges[span.start][0], edges[span.end - 1][1], span.words, span.type, span.id, span.where))
    return Passage(text, placed, document)
