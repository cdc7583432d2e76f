"""What changed between two ontologies: for people, as KGCL, and as a table from old ids to new."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import BinaryIO

from msgspec.structs import replace

from ontograft._util.files import PathLike
from ontograft._util.graphs import reachable
from ontograft._util.progress import log
from ontograft.analysis.diff import writers
from ontograft.analysis.diff.change import Change, Kind, Relabelling
from ontograft.analysis.diff.matching import matched, same_scope
from ontograft.formats import DIFF_FORMATS, check_format
from ontograft.formats.destination import destination
from ontograft.formats.trees.edits import Edit, Term
from ontograft.model.ontology import Ontology, name_key

__all__ = ["Change", "Changes", "Relabelling", "compare"]

_NONE: Mapping[str, str] = MappingProxyType({})


class Changes:
    """The changes from `old` to `new`. It can be iterated, and is false if there are none."""

    def __init__(
        self, old: Ontology, new: Ontology, successors: Mapping[str, str | None], splits: Mapping[str, str]
    ) -> None:
        self.old, self.new = old, new = same_scope(old, new)
        replacements = (type_.replaced_by for type_ in new.values() if type_.replaced_by)
        same = matched(old, new, [*successors, *splits.values(), *replacements])

        def spell(id: str) -> str:
            return same.get(id, id)

        self._new_ids = {spell(id): id for id, type_ in new.items() if not type_.synthetic}
        self._successors = {spell(id): replacement and spell(replacement) for id, replacement in successors.items()}
        self._splits = {spell(id): spell(origin) for id, origin in splits.items()}
        self._before = before = {id: _plain(Term.of(t, old)) for id, t in old.items() if not t.synthetic}
        self._after = after = {id: _plain(Term.of(new[new_id], new, spell)) for id, new_id in self._new_ids.items()}
        self.added = [term for id, term in after.items() if id not in before]
        self.removed = [term for id, term in before.items() if id not in after]
        self.edits = [edit for id in before if id in after and (edit := _edit(before[id], after[id]))]
        self._changes = list(self._list())

    def __iter__(self) -> Iterator[Change]:
        return iter(self._changes)

    def __len__(self) -> int:
        return len(self._changes)

    def __str__(self) -> str:
        return writers.for_people(self._changes, self._before | self._after)

    def __repr__(self) -> str:
        return f"<Changes: {len(self):,}>"

    def write(self, format: str, out: PathLike | BinaryIO, force: bool = False) -> None:
        """Write the changes as `text`, `kgcl` or `ids`. `force` replaces a file that ontograft cannot give back."""
        format = check_format(format, DIFF_FORMATS)
        notes: Sequence[str] = ()
        if format == "kgcl":
            text, notes = writers.as_kgcl(self.old, self.new, self.added, self.edits, self.removed)
        else:
            text = str(self) if format == "text" else writers.as_table(self.relabellings())
        with destination(out, force=force) as stream:
            stream.write(text.encode())
        for note in notes:
            log.warning(note)

    def relabellings(self) -> list[Relabelling]:
        """A row for each old label that no longer holds as it is. A type that was split has a row for each part."""
        # Where a file's ids are its names, or all ids were made anew, the name is all that links two types.
        namesakes: dict[str, list[str]] = {}
        for term in self.added:
            namesakes.setdefault(name_key(term.name), []).append(term.id)
        rows: dict[str, dict[str | None, str]] = {}
        for change in self._changes:
            if change.kind in ("merged", "retired"):
                rows[change.id] = {self._replacement(change.id): change.kind}
            elif change.kind == "removed":
                alike = [] if change.id in self._successors else namesakes.get(name_key(change.name), [])
                rows[change.id] = {alike[0]: "same name"} if len(alike) == 1 else {None: "removed"}
            elif change.kind == "renamed":
                rows[change.id] = {self._replacement(change.id): "renamed"}
        for change in self._changes:
            if change.kind == "split":
                (origin,) = change.before
                rows.setdefault(origin, {self._replacement(origin): "split"}).setdefault(
                    self._replacement(change.id), "split"
                )
        return [
            Relabelling(
                id,
                term.name,
                replacement and self._new_ids[replacement],
                replacement and self._after[replacement].name,
                change,
            )
            for id, term in self._before.items()
            for replacement, change in rows.get(id, {}).items()
        ]

    def _replacement(self, id: str | None) -> str | None:
        """The live type at the end of a chain of merges and replacements."""

        def successor(id: str) -> list[str | None]:
            return [(id in self._after and self._after[id].replaced_by) or self._successors.get(id)]

        live = (
            replacement
            for replacement in reachable([id], successor)
            if replacement in self._after and not self._after[replacement].deprecated
        )
        return next(live, None)

    def _origin(self, id: str | None) -> str | None:
        """The old type that a type was split from, in one step or several."""
        sources = reachable([id], lambda part: [self._splits.get(part)])
        return next((source for source in sources if source in self._before), None)

    def _list(self) -> Iterator[Change]:
        for term in self.added:
            origin = self._origin(term.id)
            yield Change("split" if origin else "added", term.id, term.name, _some(origin), term.parents)
        for edit in self.edits:
            yield from _changes_of(edit)
        for term in self.removed:
            replacement = self._replacement(term.id)
            yield Change("merged" if replacement else "removed", term.id, term.name, after=_some(replacement))


def compare(
    old: Ontology, new: Ontology, successors: Mapping[str, str | None] = _NONE, splits: Mapping[str, str] = _NONE
) -> Changes:
    """`successors` gives the type that took over from one that `new` lacks, and `splits` the origin of a new one."""
    return Changes(old, new, successors, splits)


def _plain(term: Term) -> Term:
    """Without what some formats drop: outer spaces, and the replacement of a type that is in use."""
    definition = (term.definition or "").strip() or None
    replaced_by = term.replaced_by if term.deprecated else None
    return replace(term, name=term.name.strip(), definition=definition, replaced_by=replaced_by)


def _edit(before: Term, after: Term) -> Edit:
    # An obsolete OBO term has no parents, so the place of a type that stays retired means nothing.
    if before.deprecated and after.deprecated:
        after = replace(after, parents=before.parents)
    # SKOS cannot repeat a name as a synonym.
    if before.name == after.name:
        before, after = (replace(t, synonyms=tuple(s for s in t.synonyms if s != t.name)) for t in (before, after))
    return Edit(before, after)


def _changes_of(edit: Edit) -> Iterator[Change]:
    before, after = edit.before, edit.after

    def change(kind: Kind, old: Sequence[str], new: Sequence[str]) -> Change:
        return Change(kind, after.id, after.name, tuple(old), tuple(new))

    if edit.changes("name"):
        yield change("renamed", [before.name], [after.name])
    if edit.changes("definition"):
        yield change("redefined", _some(before.definition), _some(after.definition))
    lost, gained = edit.lost("parents"), edit.gained("parents")
    if (lost or gained) and not (after.deprecated and not after.parents):
        stays = (before.parents[0] not in lost) if before.parents else False
        yield change("parents", lost, gained) if stays else change("moved", before.parents, after.parents)
    if edit.lost("synonyms") or edit.gained("synonyms"):
        yield change("synonyms", edit.lost("synonyms"), edit.gained("synonyms"))
    if edit.changes("deprecated") or edit.changes("replaced_by"):
        yield change("retired" if after.deprecated else "restored", _some(before.replaced_by), _some(after.replaced_by))


def _some(value: str | None) -> tuple[str, ...]:
    return (value,) if value else ()
