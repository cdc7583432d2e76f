"""Matches the pile's groups to known types by what the tree says of them, where there are few labels or none.

The weights below add up to the log odds that a group is of a type, and not new. They were set on the tuning splits,
without their labels.
"""

import numpy as np

from ontograft.arrays import Bools, Floats, Ints, by_blocks, group_sums, sigmoid, softmax, unit
from ontograft.lexicon.dictionary import Dictionary
from ontograft.model.ontology import name_words
from ontograft.stages._descriptions import description_vectors
from ontograft.stages.cluster._ensemble import spherical_kmeans
from ontograft.stages.data import Batch, Known
from ontograft.stages.grouping import Grouping
from ontograft.stages.services import Services
from ontograft.stages.sort._qualifiers import lack_of_qualifiers

BIAS, PER_LOG_TYPES, HAS_CHILDREN, IS_TOP_BRANCH = 3.15, -1.5, -0.8, -0.7
FIT, CLUSTER_FIT, LIKE_THE_SUREST = 4.7, 6.1, 2.0
OPENS_THE_NAME, BROAD_FOR_THE_NAME, LACKS_A_QUALIFIER, LIKE_A_LABEL = 1.5, -8.0, -3.0, 8.0
# The fit that a type's best cluster usually has, and that which a broad word needs.
USUAL_FIT, CLOSE_FIT = 0.45, 0.6
BROAD_FROM_USES = 50
LABELS_WORTH_A_DESCRIPTION = 3
# The odds of any one type fall with the size of the tree, within this range of sizes.
TREE_SIZES = (10, 60)
PARTITIONS, MOST_TYPES = 12, 500


def match(
    known: Known, types: Ints, labelled: Grouping, pile: Grouping, mentions: Batch, services: Services
) -> tuple[Ints, Floats]:
    """For each of the pile's groups, the likeliest of `types`, and the chance that it is of that type and not new."""
    means = unit(pile.means)
    best_fits = by_blocks(lambda centres: (centres @ means.T).max(axis=1), known.centres[types])
    types = types[np.sort(np.argsort(-best_fits, kind="stable")[:MOST_TYPES])]

    trust = (known.counts / (known.counts + LABELS_WORTH_A_DESCRIPTION))[types, None].astype(np.float32)
    fits = means @ ((1 - trust) * description_vectors(known, types, services) + trust * known.centres[types]).T
    nearest_label = np.zeros((len(known.types), len(pile)), np.float32)
    np.maximum.at(nearest_label, labelled.labels(known.labels), unit(labelled.means) @ means.T)

    odds = _prior(known, types) + FIT * fits + CLUSTER_FIT * _cluster_fits(means, pile.sizes, fits, services.seed)
    odds += _wording(known, types, pile.keys, fits, services.dictionary)
    odds += LACKS_A_QUALIFIER * lack_of_qualifiers(known, types, pile, mentions, services)
    odds += LIKE_A_LABEL * (nearest_label[types].T - services.similarities.related).clip(0)
    chances = softmax(np.pad(odds + LIKE_THE_SUREST * fits, ((0, 0), (0, 1))))[:, :-1]
    odds += LIKE_THE_SUREST * means @ _discriminants(means, pile.sizes, chances**2).T
    return types[odds.argmax(axis=1)], sigmoid(odds.max(axis=1))


def _prior(known: Known, types: Ints) -> Floats:
    """A type with children often only groups them, above all at the top of the tree."""
    tree, ids = known.ontology, [known.types[number] for number in types]
    has_children = np.array([bool(tree.children(id)) for id in ids])
    is_top_branch = has_children & [tree[id].parent == tree.root for id in ids]
    crowding = PER_LOG_TYPES * np.log(np.clip(len(types), *TREE_SIZES))
    prior: Floats = BIAS + crowding + HAS_CHILDREN * has_children + IS_TOP_BRANCH * is_top_branch
    return prior


def _cluster_fits(means: Floats, sizes: Ints, fits: Floats, seed: int) -> Floats:
    """The fit of a group's cluster, less that of the type's best cluster, as the mean over coarse and fine clusterings.

    So synonyms are decided together, and a type that has found its own words does not take the next best as well.
    """
    rng, weights = np.random.default_rng(seed), (sizes**0.75).astype(np.float32)
    total = np.zeros_like(fits)
    for count in (np.geomspace(1, 3, PARTITIONS) * len(means) ** 0.5).clip(max=len(means)).astype(int).tolist():
        labels = spherical_kmeans(means, weights, count, rng)
        masses = np.bincount(labels, weights, count).clip(1)
        by_cluster = group_sums(fits * weights[:, None], labels, count) / masses[:, None]
        total += by_cluster[labels] - by_cluster.max(axis=0).clip(USUAL_FIT)
    return total / PARTITIONS


def _wording(known: Known, types: Ints, keys: list[str], fits: Floats, dictionary: Dictionary) -> Floats:
    """The word that opens a name is the type's own, as "caught" in "Caught in equipment".

    A name of several words is narrow. A common word that it lacks, as "kill" for "Suicide bomb", must fit it closely.
    """
    names = [[*map(dictionary.family_of, name_words(known.ontology[known.types[n]].name))] for n in types]
    opens: Bools = np.array([[name[:1] == [key] for name in names] for key in keys])
    lacks = np.array([[len(name) > 1 and key not in name for name in names] for key in keys])
    breadth = np.log([[max(1, dictionary.uses(key, as_verb=True) / BROAD_FROM_USES)] for key in keys])
    odds: Floats = OPENS_THE_NAME * opens + BROAD_FOR_THE_NAME * lacks * breadth * (CLOSE_FIT - fits).clip(0)
    return odds


def _discriminants(means: Floats, sizes: Ints, memberships: Floats) -> Floats:
    """For each type, the direction that tells its members from the rest of the pile."""
    weights = np.sqrt(sizes, dtype=np.float32)[:, None]
    spread = (means * weights).T @ means / weights.sum() + np.eye(means.shape[1]) / means.shape[1]
    return unit(np.linalg.solve(spread, means.T @ (memberships * weights)).T)
