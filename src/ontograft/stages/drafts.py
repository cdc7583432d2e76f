"""Turns the stages' findings into drafts of new types."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from ontograft.model.ontology import name_key
from ontograft.model.state import Draft
from ontograft.stages.data import Batch, Naming, Placement


class Finding(NamedTuple):
    cluster: Batch
    placement: Placement
    naming: Naming
    definition: str


def unique_names(namings: Sequence[Naming], names: Iterable[str]) -> list[Naming]:
    """Number each name that is taken, by `names` or by an earlier cluster, and mark it as weak."""
    taken = set(map(name_key, names))
    unique = []
    for naming in namings:
        if name_key(naming.name) in taken:
            numbered = (f"{naming.name} {number}" for number in count(2))
            naming = replace(naming, name=next(name for name in numbered if name_key(name) not in taken), weak=True)
        taken.add(name_key(naming.name))
        unique.append(naming)
    return unique


def drafts_of(findings: Sequence[Finding], ids: Sequence[str], batch: int) -> list[Draft]:
    """The most useful first: those with a telling name, by their documents. New parents come last."""
    new_parents = {child: id for id, finding in zip(ids, findings, strict=True) for child in finding.placement.children}
    ranks = [(bool(f.placement.children), f.naming.weak, -f.cluster.documents()) for f in findings]
    drafts = [
        Draft(
            id=ids[number],
            name=naming.name,
            parent=new_parents.get(number, placement.parent),
            definition=definition or None,
            confidence=round(float(placement.confidence), 2),
            likely_parents=tuple((id, round(float(belief), 2)) for id, belief in placement.alternatives),
            weak=naming.weak,
            batch=batch,
        )
        for number, (_, placement, naming, definition) in enumerate(findings)
    ]
    return [drafts[number] for number in sorted(range(len(drafts)), key=ranks.__getitem__)]
