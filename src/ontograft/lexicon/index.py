"""Builds the dictionary's index: the WordNet senses that can name an event, with a vector for each."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from ontograft._util.files import cached_until_changed
from ontograft.arrays import Floats, group_means, unit
from ontograft.encoders.onnx import Encoder
from ontograft.encoders.resources import built
from ontograft.lexicon import wordnet
from ontograft.lexicon.wordnet import DERIVED_FIELDS, EVENT_FIELDS, STATE_FIELD, Synset

VERSION = 2

# The lexicographers' files of WordNet's verbs, with what each is about.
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
_MOST_SENSES = {"v": 8, "n": 4}

# A sense's vector takes in those of its hypernyms, derivations, hyponyms and verb group, with these weights.
_RELATIONS = {"@": 0.5, "+": 0.8, "~": 0.6, "$": 0.5}
_SPREADING_STEPS = 3


class Sense(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """`words` are synonyms. `broader` is a sense's number, and `derived` has (word, sense's number, its word)."""

    words: tuple[str, ...]
    definition: str
    field: int
    broader: int | None
    derived: tuple[tuple[str, int, str], ...]

    @property
    def gloss(self) -> str:
        return _gloss(self.words, self.definition)

    @property
    def is_verb(self) -> bool:
        return self.field in VERB_FIELDS

    @property
    def is_event(self) -> bool:
        return self.is_verb or self.field in EVENT_FIELDS


class Index(msgspec.Struct, frozen=True):
    """`entries` has each word's senses, the commonest first, as (sense's number, uses in WordNet's tagged corpus)."""

    senses: list[Sense]
    entries: dict[str, tuple[tuple[int, int], ...]]
    irregular_verbs: dict[str, list[str]]
    irregular_nouns: dict[str, list[str]]


def of(encoder: Encoder) -> tuple[Index, Floats]:
    """The index and the senses' vectors for this encoder, built on first use. The default encoder's are shipped."""
    folder = built(_name(encoder), lambda draft: _build(draft, encoder))
    return _load_index(folder / "index.msgpack"), np.asarray(np.load(folder / "senses.npy", mmap_mode="r"))


def empty(encoder: Encoder) -> tuple[Index, Floats]:
    return Index([], {}, {}, {}), np.empty((0, encoder.width), np.float32)


def event_synsets() -> list[Synset]:
    return [*wordnet.synsets("verb"), *filter(_can_name_an_event, wordnet.synsets("noun"))]


def encoded_senses(synsets: list[Synset], encoder: Encoder) -> Floats:
    """The senses' vectors, computed from their glosses. This takes minutes."""
    glosses = [_gloss(synset.words, synset.definition) for synset in synsets]
    vectors = encoder.embed(glosses, "Indexing the dictionary, once")
    return _spread(unit(vectors - vectors.mean(axis=0)), synsets, _numbers(synsets))


def save_shipped(encoder: Encoder, vectors: Floats) -> None:
    """The high and the low bytes of the float16 values are stored apart, because they compress better so."""
    low, high = np.moveaxis(vectors.astype("<f2")[..., None].view(np.uint8), -1, 0).copy()
    np.savez_compressed(_shipped_file(encoder), low=low, high=high)


@cached_until_changed
def _load_index(path: Path) -> Index:
    return msgspec.msgpack.decode(path.read_bytes(), type=Index)


def _load_shipped(encoder: Encoder) -> Floats:
    with np.load(_shipped_file(encoder)) as parts:
        return np.stack([parts["low"], parts["high"]], axis=-1).view("<f2")[..., 0]


def _shipped_file(encoder: Encoder) -> Path:
    return Path(__file__).with_name(f"{_name(encoder)}.npz")


def _name(encoder: Encoder) -> str:
    return f"wordnet-{VERSION}-{encoder.fingerprint}"


def _build(folder: Path, encoder: Encoder) -> None:
    kept = event_synsets()
    numbers = _numbers(kept)
    senses = [_sense(synset, kept, numbers) for synset in kept]
    index = Index(senses, _entries(numbers), wordnet.irregular_forms("verb"), wordnet.irregular_forms("noun"))
    vectors = _load_shipped(encoder) if _shipped_file(encoder).exists() else encoded_senses(kept, encoder)
    folder.mkdir()
    (folder / "index.msgpack").write_bytes(msgspec.msgpack.encode(index))
    np.save(folder / "senses.npy", np.asarray(vectors, np.float16))


def _numbers(synsets: list[Synset]) -> dict[str, int]:
    return {synset.key: number for number, synset in enumerate(synsets)}


def _gloss(words: Sequence[str], definition: str) -> str:
    return f"{', '.join(words)}: {definition}"


def _can_name_an_event(noun: Synset) -> bool:
    if noun.field in DERIVED_FIELDS:
        return any(symbol == "+" and key[0] == "v" for symbol, key, _, _ in noun.pointers)
    # A word with a capital names one event, such as a battle, and not a kind.
    return noun.field in {*EVENT_FIELDS, STATE_FIELD} and any(word.islower() for word in noun.words)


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
    for usage in sorted(wordnet.usages(numbers), key=lambda usage: usage.rank):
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
