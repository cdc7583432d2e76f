"""The one or two words that best stand for a cluster, each in the sense that it has there."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Floats, group_means, unit
from ontograft.lexicon.dictionary import Sense
from ontograft.lexicon.disambiguation import Reading, shared_sense
from ontograft.stages.data import Batch
from ontograft.stages.services import Services

CANDIDATES, MOST_HEADS = 12, 4
# A second word is needed if it covers this much of what the first leaves out, and of what the first covers.
SECOND_SHARE, SECOND_TO_FIRST = 0.15, 0.35
LEAST_COVER = 0.3
# Two words share a name only if they are related, though less closely if the second is about as frequent.
EQUAL_SHARE = 0.7
# How far a word must cover another for its definition to hold of that one too.
LEAST_LIKENESS = 0.25


@dataclass(frozen=True)
class Head:
    """A family of triggers. `lemmas` counts its headwords, and `sense` is None for an unlisted one.

    It `is_sure` of its sense if the sentences bear that out.
    """

    family: str
    lemmas: Counter[str]
    trigger: str
    sense: Sense | None
    is_sure: bool = True


@dataclass(frozen=True)
class Heads:
    """`ranked` has the best word, and then those related to it, by what each adds to the words before it.

    The first `needed` stand for the cluster, and `covered` has the mentions that are like them.
    """

    ranked: list[Head]
    needed: int
    weak: bool
    covered: Batch


def heads(cluster: Batch, services: Services) -> Heads:
    cached: Heads = cluster.memo.get("heads") or cluster.memo.setdefault("heads", _heads(cluster, services))
    return cached


def _heads(cluster: Batch, services: Services) -> Heads:
    dictionary = services.dictionary
    families, of = np.unique([dictionary.family(m) for m in cluster.mentions], return_inverse=True)
    sizes = np.bincount(of, cluster.counts)
    candidates = np.argsort(-sizes, kind="stable")[:CANDIDATES]
    means = unit(group_means(cluster.vectors, of, len(families)))
    unrelated, synonymous = services.similarities.unrelated, services.similarities.synonymous
    covers = ((means[candidates] @ means.T - unrelated) / (synonymous - unrelated)).clip(0, 1)
    telling = np.array([dictionary.says_something(str(family)) for family in families[candidates]])
    # Of two words that cover the same, the more frequent is the better name.
    appeal = np.where(telling, 1, 0.3) * (sizes[candidates] / sizes.max()) ** 0.25

    shares, covered = sizes / sizes.sum(), np.zeros(len(families))
    order: list[int] = []
    gains: list[float] = []
    eligible = np.ones(len(candidates), bool)
    while eligible.any() and len(order) < MOST_HEADS:
        added: Floats = (covers - covered).clip(0) @ shares
        order.append(best := int(np.where(eligible, added * appeal, -1).argmax()))
        gains.append(added[best])
        covered = np.maximum(covered, covers[best])
        is_equal = sizes[candidates] >= EQUAL_SHARE * sizes[candidates[order[0]]]
        eligible &= means[candidates] @ means[candidates[order[0]]] > np.where(is_equal, unrelated / 2, unrelated)
        eligible[best] = False
    needed = 1 + (len(order) > 1 and telling[order[1]] and gains[1] >= max(SECOND_SHARE, SECOND_TO_FIRST * gains[0]))
    ranked: list[Head] = []
    for best in order:
        word = families[candidates[best]]
        cognates = [number for number in np.flatnonzero(covers[best]) if _same_stem(word, families[number])]
        members = cluster.take(np.flatnonzero(np.isin(of, [candidates[best], *cognates])))
        ranked.append(_head(members, services, with_sense=len(ranked) < needed))
    weak = not telling[order[0]] or sum(gains[:needed]) < LEAST_COVER
    alike = covers[order[:needed]].max(axis=0)[of] >= LEAST_LIKENESS
    return Heads(ranked, int(needed), bool(weak), cluster.take(np.flatnonzero(alike)))


def _head(members: Batch, services: Services, with_sense: bool) -> Head:
    dictionary = services.dictionary
    lemmas = Counter(map(dictionary.headword, members.mentions))
    lemma = max(lemmas, key=lambda lemma: (bool(dictionary.entry(lemma)), lemmas[lemma]))
    mentions = [mention for mention in members.mentions if dictionary.headword(mention) == lemma]
    family, trigger = dictionary.family(mentions[0]), members.trigger_counts()[0][0]
    reading = shared_sense(mentions, services.encoder, dictionary) if with_sense else Reading(lemma)
    if reading.lemma != lemma:
        lemmas[reading.lemma] += lemmas.pop(lemma)
        family = dictionary.family_of(reading.lemma)
    return Head(family, lemmas, trigger, reading.sense, reading.is_sure)


def _same_stem(one: str, other: str) -> bool:
    """True of "vandalise" and "vandalism", which the dictionary does not link."""
    stem = max(5, min(len(one), len(other)) - 3)
    return " " not in one + other and one[:stem] == other[:stem]
