"""brat and BioNLP standoff: a text file, with its spans and events in .ann, or in .a1 and .a2."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.file import File, opened
from ontograft.formats.mentions.documents import companion_text, document
from ontograft.formats.mentions.offsets import Passage, Span, same_words
from ontograft.formats.reading import Context

_SPAN = re.compile(r"(T\S+)\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?", re.DOTALL)
_EVENT = re.compile(r"E\S+\s+(\S+):(T\S+)(\s.*)?", re.DOTALL)


def read(file: File, context: Context) -> Iterator[tuple[str, Passage]]:
    """A trigger is a span that an event names first. With `--from brat-spans`, every span is one."""
    name = file.path.stem
    source = file.path.with_name(f"{name}.txt")
    if source in context.companions:
        return
    text = companion_text(file, [source], source.name, context)
    spans: dict[str, Span] = {}
    events: list[tuple[str, str, str]] = []
    for where, line in _lines(file, context):
        if span := _SPAN.fullmatch(line):
            spans[span[1]] = _span(span, text, f"{name}:{span[1]}", where, context)
        elif event := _EVENT.fullmatch(line):
            events.append((event[1], event[2], where))
            if event[3]:
                context.omit("arguments")
        elif line.startswith(("R", "A", "M", "*")):
            context.omit("relations and attributes")
        elif line and line[0] not in "N#":
            remedy = "Write a span as T1, a tab, `Attack 10 16`, a tab and its words."
            context.bad(InputError("The line is not a standoff annotation.", remedy, where))
    if context.reading.format == "brat-spans":
        events = [(str(span.type), id, span.where) for id, span in spans.items()]
    elif spans and not events:
        context.note("A document has spans but no events. If spans alone mark triggers, use --from brat-spans.", name)
    triggers: dict[tuple[int | None, int | None, str], Span] = {}
    for type_, id, where in events:
        if (trigger := spans.get(id)) is None:
            context.bad(InputError(f"The event's trigger {id} is not defined.", "Add its T line.", where))
        else:
            triggers.setdefault((trigger.start, trigger.end, type_), replace(trigger, type=type_))
    if len({id for _, id, _ in events}) < len(spans):
        context.omit("entities")
    yield file.name, document(text, list(triggers.values()), name, context, line_ends_sentence=True)


def _lines(file: File, context: Context) -> Iterator[tuple[str, str]]:
    brat = file.path if file.suffix == ".ann" else file.path.with_suffix(".ann")
    for path in filter(Path.is_file, [brat] if brat.is_file() else map(file.path.with_suffix, (".a1", ".a2"))):
        with opened(path, context) as part:
            part.check_size(limits.RECORD)
            yield from ((f"{part.name}:{number}", line.strip()) for number, line in part.lines())


def _span(match: re.Match[str], text: str, id: str, where: str, context: Context) -> Span:
    fragments = sorted(tuple(map(int, pair.split())) for pair in match[3].split(";"))
    start, end, words = fragments[0][0], fragments[-1][1], match[4]
    if len(fragments) > 1 and same_words(" ".join(text[first:last] for first, last in fragments), words or ""):
        context.note("A span in several pieces was read from its first word to its last.", where)
        words = None
    return Span(start, end, words, match[2], id, where)
