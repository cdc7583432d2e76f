"""The stretch of word pieces that an encoder reads for a mention."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from ontograft.model.mention import Mention


class Window(NamedTuple):
    """Piece ids, special ones included, and for each mention in them: its row and its trigger's first and end piece."""

    ids: list[int]
    triggers: list[tuple[int, int, int]]


def windows(tokenizer: Tokenizer, mentions: Sequence[Mention], width: int) -> Iterator[Window]:
    """One window for a text of up to `width` pieces. In a longer text, a window centred on each trigger."""
    rows_by_text: dict[str, list[int]] = {}
    for row, mention in enumerate(mentions):
        rows_by_text.setdefault(mention.text, []).append(row)
    opening, closing = special_ids(tokenizer)
    for text, rows in rows_by_text.items():
        pieces = tokenizer.encode(text, add_special_tokens=False)
        ids, offsets = pieces.ids, pieces.offsets
        starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
        by_left_edge: dict[int, list[tuple[int, int, int]]] = {}
        for row in rows:
            first, end = trigger_pieces(starts, ends, mentions[row])
            end = min(end, first + width)
            left = max(0, min((first + end - width + 1) // 2, len(ids) - width))
            shift = len(opening) - left
            by_left_edge.setdefault(left, []).append((row, first + shift, end + shift))
        for left, triggers in by_left_edge.items():
            yield Window([*opening, *ids[left : left + width], *closing], triggers)


def trigger_pieces(starts: Sequence[int], ends: Sequence[int], mention: Mention) -> tuple[int, int]:
    """The trigger's first and end piece. A trigger that the tokenizer drops whole takes the piece after it."""
    first = bisect_right(ends, mention.start)
    return first, max(bisect_left(starts, mention.end), first + 1)


def special_ids(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """The ids that the tokenizer puts before a text, and those that it puts after."""
    sample = tokenizer.encode("a")
    plain = [position for position, special in enumerate(sample.special_tokens_mask) if not special]
    return sample.ids[: plain[0]], sample.ids[plain[-1] + 1 :]
