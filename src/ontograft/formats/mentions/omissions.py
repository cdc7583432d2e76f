"""What a record holds beside its mentions, so that a conversion can say what it leaves out."""

from collections.abc import Iterator, Mapping
from reprlib import repr as brief
from typing import Any

from ontograft.formats.fields import Record, is_missing
from ontograft.formats.mentions.plain import FIELDS
from ontograft.formats.reading import Context

_ANNOTATIONS = {
    **dict.fromkeys(["entity_mentions", "golden-entity-mentions", "ner", "ent_spans"], "entities"),
    **dict.fromkeys(["relation_mentions", "relations"], "relations"),
    "gold_evt_links": "arguments",
    "clusters": "coreference",
    "negative_triggers": "negative triggers",
}
_EVENT_LISTS = ("event_mentions", "golden-event-mentions", "event_list", "events")


def omissions(record: Record, shape: str, context: Context) -> Iterator[str]:
    if shape == "plain":
        fields = FIELDS.among(record, context).values()
        yield from (f"the field {brief(key)}" for key in record if key not in fields and not is_missing(record[key]))
        return
    yield from (name for key, name in _ANNOTATIONS.items() if _items(record.get(key)))
    if any(_has_arguments(event) for key in _EVENT_LISTS for event in _items(record.get(key))):
        yield "arguments"


def _has_arguments(event: Any) -> bool:
    if isinstance(event, Mapping):
        return bool(event.get("arguments"))
    # DyGIE++ lists a sentence's events, each as its trigger and then its arguments.
    return any(len(_items(parts)) > 1 for parts in _items(event))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
