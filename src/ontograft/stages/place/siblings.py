"""Weighs each type as the parent by its children, its name and its size, and takes the safest path."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from ontograft.arrays import Floats, Ints, State, group_means, group_sums, softmax, unit
from ontograft.lexicon.glosses import gloss_of
from ontograft.stages import _questions
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.grouping import damped
from ontograft.stages.place._branches import branches, groups
from ontograft.stages.place._tree_arrays import TreeArrays
from ontograft.stages.services import Services

if TYPE_CHECKING:
    from ontograft.llm.client import Client


class Weights(NamedTuple):
    """The terms of a parent's log odds. A type's entry is its name, synonyms and definition, read as a whole."""

    like_its_children: float
    like_the_leaf: float
    like_its_name: float
    like_its_entry: float
    like_the_entries_below: float
    log_types_below: float
    depth: float
    is_root: float
    is_leaf: float
    is_top_leaf: float


# They best recover the parents of hidden types. A tree lies between the two by the share of its types that are defined.
UNDEFINED = Weights(6.5, 4.0, 1.0, 0.0, 0.0, 0.6, -0.3, 0.0, -2.0, 0.0)
DEFINED = Weights(3.2, 1.1, 0.15, 3.8, 2.9, 0.7, -1.1, -1.0, -1.8, -3.2)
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
        centroids = unit(np.array([damped(c.keys, 0.7) @ c.vectors for c in clusters]))
        if not known.usable.any():
            return _new_tree(known.ontology.root, centroids, groups(centroids) if self.new_parents else [])
        tree, types = TreeArrays(known), _type_vectors(known)
        beliefs = softmax(self._log_odds(known, tree, types, centroids).T)
        related = (centroids @ centroids.T).clip(0) ** 2 * (1 - np.eye(len(centroids)))
        beliefs = beliefs + self.sharing * related @ beliefs
        beliefs /= beliefs.sum(axis=1, keepdims=True)

        overlaps = tree.expected_overlap(beliefs.T).T * (known.usable | (tree.depths == 0))
        parents = overlaps.argmax(axis=1)
        if services.llm is not None:
            for number, parent in _ask_where_least_sure(services.llm, known, clusters, beliefs, overlaps).items():
                parents[number] = parent
        branch_of: dict[int, int] = {}
        if self.new_parents:
            nearest_known = (centroids @ types[known.usable].T).max(axis=1, initial=0)
            for branch, members in enumerate(branches(centroids, nearest_known, parents)):
                branch_of |= dict.fromkeys(members.tolist(), branch)
        return [
            Placement(
                known.types[parent],
                float(overlaps[number, parent]),
                tuple(
                    (known.types[other], float(beliefs[number, other])) for other in _others(beliefs[number], parent)
                ),
                branch_of.get(number),
            )
            for number, parent in enumerate(parents.tolist())
        ]

    def _log_odds(self, known: Known, tree: TreeArrays, types: Floats, centroids: Floats) -> Floats:
        """A row for each type as the parent, and a column for each cluster."""
        concrete = (known.usable & (tree.is_leaf | (known.counts > 0))).astype(np.float32)[:, None]
        subtrees = unit(tree.below(types * concrete))
        closeness = np.exp(subtrees[tree.children] @ centroids.T / CHILD_SOFTNESS)
        children = CHILD_SOFTNESS * np.log(group_means(closeness, tree.parents, len(types)).clip(1e-9))
        defined, entries = _entries(known)
        weights = Weights(*(1 - defined) * np.array(UNDEFINED) + defined * np.array(DEFINED))
        # In a flat tree no type has a child, and a new one is unlikely to be the first.
        leaf_odds = weights.is_leaf + weights.is_top_leaf * (tree.depths[:, None] == 1) - 4 * (tree.depths.max() < 2)
        leaves = weights.like_the_leaf * types @ centroids.T + leaf_odds
        odds: Floats = np.where(tree.is_leaf[:, None], leaves, weights.like_its_children * children)
        wording = self.name_weight * weights.like_its_name * unit(known.described) + weights.like_its_entry * entries
        wording += weights.like_the_entries_below * unit(tree.below(entries))
        odds += (wording * known.usable[:, None]) @ centroids.T
        odds += weights.log_types_below * np.log(tree.below(concrete).clip(1)) + weights.depth * tree.depths[:, None]
        odds[tree.root] += weights.is_root
        odds[~known.usable & (tree.depths > 0)] = -np.inf
        return odds


def _new_tree(root: str, centroids: Floats, branches: list[Ints]) -> list[Placement]:
    """With only a root to go by, confidence is a cluster's similarity to the middle of its branch."""
    placements = [Placement(root, 1.0)] * len(centroids)
    for branch, members in enumerate(branches):
        for number, fit in zip(members, centroids[members] @ unit(centroids[members].sum(axis=0)), strict=True):
            placements[number] = Placement(root, max(0.0, float(fit)), branch=branch)
    return placements


def _type_vectors(known: Known) -> Floats:
    """Each type's examples, its frequent words damped, with as much of its name as their number leaves room for."""
    weights = np.zeros(len(known.labels), np.float32)
    for number in np.flatnonzero(known.counts):
        rows = np.flatnonzero(known.labels == number)
        weights[rows] = damped(known.examples.take(rows).keys, 0.7)
    examples = unit(group_sums(known.examples.vectors * weights[:, None], known.labels, len(known.types)))
    trust = (known.counts / (known.counts + 2)).astype(np.float32)[:, None]
    return unit(trust * examples + (1.15 - trust) * unit(known.described))


def _entries(known: Known) -> tuple[float, Floats]:
    """The share of the types that are defined, and each one's entry less what all share. Both are 0 for records."""
    types = list(known.ontology.values())
    defined = np.array([bool(type_.definition) and not type_.new for type_ in types])
    if known.embed_glosses is None or not defined[known.usable].any():
        return 0.0, np.zeros_like(known.described)
    entries = known.embed_glosses([gloss_of(type_) for type_ in types])
    given = known.usable & [not type_.new for type_ in types]
    return float(defined[given].mean()), unit(entries - entries[known.usable].mean(axis=0)) * known.usable[:, None]


def _others(belief: Floats, parent: int) -> list[int]:
    """The likeliest parents but the chosen one."""
    likeliest = np.argsort(-belief, kind="stable")[: ALTERNATIVES + 1].tolist()
    return [number for number in likeliest if number != parent and belief[number] >= 0.01][:ALTERNATIVES]


def _ask_where_least_sure(
    llm: "Client", known: Known, clusters: Sequence[Batch], beliefs: Floats, overlaps: Floats
) -> dict[int, int]:
    """The LLM's choice among the likely parents, for at most half of the clusters."""
    confidences, parents = overlaps.max(axis=1), overlaps.argmax(axis=1)
    least_sure = np.argsort(confidences, kind="stable")[: (len(clusters) + 1) // 2].tolist()
    choices = {n: [parents[n], *_others(beliefs[n], parents[n])] for n in least_sure if confidences[n] < UNSURE}
    asked = [
        (clusters[n], [known.types[parent] for parent in parents_offered]) for n, parents_offered in choices.items()
    ]
    answers = zip(choices, _questions.choose_parents(llm, known, asked), strict=True)
    return {number: known.types.index(parent) for number, parent in answers if parent is not None}
