"""Adapts the trigger head to a user's field, from labelled mentions.

Unmarked words there may be triggers of types that nobody labelled, so they are never taken as negatives. The marked
words are compared with all words instead, and no fewer words are marked than without the labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Floats
from ontograft.detection import head
from ontograft.detection.words import EVENT_NOUNS, LEXICAL, Words
from ontograft.lexicon.dictionary import Dictionary
from ontograft.model.mention import Mention
from ontograft.stages.grouping import damped

FEWEST_LABELS = 20
SHRINKAGE = 0.5
WEIGHT, EVENT_NOUN_WEIGHT, LOWEST_GENERAL = 2.5, 8.0, -4.0
# The bar is lowered until this share of the labelled triggers is found, or this share of all words is marked.
RECALL, MOST_MARKED = 0.95, 0.135


@dataclass(frozen=True)
class Adaptation:
    direction: Floats
    offset: float

    def scores(self, words: Words, general: Floats) -> Floats:
        return _prior(words, general) + _features(words) @ self.direction + self.offset


def adapt(marked: Sequence[tuple[Words, list[list[Mention]]]], dictionary: Dictionary) -> Adaptation | None:
    """`marked` has the words of some sentences, and the labelled mentions of each. None if there are too few."""
    mentions, triggers, first = [], [], 0
    for words, by_sentence in marked:
        edges = np.searchsorted(words.sentence, np.arange(len(by_sentence) + 1))
        for start, end, in_sentence in zip(edges, edges[1:], by_sentence, strict=False):
            for mention in sorted(in_sentence, key=lambda mention: (mention.start, mention.end)):
                if (row := start + np.searchsorted(words.offsets[start:end, 0], mention.end) - 1) >= start:
                    mentions.append(mention)
                    triggers.append(first + row)
        first += len(words.sentence)
    if len(mentions) < FEWEST_LABELS:
        return None
    features = np.concatenate([_features(words) for words, _ in marked])
    tagged = [(words, head.tag(words)[0]) for words, _ in marked]
    general, prior = (
        np.concatenate([word_scores for _, word_scores in tagged]),
        np.concatenate([_prior(*pair) for pair in tagged]),
    )

    # A linear discriminant, with frequent triggers damped so that it learns the field and not a few words.
    centre = features.mean(axis=0)
    features -= centre
    sample = features[:: 1 + len(features) // 20_000]
    spread = sample.T @ sample / len(sample)
    shrunk = (1 - SHRINKAGE) * spread + SHRINKAGE * np.trace(spread) / len(spread) * np.eye(len(spread))
    weights = damped(list(map(dictionary.family, mentions)), 0.3)
    direction = np.linalg.solve(shrunk, weights @ features[triggers]).astype(np.float32)
    direction *= WEIGHT / (sample @ direction).std()

    scores = prior + features @ direction
    by_rank = np.sort(scores)[::-1]
    wanted = (scores >= np.quantile(scores[triggers], 1 - RECALL)).sum()
    count = max(min(wanted, round(MOST_MARKED * len(scores))), (general >= head.THRESHOLD).sum(), 1)
    return Adaptation(direction, float(head.THRESHOLD - by_rank[count - 1] - centre @ direction))


def _prior(words: Words, general: Floats) -> Floats:
    """The head learnt from history, told in verbs. Other fields use more nouns, so it is not trusted against those."""
    prior: Floats = general.clip(LOWEST_GENERAL) + EVENT_NOUN_WEIGHT * words.entries[words.entry, EVENT_NOUNS]
    return prior


def _features(words: Words) -> Floats:
    return np.concatenate([words.states, words.entries[words.entry, -LEXICAL:]], axis=1)
