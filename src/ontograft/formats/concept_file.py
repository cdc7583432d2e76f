"""Reads `--concepts FILE`: a JSON line {"id", "concept", "description"} for each mention."""

from typing import Annotated

import msgspec

from ontograft._util.files import PathLike
from ontograft._util.progress import log
from ontograft.errors import InputError
from ontograft.formats.file import opened
from ontograft.formats.json_values import json_values
from ontograft.formats.reading import Reading, Tell, job
from ontograft.model.results import Concept

Words = Annotated[str, msgspec.Meta(pattern=r"\S")]
_FORM = 'Write each line as {"id": a mention\'s id, "concept": a short name, "description": one sentence}.'


class _Record(msgspec.Struct):
    id: Words | int
    concept: Words
    description: Words


def read_concepts(path: PathLike, skip_bad: bool = False, tell: Tell = log.warning) -> dict[str, Concept]:
    """Concepts by mention id."""
    concepts: dict[str, Concept] = {}
    with opened(path) as file, job(Reading(skip_bad=skip_bad), tell) as context:
        for where, value in json_values(file, context):
            try:
                record = msgspec.convert(value, _Record)
                name, description = (" ".join(text.split()) for text in (record.concept, record.description))
                id, concept = str(record.id), Concept(name, description)
                msgspec.json.encode((id, concept))  # refuses half of a surrogate pair
            except (msgspec.ValidationError, UnicodeEncodeError) as error:
                detail = str(error).replace("`str` matching regex '\\\\S'", "some text").replace("$.", "")
                context.bad(InputError(f"This is not a concept: {detail}.", _FORM, where))
                continue
            if concepts.setdefault(id, concept) != concept:
                context.bad(InputError(f"Mention {id!r} already has another concept.", "Keep one of them.", where))
        if not concepts:
            raise InputError("The file holds no concepts.", _FORM, file.name)
    return concepts
