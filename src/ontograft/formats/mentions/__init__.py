"""Reading mentions, from files or from Python values."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import asdict

from ontograft.errors import InputError
from ontograft.files import PathLike
from ontograft.formats.fields import encodable
from ontograft.formats.file import opened
from ontograft.formats.frames import Frame, numbered_records
from ontograft.formats.json_values import json_values
from ontograft.formats.mentions import plain
from ontograft.formats.mentions.ids import Found
from ontograft.formats.mentions.offsets import locate
from ontograft.formats.reading import Context
from ontograft.mention import Mention

MentionSource = PathLike | Iterable[PathLike] | Iterable[Mapping[str, Any]] | Iterable[Mention] | Frame


def read_mentions(source: MentionSource, name: str, context: Context) -> Iterator[Found]:
    for where, item in numbered_records([source] if isinstance(source, str | os.PathLike) else source, name):
        if isinstance(item, str | os.PathLike):
            with opened(item) as file:
                for place, record in json_values(file, context):
                    yield from _found(place, record, context)
        else:
            yield from _found(where, asdict(item) if isinstance(item, Mention) else item, context)


def _found(where: str, record: Any, context: Context) -> Iterator[Found]:
    try:
        if not isinstance(record, Mapping):
            raise InputError("This is not a record.", "Give an object with text, start and end.")
        (passage,) = plain.passages(record, context)
        if not encodable(passage.text, "text").strip():
            raise InputError("The text is empty.", "Fill it in, or remove the record.")
        if passage.spans is None:
            raise InputError("The record has text but no trigger.", "Give start and end, or the trigger's words.")
    except InputError as error:
        context.bad(error, where)
        return
    for span, start, end in locate(passage, where, context):
        mention = Mention(span.id or "", passage.text, start, end, span.type, passage.document, passage.offset)
        yield Found(mention, where, passage.unique_ids)
