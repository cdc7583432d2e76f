"""Weighs each type as the parent by its children, its name and its size, and takes the safest path."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from ontograft.arrays import Floats, State, group_means, group_sums, softmax, unit
from ontograft.services import Services
from ontograft.stages import _questions
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.place._branches import branches
from ontograft.stages.place._tree_arrays import TreeArrays
from ontograft.stages.usages import damped

# Weights in a parent's log odds. They best recover the parents of known types that were hidden one at a time.
LIKE_ITS_CHILDREN = 6.5
LIKE_THE_LEAF, IS_LEAF = 4.0, -2.0
LOG_TYPES_BELOW, DEPTH = 0.6, -0.3
CHILD_SOFTNESS = 0.1

ALTERNATIVES = 3
UNSURE = 0.5


class Method(Struct, frozen=True):
    """`sharing` is how much related clusters adopt each other's beliefs. `new_parents` allows a parent over several."""

    name_weight: Annotated[float, Meta(ge=0)] = 4.5
    sharing: Annotated[float, Meta(ge=0)] = 2.0
    new_parents: bool = True

    def fit(self, known: Known, services: Services) -> State:
        return {}

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]:
        tree = TreeArrays(known)
        gists = unit(np.array([damped(c.mentions, services.dictionary, 0.7) @ c.vectors for c in clusters]))
        types = _type_vectors(known, services)
        beliefs = softmax(self._log_odds(known, tree, types, gists).T)
        related = (gists @ gists.T).clip(0) ** 2 * (1 - np.eye(len(gists)))
        beliefs = beliefs + self.sharing * related @ beliefs
        beliefs /= beliefs.sum(axis=1, keepdims=True)

        allowed = known.usable | (tree.depths == 0)
        overlaps = tree.expected_overlap(beliefs.T).T * allowed
        placements = []
        for belief, overlap in zip(beliefs, overlaps, strict=True):
            parent = overlap.argmax()
            others = [n for n in np.argsort(-belief, kind="stable")[: ALTERNATIVES + 1] if n != parent]
            likely = tuple((known.types[n], float(belief[n])) for n in others[:ALTERNATIVES] if belief[n] >= 0.01)
            placements.append(Placement(known.types[parent], float(overlap[parent]), likely))
        if services.llm is not None:
            _ask_about_the_least_sure(placements, overlaps, known, clusters, services)
        if not self.new_parents:
            return placements
        nearest_known = (gists @ types[known.usable].T).max(axis=1, initial=0)
        numbers = branches(gists, nearest_known, [placement.parent for placement in placements])
        return [replace(placement, branch=number) for placement, number in zip(placements, numbers, strict=True)]

    def _log_odds(self, known: Known, tree: TreeArrays, types: Floats, gists: Floats) -> Floats:
        """A row for each type as the parent, and a column for each cluster."""
        concrete = (known.usable & (tree.is_leaf | (known.counts > 0))).astype(np.float32)[:, None]
        subtrees = unit(tree.below(types * concrete))
        closeness = np.exp(subtrees[tree.children] @ gists.T / CHILD_SOFTNESS)
        children = CHILD_SOFTNESS * np.log(group_means(closeness, tree.parents, len(types)).clip(1e-9))
        # In a flat tree no type has a child, and a new one is unlikely to be the first.
        leaf_odds = IS_LEAF - 4 * (tree.depths.max() < 2)
        odds: Floats = np.where(
            tree.is_leaf[:, None], LIKE_THE_LEAF * types @ gists.T + leaf_odds, LIKE_ITS_CHILDREN * children
        )
        odds += self.name_weight * (unit(known.described) * known.usable[:, None]) @ gists.T
        odds += LOG_TYPES_BELOW * np.log(tree.below(concrete).clip(1)) + DEPTH * tree.depths[:, None]
        odds[~known.usable & (tree.depths > 0)] = -np.inf
        return odds


def _type_vectors(known: Known, services: Services) -> Floats:
    """Each type's examples, its frequent words damped, with as much of its name as their number leaves room for."""
    weights = np.zeros(len(known.labels), np.float32)
    for number in np.flatnonzero(known.counts):
        rows = np.flatnonzero(known.labels == number)
        weights[rows] = damped(known.examples.take(rows).mentions, services.dictionary, 0.7)
    examples = unit(group_sums(known.examples.vectors * weights[:, None], known.labels, len(known.types)))
    trust = (known.counts / (known.counts + 2)).astype(np.float32)[:, None]
    return unit(trust * examples + (1.15 - trust) * unit(known.described))


def _ask_about_the_least_sure(
    placements: list[Placement], overlaps: Floats, known: Known, clusters: Sequence[Batch], services: Services
) -> None:
    """Let the LLM choose among the likely parents, for at most half of the clusters."""
    assert services.llm is not None
    doubtful = [n for n, placement in enumerate(placements) if placement.confidence < UNSURE and placement.alternatives]
    doubtful = sorted(doubtful, key=lambda n: placements[n].confidence)[: (len(placements) + 1) // 2]
    choices = [[placements[n].parent, *(id for id, _ in placements[n].alternatives)] for n in doubtful]
    asked = [(clusters[n], own) for n, own in zip(doubtful, choices, strict=True)]
    for n, parent in zip(doubtful, _questions.choose_parents(services.llm, known, asked), strict=True):
        old = placements[n]
        if parent is not None and parent != old.parent:
            others = ((old.parent, old.confidence), *(pair for pair in old.alternatives if pair[0] != parent))
            placements[n] = Placement(parent, float(overlaps[n, known.types.index(parent)]), others)
