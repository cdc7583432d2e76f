"""MAVEN: a document a line, with token offsets within each sentence."""

from collections.abc import Iterator

from msgspec import Struct

from ontograft.errors import InputError
from ontograft.formats.fields import Record, as_shape
from ontograft.formats.mentions.offsets import Passage, Span, from_tokens
from ontograft.formats.reading import Context


class _Sentence(Struct):
    tokens: list[str]
    sentence: str | None = None


class _Trigger(Struct):
    sent_id: int
    offset: tuple[int, int]
    trigger_word: str | None = None
    id: str | None = None


class _Event(Struct):
    type: str
    mention: list[_Trigger]


class _Document(Struct):
    content: list[_Sentence]
    id: str | None = None
    events: list[_Event] = []
    candidates: list[_Trigger] = []


def passages(record: Record, context: Context) -> Iterator[Passage]:
    document = as_shape(record, _Document, "MAVEN")
    if document.candidates:
        context.note("MAVEN's candidates were read as mentions, though many of them are not events.")
    typed = [(trigger, event.type) for event in document.events for trigger in event.mention]
    for trigger, type_ in [*typed, *((candidate, None) for candidate in document.candidates)]:
        if not 0 <= trigger.sent_id < len(document.content):
            cause = f"A trigger is in sentence {trigger.sent_id}, but the document has {len(document.content)}."
            raise InputError(cause, "Count sent_id from 0.")
        sentence = document.content[trigger.sent_id]
        span = Span(*trigger.offset, trigger.trigger_word, type_, trigger.id)
        yield from_tokens(sentence.tokens, [span], sentence.sentence, document.id)
