"""The passages of an input, which may hold files, folders and Python values."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from ontograft.errors import InputError
from ontograft.formats.file import File, opened
from ontograft.formats.frames import numbered_records
from ontograft.formats.mentions.files import MARKDOWN, PROSE, SYNTAXES, check_for_text, read_file, syntax_of
from ontograft.formats.mentions.shapes import Placed, read_record
from ontograft.formats.reading import Context
from ontograft.formats.recognise import DOCUMENTS, unreadable
from ontograft.model.mention import Mention


def read_passages(source: Any, name: str, context: Context) -> Placed:
    single = isinstance(source, str | os.PathLike | File | Mapping | Mention)
    for where, item in numbered_records([source] if single else source, name):
        if isinstance(item, str) and ("\n" in item or len(item) > 4096):
            raise InputError("A string is taken as a path, but this one is text.", "Give it as a record.", where)
        if isinstance(item, str | os.PathLike) and os.path.isdir(item):  # noqa: PTH112 (false for a name too long)
            yield from _folder(Path(item), context)
        elif isinstance(item, str | os.PathLike | File):
            with opened(item, context) as file:
                yield from read_file(file, context)
        else:
            context.enter(None)
            yield from read_record(where, _as_row(item) if isinstance(item, Mention) else item, context)


def _as_row(mention: Mention) -> dict[str, Any]:
    return {field: value for field, value in asdict(mention).items() if value is not None and field != "row"}


def _folder(folder: Path, context: Context) -> Placed:
    others, marked = [], False
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        if hidden or not path.is_file() or path.suffix in (".conf", ".dtd"):
            continue
        with ExitStack() as stack:
            try:
                file = stack.enter_context(opened(path, context))
                if (kind := syntax_of(file)) not in SYNTAXES.values() or file.suffix in MARKDOWN:
                    others.append(path)
                    continue
                check_for_text(file, kind, context)
            except InputError as error:
                _pass_over(path, error, context)
                continue
            for where, passage in read_file(file, context):
                marked = marked or isinstance(passage, Mention) or passage.spans is not None
                yield where, passage
    for path in others:
        if path in context.companions:
            continue
        try:
            with opened(path, context) as file:
                if (kind := syntax_of(file)) == "foreign":
                    raise unreadable(file, "mentions")
                # Beside annotated files, a text file is more likely to be their read-me than a part of the pile.
                if context.raw is not None and not marked and (file.suffix in PROSE or kind in DOCUMENTS):
                    yield from read_file(file, context, path.relative_to(folder).as_posix())
                else:
                    context.note("A file that marks no triggers was passed over.", str(path))
        except InputError as error:
            _pass_over(path, error, context)


def _pass_over(path: Path, error: InputError, context: Context) -> None:
    # A cause's first sentence is the same for many files, which then share one notice.
    cause, *details = error.cause.split(". ")
    context.note(f"A file was passed over: {cause}" + ("." if details else f" {error.remedy}"), str(path))
