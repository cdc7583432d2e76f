"""What files say of a type, and how two such descriptions differ."""

from collections.abc import Callable

from msgspec import Struct

from ontograft.model.ontology import EventType, Ontology


class Term(Struct, frozen=True):
    """A type without what only ontograft knows of it. A root that ontograft added is no parent."""

    id: str
    name: str
    parents: tuple[str, ...] = ()
    definition: str | None = None
    synonyms: tuple[str, ...] = ()
    deprecated: bool = False
    replaced_by: str | None = None

    @classmethod
    def of(cls, type_: EventType, tree: Ontology, spell: Callable[[str], str] = str) -> "Term":
        return cls(
            spell(type_.id),
            type_.name,
            tuple(spell(id) for id in type_.parents if not tree[id].synthetic),
            type_.definition or None,
            type_.synonyms,
            type_.deprecated,
            type_.replaced_by and spell(type_.replaced_by),
        )


class Edit(Struct, frozen=True):
    """One type before and after. It is false if they differ in nothing but the order of parents and synonyms."""

    before: Term
    after: Term

    def changes(self, field: str) -> bool:
        return bool(getattr(self.before, field) != getattr(self.after, field))

    def lost(self, field: str) -> list[str]:
        return _without(getattr(self.before, field), getattr(self.after, field))

    def gained(self, field: str) -> list[str]:
        return _without(getattr(self.after, field), getattr(self.before, field))

    def __bool__(self) -> bool:
        return any(map(self.changes, ("name", "definition", "deprecated", "replaced_by"))) or any(
            self.lost(field) or self.gained(field) for field in ("parents", "synonyms")
        )


def _without(values: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    unwanted = set(others)
    return [value for value in values if value not in unwanted]
