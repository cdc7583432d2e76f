"""A mention: one trigger in its text, or a whole record."""

import hashlib
from typing import Literal

from msgspec import Struct, json
from msgspec.structs import replace

Modality = Literal["negated", "possible"]

LONGEST_WHOLE_TEXT, SHORTENED_CONTEXT = 4000, 1000


class Sentence(Struct, frozen=True, gc=False):
    """A sentence of raw text. `offset` is where it starts in its document."""

    text: str
    document: str
    offset: int
    date: str | None = None
    source: str | None = None


class Mention(Struct, frozen=True, omit_defaults=True, gc=False):
    """`text[start:end]` is the trigger, counted in code points. `type` is a type's id, where the mention has one.

    A whole record has no trigger: its `start` and `end` are 0. `row` is the user's own row, packed.
    """

    id: str
    text: str
    start: int
    end: int
    type: str | None = None
    document: str | None = None
    offset: int | None = None
    date: str | None = None
    source: str | None = None
    modality: Modality | None = None
    row: bytes | None = None

    @property
    def trigger(self) -> str:
        return self.text[self.start : self.end]

    @property
    def span(self) -> tuple[str, int, int]:
        return self.text, self.start, self.end

    @property
    def plain_trigger(self) -> str:
        return " ".join(self.text[self.start : self.end].lower().split())

    def excerpt(self, context: int = 80) -> tuple[str, str, str]:
        """The text before the trigger, the trigger and the text after, each side cut to `context` characters."""
        first, last = max(0, self.start - context), self.end + context
        before = ("…" if first else "") + self.text[first : self.start]
        return before, self.trigger, self.text[self.end : last] + ("…" if last < len(self.text) else "")

    def shortened(self) -> "Mention":
        """With a long text cut to the words around the trigger, which are as many as the encoder reads."""
        if not self.end or len(text := self.text) <= LONGEST_WHOLE_TEXT:
            return self
        first, last = max(0, self.start - SHORTENED_CONTEXT), self.end + SHORTENED_CONTEXT
        first = max(first, text.find(" ", first, self.start) + 1) if first else 0
        last = space if last < len(text) and (space := text.rfind(" ", self.end, last)) > 0 else last
        start, end, offset = self.start - first, self.end - first, (self.offset or 0) + first
        return replace(self, text=text[first:last], start=start, end=end, offset=offset)


def content_id(content: object) -> str:
    """The id of a mention that was given none."""
    return hashlib.blake2b(json.encode(content), digest_size=8).hexdigest()
