"""Builds the dictionary's index: the WordNet senses that can name an event, with a vector for each."""

from pathlib import Path

import msgspec
import numpy as np

from ontograft.arrays import Floats, group_means, unit
from ontograft.encoders.onnx import Encoder
from ontograft.encoders.resources import built
from ontograft.lexicon import wordnet
from ontograft.lexicon.wordnet import Synset

VERSION = 2

# WordNet sorts its senses into numbered lexicographers' files. These are the verbs', with what each is about.
VERB_FIELDS = {
    29: "bodily function",
    30: "change",
    31: "cognition",
    32: "communication",
    33: "contest",
    34: "consumption",
    35: "physical contact",
    36: "creation",
    37: "emotion",
    38: "motion",
    39: "perception",
    40: "possession",
    41: "social action",
    42: "state",
    43: "weather",
}
# Of the nouns' files: acts, events, phenomena and processes are events as they stand, and states are close.
_EVENT_FIELDS = {4, 11, 19, 22}
_STATE_FIELD = 26
# Attributes, thoughts, messages, feelings, possessions and relations count where they derive from a verb.
_DERIVED_FIELDS = {7, 9, 10, 12, 21, 24}
_MOST_SENSES = {"v": 8, "n": 4}

# A sense's vector takes in those of its hypernyms, derivations, hyponyms and verb group, with these weights.
_RELATIONS = {"@": 0.5, "+": 0.8, "~": 0.6, "$": 0.5}
_SPREADING_STEPS = 3


class Sense(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """`words` are synonyms. `broader` is a sense's number, and `derived` has (own word, sense's number, its word)."""

    words: tuple[str, ...]
    definition: str
    field: int
    broader: int | None
    derived: tuple[tuple[str, int, str], ...]

    @property
    def gloss(self) -> str:
        return f"{', '.join(self.words)}: {self.definition}"

    @property
    def is_verb(self) -> bool:
        return self.field in VERB_FIELDS

    @property
    def is_event(self) -> bool:
        return self.is_verb or self.field in _EVENT_FIELDS


class Index(msgspec.Struct, frozen=True):
    """`entries` has each word's senses, the commonest first, as (sense's number, uses in WordNet's tagged corpus)."""

    senses: list[Sense]
    entries: dict[str, tuple[tuple[int, int], ...]]
    irregular_verbs: dict[str, list[str]]
    irregular_nouns: dict[str, list[str]]


def of(encoder: Encoder) -> tuple[Index, Floats]:
    """The index and the senses' vectors for this encoder, built on first use."""
    folder = built(f"wordnet-{VERSION}-{encoder.fingerprint}", lambda draft: _build(draft, encoder))
    index = msgspec.msgpack.decode((folder / "index.msgpack").read_bytes(), type=Index)
    return index, np.asarray(np.load(folder / "senses.npy", mmap_mode="r"))


def empty(encoder: Encoder) -> tuple[Index, Floats]:
    return Index([], {}, {}, {}), np.empty((0, encoder.width), np.float32)


def _build(folder: Path, encoder: Encoder) -> None:
    kept = [*wordnet.synsets("verb"), *filter(_can_name_an_event, wordnet.synsets("noun"))]
    numbers = {synset.key: number for number, synset in enumerate(kept)}
    senses = [_sense(synset, kept, numbers) for synset in kept]
    index = Index(senses, _entries(numbers), wordnet.irregular_forms("verb"), wordnet.irregular_forms("noun"))
    glosses = encoder.embed([sense.gloss for sense in senses], "Indexing the dictionary, once")
    folder.mkdir()
    (folder / "index.msgpack").write_bytes(msgspec.msgpack.encode(index))
    np.save(folder / "senses.npy", _spread(unit(glosses - glosses.mean(axis=0)), kept, numbers).astype(np.float16))


def _can_name_an_event(noun: Synset) -> bool:
    if noun.field in _DERIVED_FIELDS:
        return any(symbol == "+" and key[0] == "v" for symbol, key, _, _ in noun.pointers)
    # A word with a capital names one event, such as a battle, and not a kind.
    return noun.field in {*_EVENT_FIELDS, _STATE_FIELD} and any(word.islower() for word in noun.words)


def _sense(synset: Synset, kept: list[Synset], numbers: dict[str, int]) -> Sense:
    links = [
        (symbol, numbers[key], source_word, other)
        for symbol, key, source_word, other in synset.pointers
        if key in numbers
    ]
    derived = tuple(
        (synset.words[source_word - 1], number, kept[number].words[other - 1])
        for symbol, number, source_word, other in links
        if symbol == "+" and kept[number].key[0] != synset.key[0]
    )
    broader = next((number for symbol, number, _, _ in links if symbol == "@"), None)
    return Sense(tuple(synset.words), synset.definition, synset.field, broader, derived)


def _entries(numbers: dict[str, int]) -> dict[str, tuple[tuple[int, int], ...]]:
    usages: dict[str, list[wordnet.Usage]] = {}
    for usage in sorted(wordnet.usages(), key=lambda usage: usage.rank):
        if usage.key in numbers:
            listed = usages.setdefault(usage.word, [])
            if sum(other.key[0] == usage.key[0] for other in listed) < _MOST_SENSES[usage.key[0]]:
                listed.append(usage)
    return {word: tuple((numbers[usage.key], usage.tagged) for usage in listed) for word, listed in usages.items()}


def _spread(glosses: Floats, kept: list[Synset], numbers: dict[str, int]) -> Floats:
    """One gloss is a few words. With its neighbours in the dictionary it says more of the meaning than of them."""
    links = {
        relation: np.array(
            [
                (number, numbers[key])
                for number, synset in enumerate(kept)
                for symbol, key, _, _ in synset.pointers
                if symbol == relation and key in numbers
            ]
        ).T
        for relation in _RELATIONS
    }
    vectors = glosses
    for _ in range(_SPREADING_STEPS):
        total = glosses.copy()
        for relation, (sources, targets) in links.items():
            total += _RELATIONS[relation] * group_means(vectors[targets], sources, len(kept))
        vectors = unit(total)
    return vectors
