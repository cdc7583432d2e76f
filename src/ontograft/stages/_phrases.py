"""The short phrases that tell some records from the rest."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ontograft.arrays import State
from ontograft.lexicon.word_classes import DETERMINERS, PASSIVE_MARKERS, PREPOSITIONS, is_function_word, word_class
from ontograft.stages import _terms
from ontograft.stages.data import Batch, Known

MOST_WORDS, MOST_RECORDS, MOST_CONSIDERED = 3, 200, 400
# A phrase of a single record would be a quotation.
FEWEST_RECORDS = 2
# Outcomes, such as a fracture, are common in a cluster but not particular to it.
LIFT_POWER, LEAST_RATIO = 1.5, 1.8

_CLAUSE_BREAK = re.compile(r"[^\w\s\u0300-\u0dff-]|\d")

Kind = Literal["event", "state", "action", "passive", "thing"]


class Phrase(NamedTuple):
    """`weight` is the share of the records that have it, times a power of the log of how much rarer it is overall."""

    words: tuple[str, ...]
    kind: Kind
    weight: float

    @property
    def text(self) -> str:
        return _terms.join(self.words)


def distinctive(cluster: Batch, known: Known, clusters: Sequence[Batch], language: str) -> list[Phrase]:
    """The weightiest first. Those that name a place, a time, a person or a part of the body are left out."""
    if "phrases" not in cluster.memo:
        vocabulary = known.states.get("represent", {})
        if "idf" not in vocabulary:
            vocabulary = _terms.fit_vocabulary(
                [m.text for batch in (known.examples, *clusters) for m in batch.mentions]
            )
        texts = [mention.text for mention in cluster.mentions[:: 1 + len(cluster) // MOST_RECORDS]]
        phrases = _weighed(list(dict.fromkeys(texts)), vocabulary, language)
        cluster.memo["phrases"] = sorted(phrases, key=lambda phrase: (-phrase.weight, phrase.words))
    ranked: list[Phrase] = cluster.memo["phrases"]
    return ranked


def _weighed(texts: Sequence[str], vocabulary: State, language: str) -> Iterator[Phrase]:
    counts, passives, proper, by_stems = (Counter[tuple[str, ...]]() for _ in range(4))
    for text in texts:
        contexts = {words: (before, capital) for words, before, capital in _runs(text, language)}
        counts.update(contexts.keys())
        by_stems.update({tuple(map(_terms.stem, words)) for words in contexts})
        passives.update(words for words, (before, _) in contexts.items() if before in PASSIVE_MARKERS)
        proper.update(words for words, (_, capital) in contexts.items() if capital)
    for words, count in counts.most_common(MOST_CONSIDERED):
        if count < FEWEST_RECORDS:
            break
        kind = _kind(words, 2 * passives[words] > count) if language == "en" else "event"
        # In "hospitalised for heat", only one word is particular to the records.
        plain = (word for word in words if len(words) > 1 and not is_function_word(word, language))
        if any(by_stems[_terms.stem(w),] / len(texts) < LEAST_RATIO * _overall_share([w], vocabulary) for w in plain):
            continue
        if kind and (kind == "event" or 2 * proper[words] <= count):
            with_stems = by_stems[tuple(map(_terms.stem, words))]
            share = with_stems / len(texts)
            # Where the records are all that there are, the commonest phrases still come first.
            lift = max(np.log(share / _overall_share(words, vocabulary)), 0.01)
            yield Phrase(words, kind, float(share * lift**LIFT_POWER * (count / with_stems) ** 0.5))


def _runs(text: str, language: str) -> Iterator[tuple[tuple[str, ...], str, bool]]:
    """Each run of words within a clause, the word before it, and whether it has a capital that marks a proper name."""
    skipped, inner = (DETERMINERS, PREPOSITIONS) if language == "en" else ((), None)
    has_case = not text.isupper()
    for written in filter(None, map(_terms.WORD.findall, _CLAUSE_BREAK.split(text))):
        capitals = [has_case and number > 0 and word[0].isupper() for number, word in enumerate(written)]
        kept = [number for number, word in enumerate(written) if word.lower() not in skipped]
        words, capitals = [written[number].lower() for number in kept], [capitals[number] for number in kept]
        is_content = [not is_function_word(word, language) for word in words]
        # A word such as "left" or "index" may only qualify a part of the body.
        qualifies = [inner is not None and word_class(word) == "body" for word in words[1:]] + [False]
        for first in (number for number, content in enumerate(is_content) if content):
            for last in range(first, min(first + MOST_WORDS, len(words))):
                if is_content[last] and not qualifies[last]:
                    yield (
                        tuple(words[first : last + 1]),
                        words[first - 1] * bool(first),
                        any(capitals[first : last + 1]),
                    )
                elif inner is not None and words[last] not in inner:
                    break


def _overall_share(words: Sequence[str], vocabulary: State) -> float:
    """The share of all records that have the phrase's rarest term. A term that the vocabulary lacks is the rarest."""
    idf, columns = vocabulary["idf"], _terms.columns(vocabulary, _terms.hashes(" ".join(words)))
    # A pair may be missing only because a determiner stood between its words.
    is_unknown = (columns < 0).any() and PREPOSITIONS.isdisjoint(words)
    return float(np.exp(1 - (idf if is_unknown else idf[columns[columns >= 0]]).max(initial=1)))


def _kind(words: Sequence[str], is_passive: bool) -> Kind | None:
    """By a verb at its start, or else by its last word. None for what cannot be part of a type's name."""
    classes = [word_class(word) for word in words if word not in PREPOSITIONS]
    first, last, has_preposition = classes[0], classes[-1], len(classes) < len(words)
    if {"body", "circumstance", "unlisted"}.intersection(classes) or last == "modifier" or "verb" in classes[1:]:
        return None
    if first == "verb":
        return "passive" if is_passive or "by" in words else "action"
    if has_preposition:
        return "event" if first == "event" else None
    return "event" if last == "event" else "state" if last == "state" else "thing"
