"""The default method in its plainest form, as stages from outside the package. It is the baseline of `quality.py`."""

from collections import Counter

import numpy as np
from msgspec import Struct
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans

import ontograft
from ontograft.arrays import by_blocks, group_sums, softmax, unit
from ontograft.stages.data import Membership, Naming, Placement, Sorting
from ontograft.stages.place._tree_arrays import TreeArrays


def nearness(similarities):
    return np.sort(similarities, axis=1)[:, -5:].mean(axis=1)


class Sort(Struct):
    """Known where the five nearest examples are near, by a threshold found by hiding each known type."""

    def fit(self, known, pile, services):
        named = np.flatnonzero(known.usable & (known.counts == 0))
        vectors, types = np.concatenate([known.examples.vectors, known.described[named]]), np.r_[known.labels, named]
        rows = np.random.default_rng(0).permutation(len(known.labels))[:1000]
        threshold = 0.2
        if len(rows):
            similarities = vectors[rows] @ vectors.T
            similarities[np.arange(len(rows)), rows] = -1
            seen, hidden = nearness(similarities), nearness(np.where(types[rows, None] == types, -1, similarities))
            threshold = max(seen, key=lambda bar: (seen >= bar).mean() + (hidden < bar).mean())
        return {"vectors": vectors, "types": types, "threshold": np.array(threshold)}

    def apply(self, state, batch, services):
        def judge(block):
            similarities = block @ state["vectors"].T
            votes = group_sums(np.exp(10 * similarities.T), state["types"], state["types"].max() + 1)
            return np.c_[votes.argmax(axis=0), nearness(similarities)]

        types, scores = by_blocks(judge, batch.vectors).T
        return Sorting(types.astype(int), scores.clip(0, 1), scores >= state["threshold"])


class Cluster(Struct):
    """k-means on mentions. Without a number, the groups of an average-linkage cut at 0.7 give one."""

    def fit(self, known, pool, count, services):
        if count is None:
            sample = np.random.default_rng(services.seed).permutation(pool.vectors)[:1500]
            count = (np.bincount(fcluster(linkage(sample, "average", "cosine"), 0.7, "distance")) >= 8).sum()
        return {"centres": unit(KMeans(count or 1, random_state=services.seed).fit(pool.vectors).cluster_centers_)}

    def apply(self, state, batch, services):
        return Membership((batch.vectors @ state["centres"].T).clip(0, 1))


class Place(Struct):
    """A likely sibling of the known types near it, under the parent with the best expected path overlap."""

    def fit(self, known, services):
        return {}

    def apply(self, state, known, clusters, services):
        tree = TreeArrays(known)
        centres = unit(np.array([cluster.vectors.mean(axis=0) for cluster in clusters]))
        siblings = softmax(10 * centres @ known.centres[tree.children].T)
        overlaps = tree.expected_overlap(group_sums(siblings.T, tree.parents, len(known.types))).T
        return [Placement(known.types[overlap.argmax()], float(overlap.max())) for overlap in overlaps]


class Name(Struct):
    """The most frequent lemma."""

    def apply(self, known, clusters, placements, services):
        lemmas = (Counter(services.dictionary.lemma(m.trigger) for m in cluster.mentions) for cluster in clusters)
        return [Naming(counts.most_common(1)[0][0]) for counts in lemmas]


def register():
    for stage, method in {"sort": Sort, "cluster": Cluster, "place": Place, "name": Name}.items():
        ontograft.register(stage, "simple", method)
