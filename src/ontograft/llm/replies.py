"""The shape that a reply is asked to have, and how it is read."""

import re
from typing import Any, TypeVar

import json_repair
import msgspec

Reply = TypeVar("Reply")

_OPENING_FENCE = re.compile(r"\A```\w*\s*\n")


def schema(shape: type) -> dict[str, Any] | None:
    """A JSON schema as strict mode wants it: an object at the top, every property required and no others."""
    if shape is str:
        return None
    _, parts = msgspec.json.schema_components([shape])
    for part in parts.values():
        if "properties" in part:
            part |= {"required": list(part["properties"]), "additionalProperties": False}
    top: dict[str, Any] = parts.pop(shape.__name__)
    return top | {"$defs": parts} if parts else top


def read(content: str, shape: type[Reply]) -> Reply | None:
    """None where the content holds no answer of that shape."""
    if not (answer := after_reasoning(content)):
        return None
    try:
        return msgspec.convert(answer if shape is str else _last_object(answer), shape)
    except (ValueError, RecursionError):
        return None


def after_reasoning(content: str) -> str:
    """Reasoning may hold draft answers, and reasoning that never ends gives none."""
    answer = content.rpartition("</think>")[2].strip()
    return "" if "<think>" in answer else _OPENING_FENCE.sub("", answer)


def _last_object(answer: str) -> object:
    parsed = json_repair.loads(answer[answer.index("{") :])
    if isinstance(parsed, list):
        parsed = next((item for item in reversed(parsed) if isinstance(item, dict)), None)
    # Encoding refuses half of a surrogate pair, which no project could store.
    return msgspec.json.decode(msgspec.json.encode(parsed))


def first_line(answer: str) -> str:
    """A one-line answer without the quotes, emphasis and full stop that chat models add."""
    return re.sub(r"""^[\s"'`*“‘]+|[\s"'`*”’.]+$""", "", answer.strip().partition("\n")[0])
