"""From a score for every type to a parent, as HALTON and ConceptE do it."""

from ontograft.arrays import Floats
from ontograft.stages.data import Known, Placement

MOST_ALTERNATIVES = 2


def descend(known: Known, scores: Floats, beliefs: Floats, margin: float = 0.0) -> Placement:
    """Go down from the root to the best child, for as long as that beats its parent by more than `margin`."""
    tree, score = known.ontology, dict(zip(known.types, scores.tolist(), strict=True))
    parent = tree.root
    while True:
        best = max((id for id in tree.children(parent) if not tree[id].deprecated), key=score.__getitem__, default=None)
        if best is None or score[best] <= score[parent] + margin:
            return placement(known, parent, beliefs)
        parent = best


def placement(known: Known, parent: str, beliefs: Floats) -> Placement:
    """`beliefs` has a number for each type. It ranks them, and is no probability."""
    belief = dict(zip(known.types, beliefs.clip(0, 1).tolist(), strict=True))
    others = [id for id in belief if id != parent and not known.ontology[id].deprecated]
    ranked = sorted(others, key=belief.__getitem__, reverse=True)[:MOST_ALTERNATIVES]
    return Placement(parent, belief[parent], tuple((id, belief[id]) for id in ranked))
