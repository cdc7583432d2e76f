"""Whole records: the text of a row, or of a document, is one event."""

from ontograft.errors import InputError
from ontograft.formats.fields import Record, as_text, encodable, listed, plain_key
from ontograft.formats.mentions import plain
from ontograft.formats.mentions.offsets import Passage
from ontograft.formats.reading import Context
from ontograft.model.mention import Mention

_MIXED_UNITS = (
    "This marks a trigger, but here the whole text of a row is one event.",
    "Give rows without triggers. For mentions, make a project with --unit trigger.",
)
# A raw row may have a `category` that is no event type. A column of one of these names is meant as one.
_TYPE_COLUMNS = ("type", "eventtype")


def choose_unit(row: Record, context: Context) -> None:
    """The first row decides: coded rows without a trigger are records."""
    fields = plain.FIELDS.among(row, context)
    if "text" not in fields or plain.marks_trigger(row, context):
        context.unit = "trigger"
    elif "type" in context.reading.columns or (
        "type" in fields and (context.raw is None or plain_key(fields["type"]) in _TYPE_COLUMNS)
    ):
        context.unit = "record"
        context.note("The rows have a type and no trigger, so each is coded as a whole, as with --unit record.")
    else:
        context.unit = "trigger"
        context.note("The rows mark no trigger, so triggers are found in them. To code whole rows, give --unit record.")


def from_row(row: Record, context: Context) -> Mention:
    value = {field: row[key] for field, key in plain.FIELDS.among(row, context).items()}.get
    trigger = value("trigger")
    if plain.as_written(row, context) or (
        isinstance(trigger, str) and trigger.strip() and trigger in str(value("text"))
    ):
        raise InputError(*_MIXED_UNITS)
    texts = [plain.text_of(row, context), *(_further_text(row, name) for name in context.reading.further_text)]
    if isinstance(code := value("type"), list | tuple) and len(code) < 2:
        code = next(iter(code), None)
    return Mention(
        as_text(value("id"), "id") or "",
        encodable("\n".join(filter(None, map(str.strip, texts))), "text"),
        0,
        0,
        as_text(code, "code"),
        as_text(value("document"), "document"),
        date=plain.remark(value("date")),
        source=plain.remark(value("source")),
    )


def from_document(passage: Passage) -> Mention:
    if passage.spans is not None:
        raise InputError(*_MIXED_UNITS)
    text, name = encodable(passage.text, "text").strip(), as_text(passage.document, "document")
    return Mention(name or "", text, 0, 0, document=name, date=passage.date, source=passage.source)


def _further_text(row: Record, name: str) -> str:
    for key, cell in row.items():
        if plain_key(key) == plain_key(name):
            return as_text(cell, "text") or ""
    raise InputError(f"There is no column {name!r}.", f"The columns are: {listed(row)}.")
