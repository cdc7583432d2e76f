"""A mention: one trigger in its text, or a whole record."""

import hashlib
from typing import Literal

from msgspec import Struct, json

Modality = Literal["negated", "possible"]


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


def content_id(content: object) -> str:
    """The id of a mention that was given none."""
    return hashlib.blake2b(json.encode(content), digest_size=8).hexdigest()
