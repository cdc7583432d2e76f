"""Turns the stages' findings into proposals, with ids and evidence."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ontograft.arrays import unit
from ontograft.expansion import Proposal
from ontograft.ontology import Ontology, name_key
from ontograft.stages.data import Batch, Known, Naming, Placement

TRIGGERS = 8
EXAMPLES = 5
NEAREST = 3


class Finding(NamedTuple):
    cluster: Batch
    placement: Placement
    naming: Naming
    definition: str


def new_ids(ontology: Ontology, prefix: str, base_iri: str, needed: int) -> list[str]:
    """Ids past any that the tree has from an earlier run, whether it holds them as CURIEs or as IRIs."""
    last = ontology.last_number(prefix, base_iri)
    return [f"{prefix}:{number:07d}" for number in range(last + 1, last + 1 + needed)]


def unique_names(namings: Sequence[Naming], ontology: Ontology) -> list[Naming]:
    """Number each name that a known type or an earlier cluster has, and mark it as weak."""
    taken = {name_key(type_.name) for type_ in ontology.values()}
    unique = []
    for naming in namings:
        if name_key(naming.name) in taken:
            numbered = (f"{naming.name} {number}" for number in count(2))
            naming = replace(naming, name=next(name for name in numbered if name_key(name) not in taken), weak=True)
        taken.add(name_key(naming.name))
        unique.append(naming)
    return unique


def propose(known: Known, findings: Sequence[Finding], ids: Sequence[str]) -> tuple[Proposal, ...]:
    """The proposals, the most useful first: those with a telling name, by their documents. New parents come last."""
    new_parents = {child: id for id, found in zip(ids, findings, strict=True) for child in found.placement.children}
    proposals = (
        Proposal(
            id=ids[number],
            name=naming.name,
            parent=new_parents.get(number, placement.parent),
            definition=definition,
            size=len(cluster),
            confidence=round(float(placement.confidence), 2),
            triggers=tuple(cluster.trigger_counts()[:TRIGGERS]),
            examples=cluster.typical(EXAMPLES),
            nearest=_nearest(known, cluster),
            likely_parents=tuple((id, round(float(belief), 2)) for id, belief in placement.alternatives),
            weak=naming.weak,
            documents=cluster.documents(),
            children=tuple(ids[child] for child in placement.children),
        )
        for number, (cluster, placement, naming, definition) in enumerate(findings)
    )
    return tuple(sorted(proposals, key=lambda proposal: (bool(proposal.children), proposal.weak, -proposal.documents)))


def _nearest(known: Known, cluster: Batch) -> tuple[tuple[str, float], ...]:
    similarities = known.centres @ unit(unit(cluster.vectors).mean(axis=0))
    numbers = [number for number in np.argsort(-similarities, kind="stable") if known.usable[number]]
    return tuple((known.types[number], round(float(similarities[number]), 2)) for number in numbers[:NEAREST])
