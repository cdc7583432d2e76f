"""What the writers are given."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from ontograft.errors import InputError
from ontograft.formats.reading import Notices
from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology, Source

Scored = Iterable[tuple[Mention, float | None]]

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Export(Notices):
    """One export: its content, and what it had to change."""

    def __init__(self, format: str, ontology: Ontology | None, mentions: Scored, additions: bool) -> None:
        super().__init__()
        self.format = format
        self.mentions = mentions
        self.additions = additions
        self.text = True  # whether the user's sentences may be written
        self.replaces_master = False  # the output goes to the file that the tree was read from
        self.keeps_source = False  # the output holds all of that file
        self.from_project = ontology is not None  # so the mentions' types are ontograft's, not a file's
        self.ontology = ontology or Ontology([EventType("", "", synthetic=True)])

    @cached_property
    def new_types(self) -> list[EventType]:
        return [type_ for type_ in self.ontology.values() if type_.new]

    @cached_property
    def types(self) -> list[EventType]:
        """The types to write. A root that ontograft added is not one of them."""
        return self.new_types if self.additions else [t for t in self.ontology.values() if not t.synthetic]

    def parents(self, type_: EventType) -> list[str]:
        return [id for id in type_.parents if not self.ontology[id].synthetic]

    def type_name(self, id: str | None) -> str | None:
        return self.ontology[id].name if id and id in self.ontology else id

    def label(self, id: str) -> str:
        """What to show an annotator: the type's name, or its id where the name would mean another type."""
        name = self.type_name(id) or id
        with suppress(InputError):
            if name == id or self.ontology.find(name) == id:
                return name
        return id

    def source(self, format: str) -> Source | None:
        """The input file, if it has this format and the export is to hold all of it. A writer that asks keeps it."""
        source = self.ontology.source
        self.keeps_source = bool(source and source.format == format and self.text and not self.additions)
        return source if self.keeps_source else None

    def substitute(self, text: str, pattern: re.Pattern[str], replacement: str, what: str) -> str:
        """Replace what the format cannot hold, and say so."""
        changed = pattern.sub(replacement, text)
        if changed != text:
            self.substituted(what, text, changed)
        return changed

    def substituted(self, what: str, before: str, after: str) -> None:
        change = f"{before[:40]!r} became {after[:40]!r}"
        self.note(f"The {self.format} format cannot hold {what}, so a substitute was written.", change)

    def xml_safe(self, text: str) -> str:
        return self.substitute(text, NOT_IN_XML, "\ufffd", "control characters")
