"""A tree of event types."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, Literal
from urllib.parse import unquote

from msgspec import Struct, json

from ontograft.errors import InputError, suggest

Status = Literal["proposed", "accepted"]

# Where ids live, in formats that need IRIs, when the user named no other place.
DEFAULT_BASE = "https://example.org/ontograft/"


class EventType(Struct, frozen=True, omit_defaults=True):
    """One type. `parent` is the one under which it is shown, and is None for the root alone."""

    id: str
    name: str
    parent: str | None = None
    other_parents: tuple[str, ...] = ()
    definition: str | None = None
    synonyms: tuple[str, ...] = ()
    deprecated: bool = False
    synthetic: bool = False
    new: bool = False
    status: Status | None = None
    replaced_by: str | None = None
    # Columns or keys of the input that ontograft has no use for, kept for the export.
    extras: tuple[tuple[str, Any], ...] = ()

    @property
    def parents(self) -> tuple[str, ...]:
        return self.other_parents if self.parent is None else (self.parent, *self.other_parents)


class Source(Struct, frozen=True):
    """The file that a tree was read from, kept so that an export in the same format loses nothing."""

    format: str
    content: bytes
    fingerprint: str = ""  # of the tree that was read from it
    whole: tuple[EventType, ...] = ()  # all types of a table or JSON file, where only one branch is in use
    sheet: str | None = None  # the one that held the tree
    language: str | None = None  # the tag of the labels that were read
    asked_language: str | None = None  # the one that chose them, so that a second reading gives the same tree
    is_branch: bool = False  # the tree is one branch of the file's
    digest: str = ""  # the file's SHA-256
    columns: tuple[tuple[str, str], ...] = ()  # the mappings with which a table was read
    encoding: str | None = None  # the one that the user named for a table


class Ontology(Mapping[str, EventType]):
    """Types by id, in the order given. There is one root, and every other type leads up to it."""

    def __init__(
        self, types: Iterable[EventType], prefixes: Mapping[str, str] | None = None, source: Source | None = None
    ) -> None:
        self.prefixes = dict(prefixes or {})
        self.source = source
        self._types: dict[str, EventType] = {}
        self._children: dict[str | None, list[str]] = {}
        for type_ in types:
            if type_.id in self._types:
                raise InputError(f"Two types have the id {type_.id!r}.", "Give each type its own id.")
            self._types[type_.id] = type_
            self._children.setdefault(type_.parent, []).append(type_.id)
        tops = self._children.get(None, [])
        if len(tops) != 1:
            raise InputError(f"The tree has {len(tops)} roots.", "Leave exactly one type without a parent.")
        self.root = tops[0]
        if stray := self._types.keys() - set(self.descend()):
            raise InputError(f"Type {min(stray)!r} does not lead up to the root.", "Give it a parent in the tree.")

    def __getitem__(self, id: str) -> EventType:
        return self._types[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def children(self, id: str) -> list[str]:
        return self._children.get(id, [])

    def descend(self, top: str | None = None) -> Iterator[str]:
        """`top` (the root by default) and all below it, each type before its children."""
        waiting = [self.root if top is None else top]
        while waiting:
            id = waiting.pop()
            yield id
            waiting.extend(reversed(self.children(id)))

    def path(self, id: str) -> tuple[str, ...]:
        """The types from below the root down to `id`, itself included. The root's path is empty."""
        upward = []
        while (parent := self[id].parent) is not None:
            upward.append(id)
            id = parent
        return tuple(reversed(upward))

    def path_names(self, id: str) -> tuple[str, ...]:
        """The names along `path`. The root has its own."""
        return tuple(self[above].name for above in self.path(id) or [id])

    def grown(self, additions: Iterable[EventType], prefixes: Mapping[str, str] | None = None) -> "Ontology":
        return Ontology([*self.values(), *additions], self.prefixes | dict(prefixes or {}), self.source)

    def named(self, name: str) -> list[str]:
        """The types in use whose name a reader would take for this one."""
        return [id for id in self._by_name.get(name_key(name), ()) if not self[id].deprecated]

    def fingerprint(self) -> str:
        """Changes when a type that was given changes. New types do not count."""
        return hashlib.sha256(json.encode([type_ for type_ in self.values() if not type_.new])).hexdigest()

    def base_iri(self, prefix: str) -> str:
        """What a CURIE prefix stands for."""
        return self.prefixes.get(prefix) or f"{DEFAULT_BASE}{prefix}_"

    def last_number(self, prefix: str, base_iri: str) -> int:
        """The highest number in use under a prefix, as a CURIE or an IRI, in this tree or elsewhere in its file."""
        numbered = re.compile(rf"(?<!\w)(?:{re.escape(prefix)}:|{re.escape(base_iri)})(\d{{1,15}})\b".encode())
        source = self.source or Source("", b"")
        places = ["\n".join([*self, *(type_.id for type_ in source.whole)]).encode(), source.content]
        return max((int(number) for place in places for number in numbered.findall(place)), default=0)

    def find(self, label: str) -> str:
        """The id of the type that a person means: its id, name, CURIE or path, whatever the case and separators."""
        prefix, _, local = label.partition(":")
        for id in (label, self.base_iri(prefix) + local):
            if id in self:
                return id
        key = name_key(label)
        matches = self._by_name.get(key) or self._by_alias.get(key, [])
        matches = [id for id in matches if self[id].name == label] or matches
        matches = [id for id in matches if not self[id].deprecated] or matches
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"Several types are called {label!r}.", f"Use an id: {', '.join(matches[:5])}.")
        choices = suggest(label, (type_.name for type_ in self.values() if not type_.synthetic))
        raise InputError(f"Type {label!r} is not in the ontology.", choices)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for type_ in self.values():
            if not type_.synthetic:
                ids.setdefault(name_key(type_.name), []).append(type_.id)
        return ids

    @cached_property
    def _by_alias(self) -> dict[str, list[str]]:
        """Types by their id, by its last part, and by their path with and without the root."""
        ids: dict[str, list[str]] = {}
        paths: dict[str | None, str] = {}
        top = name_key(self[self.root].name)
        for id in self.descend():
            parent = self[id].parent
            path = paths[id] = "" if parent is None else paths[parent] + name_key(self[id].name)
            for key in {name_key(id), name_key(local_name(id)), path, top + path} - {""}:
                ids.setdefault(key, []).append(id)
        return ids


def local_name(id: str) -> str:
    """The last part of an IRI. Any other id stays as it is."""
    return unquote(re.split("[#/]", id.rstrip("#/"))[-1]) if "://" in id else id


def name_words(name: str) -> list[str]:
    """The words of a name, however it joins them: `Cell_death`, `CellDeath` and `cell-death` have the same two."""
    return [word for word in re.split(r"[\s_:./>\-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", name) if word]


@lru_cache(100_000)
def name_key(name: str) -> str:
    """What two names share when a reader would take them for the same."""
    return "".join(name_words(unicodedata.normalize("NFKC", name))).casefold()
