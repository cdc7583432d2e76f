"""Giving each mention an id of its own."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from ontograft.errors import InputError
from ontograft.formats.reading import Context
from ontograft.model.mention import Mention, content_id


class Located(NamedTuple):
    """A mention as read. Its id is empty if the file gives none."""

    mention: Mention
    where: str
    unique_id: bool
    file: str = ""  # the label of a record's file

    def with_type(self, type_: str | None) -> "Located":
        return self if type_ == self.mention.type else self._replace(mention=replace(self.mention, type=type_))


def identified(stream: Iterable[Located], context: Context) -> Iterator[Located]:
    """Make missing ids from the content. A repeat is an error if the user chose the id, and else gets a number."""
    # A nameless database spills to a private temporary file, so that memory stays flat however long the stream is.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, place BLOB, uses INTEGER) WITHOUT ROWID")
        for mention, where, unique_id, file in stream:
            id = stem = mention.id or content_id(_content(mention))
            while not seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?, 1)", (id, os.fsencode(where))).rowcount:
                seen.execute("UPDATE ids SET uses = uses + 1 WHERE id = ?", (stem,))
                first, uses = seen.execute("SELECT place, uses FROM ids WHERE id = ?", (stem,)).fetchone()
                if unique_id and mention.id:
                    cause = f"The id {id!r} is repeated; it was first used at {os.fsdecode(first)}."
                    context.bad(InputError(cause, "Give each mention its own id, or leave the ids out.", where))
                    break
                id = f"{stem}-{uses}"
            else:
                if file and context.record_files is not None:
                    context.record_files[id] = file
                yield Located(mention if id == mention.id else replace(mention, id=id), where, unique_id, file)


def _content(mention: Mention) -> object:
    """A record keeps its id when its code, or another of its cells, is corrected."""
    return mention.text if not mention.end else mention if mention.row is None else replace(mention, row=None)
