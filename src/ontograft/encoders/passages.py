"""The ways in which a mention is laid out for BERT."""

from collections.abc import Sequence
from typing import Literal

from ontograft.encoders.windows import special_ids, windows
from ontograft.model.mention import Mention
from ontograft.nn.bert import Bert, Passage

Layout = Literal["sentence", "concept", "marked", "cloze"]
PARTS: dict[Layout, int] = {"sentence": 1, "concept": 3, "marked": 1, "cloze": 2}

LONGEST = 240
# Raise it when a layout changes. Saved projects check it, and then need a migration.
VERSION = 1
# The most pieces of a repeated trigger or a concept's name, and the fewest that a description is shortened to.
PHRASE = 16


class Writer:
    def __init__(self, bert: Bert) -> None:
        self._bert = bert
        self._opening, self._closing = special_ids(bert.tokenizer)
        self._room = min(LONGEST, bert.longest) - len(self._opening) - len(self._closing)

    def sentence(self, mention: Mention) -> Passage:
        """The sentence as it is. The first piece of each trigger word is pooled."""
        ids, first, end = self._window(mention, self._room)
        return Passage((*ids, *self._closing), (self._word_starts(ids, first, end),))

    def concept(self, mention: Mention, name: str, description: str) -> Passage:
        """Sentence <T> trigger <N> name <D> description. The trigger, the name and the description are pooled."""
        at_trigger, at_name, at_description = self._bert.markers[:3]
        named = self._pieces(name)[:PHRASE]
        tail = [at_trigger, *self._pieces(mention.trigger)[:PHRASE], at_name, *named, at_description]
        spare = self._room - len(tail) - len(self._pieces(mention.text))
        described = self._pieces(description)[: max(spare, PHRASE)]
        ids, first, end = self._window(mention, self._room - len(tail) - len(described))
        last = len(ids) + len(tail) - 1
        parts = range(last - len(named), last), range(last + 1, last + 1 + len(described))
        return Passage(
            (*ids, *tail, *described, *self._closing), (self._word_starts(ids, first, end), *map(tuple, parts))
        )

    def marked(self, mention: Mention, tail: Sequence[int] = ()) -> Passage:
        """The trigger between two markers. Its first piece is pooled."""
        before, after = self._bert.markers[3:]
        ids, first, end = self._window(mention, self._room - 2 - len(tail))
        return Passage(
            (*ids[:first], before, *ids[first:end], after, *ids[end:], *tail, *self._closing), ((first + 1,),)
        )

    def cloze(self, mention: Mention) -> Passage:
        """As `marked`, then "TRIGGER is a [MASK] event." The mask is pooled too."""
        ending = self._pieces(" event.")
        clause = [*self._pieces(f" {mention.trigger}")[:PHRASE], *self._pieces(" is a"), self._bert.mask, *ending]
        ids, parts = self.marked(mention, clause)
        return Passage(ids, (*parts, (len(ids) - len(self._closing) - len(ending) - 1,)))

    def phrase(self, text: str) -> tuple[tuple[int, ...], range]:
        """The ids of a text on its own, and the positions of its pieces among them."""
        pieces, first = self._pieces(text)[: self._room], len(self._opening)
        return (*self._opening, *pieces, *self._closing), range(first, first + len(pieces))

    def _window(self, mention: Mention, width: int) -> tuple[list[int], int, int]:
        """The opening token and the text around the trigger, with the trigger's first and end position."""
        ((ids, ((_, first, end),)),) = windows(self._bert.tokenizer, [mention], width)
        return ids[: len(ids) - len(self._closing)], first, end

    def _word_starts(self, ids: list[int], first: int, end: int) -> tuple[int, ...]:
        decode = self._bert.tokenizer.decode
        return (first, *(at for at in range(first + 1, end) if " " in decode(ids[at - 1 : at + 1], False).strip()))

    def _pieces(self, text: str) -> list[int]:
        """Never empty, since every part needs a position."""
        ids: list[int] = self._bert.tokenizer.encode(text, add_special_tokens=False).ids
        return ids or self._pieces("-")
