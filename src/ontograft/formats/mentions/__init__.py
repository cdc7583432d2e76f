"""Reading mentions. Each format's reader gives passages, which are checked and cut into mentions here."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ontograft._util.files import PathLike
from ontograft.errors import InputError
from ontograft.formats.fields import as_text, encodable
from ontograft.formats.file import File
from ontograft.formats.frames import Frame
from ontograft.formats.mentions import records
from ontograft.formats.mentions.ids import Located, identified
from ontograft.formats.mentions.offsets import Passage, cuts_word, locate
from ontograft.formats.mentions.plain import MARK_TRIGGERS
from ontograft.formats.mentions.sources import read_passages
from ontograft.formats.reading import Context
from ontograft.model.document import Document
from ontograft.model.mention import Mention

MentionSource = PathLike | Iterable[PathLike] | Iterable[Mapping[str, Any]] | Iterable[Mention] | Frame

# A document without sentence ends would otherwise be copied whole into each of its mentions.
_CONTEXT_CHARACTERS = 1000


def mentions_with_ids(source: MentionSource | File, name: str, context: Context) -> Iterator[Mention]:
    return (located.mention for located in identified(read_mentions(source, name, context), context))


def read_mentions(source: MentionSource | File, name: str, context: Context) -> Iterator[Located]:
    context.companions.clear()
    context.task_spans.clear()
    if dates := context.dates:
        dates.next_file()
    total = cut = 0
    first_cut = ""
    for where, passage in read_passages(source, name, context):
        if isinstance(passage, Mention):
            mentions, is_raw = [Located(passage, where, True)], False
        else:
            try:
                mentions, is_raw = list(_mentions(passage, where, context)), passage.spans is None
            except InputError as error:
                context.bad(error, where)
                continue
        if passage.date and dates and (mentions or is_raw):
            dates.notice(passage.date, where)
        for located in mentions:
            total += 1
            if located.mention.end and cuts_word(located.mention.text, located.mention.start, located.mention.end):
                cut += 1
                first_cut = first_cut or f"{located.mention.trigger[:40]!r} at {located.where}"
            if context.record_files is not None:
                if (document := located.mention.document) and document not in context.documents:
                    context.documents[document] = Document(document, context.file)
                located = located if located.mention.end else located._replace(file=context.file)
            yield located
    if 3 * cut > total:
        context.note(
            f"{cut:,} of {total:,} triggers begin or end inside a word, such as {first_cut}. "
            "Offsets should count characters from 0, with the end one past the trigger."
        )


def _mentions(passage: Passage, where: str, context: Context) -> Iterator[Located]:
    context.unit = context.unit or "trigger"
    document = as_text(passage.document, "document")
    is_whole = passage.sentences or (context.unit == "record" and passage.spans is None)
    if document and is_whole and Document(document, context.file).is_file:
        document = passage.document = context.name_document(document)
    if context.unit == "record":
        yield Located(records.from_document(passage), where, False)
        return
    if passage.spans == []:
        return
    if not encodable(passage.text, "text").strip():
        if passage.spans is None:
            context.note("A record without text was passed over.", where)
            return
        raise InputError("The text is empty.", "Fill it in, or remove the record.")
    if passage.spans is None:
        if context.raw is None:
            raise InputError("This is plain text, and marks no trigger.", MARK_TRIGGERS)
        from ontograft.formats.mentions import raw

        context.raw += (sentences := list(raw.sentences(passage, where, context)))
        if passage.row:
            for sentence in sentences:
                context.rows.setdefault(sentence, []).append(passage.row)
        return
    seen = set()
    for span, start, end in locate(passage, where, context):
        id, type_ = as_text(span.id, "id") or "", as_text(span.type, "type")
        # Several events may share one trigger.
        if id or (start, end, type_) not in seen:
            seen.add((start, end, type_))
            text, offset = passage.text, passage.offset
            if passage.sentences:
                text, offset = _sentence(text, passage.sentences, start, end)
                start, end = start - offset, end - offset
            origin = document, offset, passage.date, passage.source
            mention = Mention(id, text, start, end, type_, *origin, passage.modality, passage.row)
            yield Located(mention, span.where or where, passage.unique_ids)


def _sentence(text: str, starts: list[int], start: int, end: int) -> tuple[str, int]:
    """The sentences that a span touches, and where they start."""
    following = bisect_left(starts, end)
    first = max(starts[bisect_right(starts, start) - 1], start - _CONTEXT_CHARACTERS)
    last = min(starts[following] if following < len(starts) else len(text), end + _CONTEXT_CHARACTERS)
    sentence = text[first:last].lstrip()
    return sentence.rstrip(), min(last, len(text)) - len(sentence)
