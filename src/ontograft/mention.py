"""A mention: one trigger in its text."""

from msgspec import Struct


class Mention(Struct, frozen=True, omit_defaults=True, gc=False):
    """`text[start:end]` is the trigger, counted in code points. `type` is a type's id, where the mention has one."""

    id: str
    text: str
    start: int
    end: int
    type: str | None = None
    document: str | None = None
    offset: int | None = None

    @property
    def trigger(self) -> str:
        return self.text[self.start : self.end]

    def excerpt(self, reach: int = 80) -> tuple[str, str, str]:
        """The text before the trigger, the trigger and the text after, each side cut to `reach` characters."""
        first, last = max(0, self.start - reach), self.end + reach
        before = ("…" if first else "") + self.text[first : self.start]
        return before, self.trigger, self.text[self.end : last] + ("…" if last < len(self.text) else "")
