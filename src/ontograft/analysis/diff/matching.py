"""Which types of two ontologies are the same, though one side has CURIEs or names and the other IRIs."""

from collections.abc import Iterable, Iterator

from ontograft.formats.trees.build import branch
from ontograft.formats.trees.iris import OBO, Names
from ontograft.model.ontology import Ontology


def matched(old: Ontology, new: Ontology, further: Iterable[str] = ()) -> dict[str, str]:
    """The old id for each new one that has one. `further` are ids that `new` knows of but need not hold."""
    olds = dict.fromkeys([*_ids(old), *(type_.replaced_by for type_ in old.values() if type_.replaced_by)])
    news = dict.fromkeys([*_ids(new), *further])
    same = {id: id for id in news if id in olds}
    if len(same) in (len(olds), len(news)):
        return same
    # A table cannot declare prefixes: it may mean the other side's, or the OBO Foundry's. And what OBO reads as a
    # prefix may be part of a name, as in Conflict:Attack.
    foundry = {prefix: f"{OBO}{prefix}_" for id in [*olds, *news] if (prefix := id.partition(":")[0]) != id}
    assumptions = [
        (old.prefixes, new.prefixes),
        (foundry | new.prefixes | old.prefixes, foundry | old.prefixes | new.prefixes),
        ({}, {}),
    ]
    for old_prefixes, new_prefixes in assumptions:
        taken = set(same.values())
        by_iri = {iri: id for id, iri in _iris(old, old_prefixes, (id for id in olds if id not in taken))}
        for id, iri in _iris(new, new_prefixes, [id for id in news if id not in same]):
            if iri in by_iri:
                same[id] = by_iri.pop(iri)
    return same


def same_scope(old: Ontology, new: Ontology) -> tuple[Ontology, Ontology]:
    """If one side is a branch of its file and the other is not, the other is cut down to that branch."""
    if _is_branch(old) and not _is_branch(new):
        top = next((id for id, same in matched(old, new).items() if same == old.root and id in new), None)
        return old, new if top is None else branch(new, top)
    if _is_branch(new) and not _is_branch(old):
        return same_scope(new, old)[::-1]
    return old, new


def _is_branch(tree: Ontology) -> bool:
    return tree.source is not None and tree.source.is_branch


def _ids(tree: Ontology) -> Iterator[str]:
    return (id for id, type_ in tree.items() if not type_.synthetic)


def _iris(tree: Ontology, prefixes: dict[str, str], ids: Iterable[str]) -> Iterator[tuple[str, str]]:
    names = Names(Ontology(tree.values(), prefixes, tree.source))
    return ((id, names.expanded(id)) for id in ids)
