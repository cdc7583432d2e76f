"""Undoing what a page's layout does to text: wrapped lines, broken words and ligatures."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

Range = tuple[int, int]

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
# No program wraps at more characters than this, so a longer line is whole.
_WIDEST_WRAP = 200
_FULL_SHARE = 0.7
_LINKING_WORDS = "(?-i:a)|an|the|of|to|at|on|in|as|is|by|for|from|with|and|or|but|that|was|were|had|not"
_UNFINISHED = re.compile(rf"(?: (?:{_LINKING_WORDS})|,|[^\W\d][-‐\xad])$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]?$")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)([-‐])[ \t]*+[\r\n]\s*+([^\W\d_]++)")
_SOFT_HYPHEN = re.compile(r"\xad(?:[ \t]*+[\r\n]\s*+)?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def unwrapped(text: str, start: int, end: int) -> Iterator[Range]:
    """The stretches of text that no sentence runs across: paragraphs, titles, and the lines of a list or a log."""
    paragraph: list[re.Match[str]] = []
    for line in LINE.finditer(text, start, end):
        if line[0].strip():
            paragraph.append(line)
        elif paragraph:
            joins = _joins([line[0].strip() for line in paragraph])
            breaks = [line.end() for line, joined in zip(paragraph, joins, strict=False) if not joined]
            yield from pairwise([paragraph[0].start(), *breaks, paragraph[-1].end()])
            paragraph = []


def _joins(lines: list[str]) -> list[bool]:
    """For each line of a paragraph but the last, whether the next one continues it."""
    if len(lines) == 1:
        return []
    # A few lines, such as a table's, may stick out.
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    is_full = [_FULL_SHARE * width <= len(line) <= _WIDEST_WRAP for line in lines[:-1]]
    is_unfinished = [bool(_UNFINISHED.search(line[-9:])) for line in lines[:-1]]
    ends_sentence = [bool(_SENTENCE_END.search(line[-2:])) for line in lines]
    # Where everything is in capitals, or no sentence starts with one, a line's first letter says nothing.
    has_case = not lines[0][0].islower() and not all(line == line.upper() for line in lines)
    starts_small = [has_case and line[0].islower() for line in lines[1:]]
    pairs = list(zip(is_full, is_unfinished, starts_small, ends_sentence, strict=False))
    is_wrapped = any(full and (unfinished or small) and not ends for full, unfinished, small, ends in pairs)
    if not is_wrapped and ends_sentence[-1] and (len(lines) == 2 or not has_case):
        is_wrapped = 2 * sum(full and not ends for full, _, _, ends in pairs) >= len(pairs)
    return [
        not _LIST_ITEM.match(below)
        and (
            unfinished
            or (is_wrapped and full)
            or (small and ends_sentence[-1] and not ends and len(above) <= _WIDEST_WRAP)
        )
        for (full, unfinished, small, ends), (above, below) in zip(pairs, pairwise(lines), strict=True)
    ]


def with_whole_words(sentence: str) -> str:
    """Without ligatures, soft hyphens, and the breaks of words at the ends of lines."""
    if not sentence.isascii():
        sentence = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _SOFT_HYPHEN.sub("", sentence))
    return _BROKEN_WORD.sub(_joined, sentence) if "\n" in sentence or "\r" in sentence else sentence


def _joined(match: re.Match[str]) -> str:
    """A compound such as "well-known" keeps its hyphen."""
    from simplemma import is_known

    first, hyphen, second = match.groups()
    first_known, second_known, whole_known = (is_known(word.lower(), "en") for word in (first, second, first + second))
    is_compound = (first_known and second_known and not whole_known) or (second.istitle() and not first.isupper())
    return first + hyphen * is_compound + second
