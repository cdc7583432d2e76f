"""XML that is safe to read: well formed, of bounded depth, and with no entity that fetches or multiplies."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ontograft.errors import InputError
from ontograft.formats import limits
from ontograft.formats.reading import Context

_REFERENCE = re.compile(r"&([^#;&\s]+);")
_LONGEST_ENTITY = 1000

Start = Callable[[str, dict[str, str], int], object]


def scan(content: bytes, name: str, start: Start, builder: TreeBuilder | None = None) -> None:
    """Check the document, and call `start` with each element's tag, attributes and line."""
    parser = expat.ParserCreate()
    lengths: dict[str, int] = {}
    depth = 0

    def where() -> str:
        return f"{name}:{parser.CurrentLineNumber}"

    def declare(entity: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None:
            cause = f"The entity {entity!r} refers to another file, which ontograft never opens."
            raise InputError(cause, "Write its text in place.", where())
        lengths[entity] = len(value) + sum(lengths.get(inner, 1) for inner in _REFERENCE.findall(value))
        if lengths[entity] > _LONGEST_ENTITY:
            cause = f"The entity {entity!r} is over the limit of {_LONGEST_ENTITY:,} characters."
            raise InputError(cause, "Write its text in place.", where())

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            raise limits.too_deep(where())
        start(tag, attributes, parser.CurrentLineNumber)

    def leave(tag: str) -> None:
        nonlocal depth
        depth -= 1
        if builder:
            builder.end(tag)

    parser.EntityDeclHandler = declare
    parser.StartElementHandler = enter
    parser.EndElementHandler = leave
    if builder:
        parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = f"This is not valid XML: {expat.ErrorString(error.code)}."
        raise InputError(cause, "Correct it, or export the file again.", f"{name}:{error.lineno}") from None
    except (LookupError, ValueError):
        raise InputError("The file declares an unknown encoding.", "Save it as UTF-8.", f"{name}:1") from None


def parse(content: bytes, name: str) -> Element:
    """The root element. Each element has its place as the attribute `where`."""
    builder = TreeBuilder()
    scan(
        content,
        name,
        lambda tag, attributes, line: builder.start(tag, attributes | {"where": f"{name}:{line}"}),
        builder,
    )
    return builder.close()


def note_omissions(root: Element, context: Context, **names_by_tag: str) -> None:
    for tag, name in names_by_tag.items():
        if root.find(f".//{tag}") is not None:
            context.omit(name)
