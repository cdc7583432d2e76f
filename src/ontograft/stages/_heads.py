"""The one or two words that best stand for a cluster, each in the sense that it has there."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Floats, group_means, unit
from ontograft.lexicon.dictionary import Sense
from ontograft.stages.data import Batch
from ontograft.stages.services import Services

CANDIDATES = 12
SENSE_SAMPLE = 10
# A second word joins the name if it covers this much of what the first leaves out, and of what the first covers.
SECOND_SHARE, SECOND_TO_FIRST = 0.15, 0.35
LEAST_COVER = 0.3


@dataclass(frozen=True)
class Head:
    """A family of triggers. `lemmas` counts its headwords, and `sense` is None for an unlisted one."""

    family: str
    lemmas: Counter[str]
    trigger: str
    sense: Sense | None


@dataclass(frozen=True)
class Heads:
    """`ranked` goes by what each word adds to those before it. The first `needed` stand for the cluster."""

    ranked: list[Head]
    needed: int
    weak: bool


def heads(cluster: Batch, services: Services) -> Heads:
    found: Heads = cluster.memo.get("heads") or cluster.memo.setdefault("heads", _heads(cluster, services))
    return found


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
    for _ in candidates[:4]:
        added: Floats = (covers - covered).clip(0) @ shares
        best = int(np.where(np.isin(np.arange(len(added)), order), -1, added * appeal).argmax())
        order.append(best)
        gains.append(added[best])
        covered = np.maximum(covered, covers[best])
    needed = 1 + (len(order) > 1 and telling[order[1]] and gains[1] >= max(SECOND_SHARE, SECOND_TO_FIRST * gains[0]))
    ranked = []
    for best in order:
        word = families[candidates[best]]
        cognates = [number for number in np.flatnonzero(covers[best]) if _same_stem(word, families[number])]
        ranked.append(_head(cluster.take(np.flatnonzero(np.isin(of, [candidates[best], *cognates]))), services))
    return Heads(ranked, int(needed), weak=bool(not telling[order[0]] or sum(gains[:needed]) < LEAST_COVER))


def _head(family: Batch, services: Services) -> Head:
    dictionary = services.dictionary
    lemmas = Counter(map(dictionary.headword, family.mentions))
    lemma = max(lemmas, key=lambda lemma: (bool(dictionary.entry(lemma)), lemmas[lemma]))
    central = [family.mentions[row] for row in family.central_rows()]
    sample = [mention for mention in central if dictionary.headword(mention) == lemma][:SENSE_SAMPLE]
    numbers, weights = dictionary.weigh(
        lemma, [mention.trigger for mention in sample], services.encoder.triggers(sample)
    )
    sense = dictionary.senses[numbers[weights.sum(axis=0).argmax()]] if numbers else None
    return Head(dictionary.family(sample[0]), lemmas, family.trigger_counts()[0][0], sense)


def _same_stem(one: str, other: str) -> bool:
    """True of "vandalise" and "vandalism", which the dictionary does not link."""
    stem = max(5, min(len(one), len(other)) - 3)
    return " " not in one + other and one[:stem] == other[:stem]
