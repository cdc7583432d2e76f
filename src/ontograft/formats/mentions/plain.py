"""ontograft's own mentions: a record or a row for each."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Annotated, Any, BinaryIO

import msgspec
from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats.fields import Fields, Record, as_number, as_text, listed
from ontograft.formats.mentions.offsets import NOT_OFFSETS, Passage, Span
from ontograft.formats.reading import Context
from ontograft.formats.tables import Table, View, find_table
from ontograft.formats.typed_table import joined
from ontograft.formats.writing import Export
from ontograft.model.mention import Mention, Modality
from ontograft.model.rows import unpack_row

FIELDS = Fields(
    id="mention_id uid identifier",
    text="sentence sentence_text context passage content body",
    start="trigger_start start_offset start_char char_start start_index span_start begin",
    end="trigger_end end_offset end_char char_end end_index span_end stop",
    trigger="trigger_word trigger_words trigger_text anchor span_text word",
    type="event_type label type_id event_label class category",
    document="document_id doc_id doc",
    offset="",
    date="published publication_date timestamp datetime",
    source="publisher outlet",
    modality="",
)
MARK_TRIGGERS = (
    "Give `text` with `start` and `end`, or with the words as `trigger`. --column maps other names. "
    "`ontograft detect` finds the triggers in raw text, and --unit record codes whole rows."
)
_MODALITIES: dict[str | None, Modality] = {"negated": "negated", "possible": "possible"}
LARGEST_OFFSET = 2**62
_TRIGGER_FIELDS = ("start", "end", "trigger")
_SMALLEST_SERIAL_DATE = 30_000  # a day of 1982, as spreadsheets count
_NUMERAL = re.compile(r"\s*[-+]?\d+([.,]\d*)?([eE]\+\d+)?\s*")
# Half of a surrogate pair, or a character that UTF-16 offsets count twice.
_NOT_PLAIN = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")


class _CleanRow(msgspec.Struct, gc=False):
    text: str
    start: int
    end: int
    id: str | None = None
    trigger: str | None = None
    type: str | None = None
    document: str | None = None
    offset: Annotated[int, msgspec.Meta(ge=-LARGEST_OFFSET, le=LARGEST_OFFSET)] | None = None
    date: str | None = None
    source: str | None = None
    modality: Modality | None = None


def find(candidates: list[View], context: Context) -> Table | None:
    def test(header: Sequence[str]) -> int:
        keys = FIELDS.among(header, context)
        return len(keys) if "text" in keys else 0

    return find_table(candidates, test, context)


def has_trigger(keys: Iterable[Any], context: Context) -> bool:
    return not FIELDS.among(keys, context).keys().isdisjoint(_TRIGGER_FIELDS)


def marks_trigger(record: Record, context: Context) -> bool:
    """By its values, since columns called Start and End often hold times."""
    keys = FIELDS.among(record, context)
    return "trigger" in keys or _has_offsets(record, keys)


def is_mention(keys: Iterable[Any], context: Context) -> bool:
    return has_trigger(keys, context) and "text" in FIELDS.among(keys, context)


def text_of(record: Record, context: Context) -> str:
    if (key := FIELDS.among(record, context).get("text")) is None:
        cause = f"The text is missing. Expected the key 'text'; found {listed(record)}."
        raise InputError(cause, "Add the text, or say where it is with --column text=NAME.")
    return text if isinstance(text := record[key], str) else as_text(text, "text") or ""


def as_written(record: Record, context: Context) -> Mention | None:
    """The mention of a record that needs no repair, which most are. `passages` gives the same, and is far slower."""
    keys = FIELDS.among(record, context)
    if type(record.get(keys.get("start"))) is not int:
        return None
    try:
        row = msgspec.convert({field: record[key] for field, key in keys.items()}, _CleanRow)
    except (msgspec.ValidationError, UnicodeEncodeError):
        return None
    text, start, end = row.text, row.start, row.end
    words = text[start:end]
    if not 0 <= start < end <= len(text) or words != words.strip() or row.trigger not in (None, words):
        return None
    if not text.isascii() and _NOT_PLAIN.search(text):
        return None
    for label in (row.id, row.type, row.document, row.date, row.source):
        if label is not None and not (label and label == label.strip() and label.isprintable()):
            return None
    offset = row.offset if row.document else None
    return Mention(row.id or "", text, start, end, row.type, row.document, offset, row.date, row.source, row.modality)


def passages(record: Record, context: Context) -> Iterator[Passage]:
    keys = FIELDS.among(record, context)
    value = {field: record[key] for field, key in keys.items()}.get
    text = text_of(record, context)
    document = as_text(value("document"), "document")
    date, source = remark(value("date")), remark(value("source"))
    words = as_text(value("trigger"), "trigger")
    has_offsets = _has_offsets(record, keys)
    if not has_offsets and (others := [keys[field] for field in ("start", "end") if field in keys]) and not words:
        context.note(f"Where {listed(others)} hold no offsets, a record was taken to mark no trigger.")
    if not has_offsets and not words and ("trigger" not in keys or not text.strip()):
        yield Passage(text, None, as_text(value("id"), "id") or document, date=date, source=source)
        return
    start = end = None
    if has_offsets:
        start, end = _offset(value("start"), "start"), _offset(value("end"), "end")
    if words and start is not None and end is None:
        end = start + len(words)
    span = Span(start, end, words, as_text(value("type"), "type"), as_text(value("id"), "id"))
    offset = as_number(value("offset"), "offset") if document and _is_number(value("offset")) else None
    if abs(offset or 0) > LARGEST_OFFSET:
        raise InputError("The sentence's offset in its document is too large.", "Correct it, or leave it out.")
    modality = _MODALITIES.get(remark(value("modality")))
    yield Passage(text, [span], document, offset, unique_ids=True, date=date, source=source, modality=modality)


def _has_offsets(record: Record, keys: Record) -> bool:
    """Columns called Start and End often hold times: as text, as fractions, or as counts of days or seconds."""
    cells = [record[keys[field]] for field in ("start", "end") if field in keys]
    numbers = [float(cell.replace(",", ".")) if isinstance(cell, str) else cell for cell in cells if _is_number(cell)]
    longest = max(_SMALLEST_SERIAL_DATE, len(str(record.get(keys.get("text")))))
    return any(number <= longest and (number % 1 == 0 or len(numbers) == 1) for number in numbers)


def _is_number(value: Any) -> bool:
    return bool(_NUMERAL.fullmatch(value)) if isinstance(value, str) else isinstance(value, Real) and value == value


def _offset(value: Any, field: str) -> int | None:
    try:
        return as_number(value, field)
    except InputError as error:
        raise InputError(error.cause, f"{error.remedy} {NOT_OFFSETS}") from None


def remark(value: Any) -> str | None:
    """A field that is only carried along. One with a structure of its own is not ontograft's."""
    if isinstance(value, datetime.date):
        return None if value != value else value.isoformat().removesuffix("T00:00:00")
    return as_text(value, "") if isinstance(value, str | int | float) and not isinstance(value, bool) else None


def records(export: Export) -> Iterator[dict[str, Any]]:
    for mention, score in export.mentions:
        record: dict[str, Any] = msgspec.to_builtins(replace(mention, row=None))
        if not mention.end:
            del record["start"], record["end"]
        if not export.text:
            del record["text"]
        elif mention.end and not mention.text.isascii() and max(mention.text) > "\uffff":
            # Some tools count such a character twice, and the words tell a reader that these offsets do not.
            record["trigger"] = mention.trigger
        if export.from_project:
            record |= {"type": mention.type, "score": score and float(score)}
        if (name := export.type_name(mention.type)) != mention.type:
            record["type_name"] = name
        # Any of the user's columns may hold their text.
        cells = unpack_row(mention.row)[1] if mention.row and export.text else {}
        yield joined({name: cell for name, cell in cells.items() if record.get(name, ...) != cell}, record)


def write(export: Export, stream: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode
    for record in records(export):
        stream.write(encode(record) + b"\n")
