"""Who or what takes part in an event, as far as the words near its trigger tell. There is no parser."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain, repeat

import numpy as np

from ontograft.arrays import Floats
from ontograft.lexicon.word_classes import is_function_word
from ontograft.model.mention import Mention
from ontograft.model.recipe import Run

_WORD = re.compile(r"[^\W\d_][\w-]*")
_CLAUSE_BREAK = re.compile(r"[,;:.!?](?:\s|$)|[()—，。；]")


def near_words(mention: Mention, run: Run) -> dict[str, int]:
    """The base form of each word near the trigger, with its distance in words. In a record, every word is near."""
    if not mention.trigger:
        return dict.fromkeys(map(base_form, _WORD.findall(mention.text), repeat(run.language)), 1)
    before = _CLAUSE_BREAK.split(mention.text[max(0, mention.start - 150) : mention.start])[-1]
    after = _CLAUSE_BREAK.split(mention.text[mention.end : mention.end + 150])[0]
    distances: dict[str, int] = {}
    for words in (_WORD.findall(before)[::-1], _WORD.findall(after)):
        for distance, word in enumerate(words[: run.participant_window], 1):
            base = base_form(word, run.language)
            distances[base] = min(distance, distances.get(base, distance))
    return distances


def occurrences(word: str, among: Collection[str]) -> list[str]:
    """The word itself or, in a script without spaces, the runs of letters that hold it."""
    if word >= "\u0e00":
        return [run for run in among if word in run]
    return [word] if word in among else []


def takes_part(near: Collection[str], words: Collection[str]) -> bool:
    return any(occurrences(word, near) for word in words)


def likeliest(near: Sequence[dict[str, int]], most: int, language: str) -> list[str]:
    """The words that are most often, and most closely, beside the triggers."""
    closeness: dict[str, float] = {}
    for words in near:
        telling = (word for word in sorted(words, key=words.__getitem__) if _may_be_a_noun(word, language))
        for rank, word in enumerate(telling, 1):
            closeness[word] = closeness.get(word, 0) + 1 / rank
    counts = Counter(word for words in near for word in words)
    dividing = [word for word in closeness if 2 <= counts[word] < len(near)]
    return sorted(dividing, key=lambda word: (-closeness[word], word))[:most]


def most_dividing(texts: Sequence[Collection[str]], vectors: Floats, most: int, language: str) -> list[str]:
    """The words, each in at most half of the texts, whose presence explains most of the vectors' variance."""
    counts = Counter(chain.from_iterable(texts)).most_common()
    words = [word for word, n in counts if 2 <= n <= len(texts) / 2 and _may_be_a_noun(word, language)][: 10 * most]
    has_word = np.array([[word in text for text in texts] for word in words], np.float32).reshape(-1, len(texts))
    sizes = has_word.sum(axis=1)
    explained = ((has_word @ (vectors - vectors.mean(axis=0))) ** 2).sum(axis=1) / (sizes * (len(texts) - sizes))
    return [words[number] for number in np.argsort(-explained, kind="stable")[:most]]


@lru_cache(50_000)
def base_form(word: str, language: str) -> str:
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    word = word.lower()
    return simplemma.lemmatize(word, language).lower() if language in SUPPORTED_LANGUAGES else word


def _may_be_a_noun(word: str, language: str) -> bool:
    return not is_function_word(word, language) and not (len(word) > 6 and word.endswith("ly"))
