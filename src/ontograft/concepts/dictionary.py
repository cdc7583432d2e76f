"""The senses of words that can name an event, indexed once with a vector for each."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
import simplemma
from filelock import FileLock

from ontograft.arrays import Floats, softmax, unit
from ontograft.concepts import wordnet
from ontograft.encoders.onnx import Encoder
from ontograft.files import resource_folder, whole

_INDEX_VERSION = 0
_EVENT_NOUN_FIELDS = {4, 11, 19, 22, 26}  # acts, events, phenomena, processes and states
_MOST_SENSES = {"v": 6, "n": 3}


class Sense(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """`words` are synonyms, the commonest first."""

    words: tuple[str, ...]
    definition: str


class _Index(msgspec.Struct, frozen=True):
    senses: list[Sense]
    entries: dict[str, list[tuple[int, int]]]  # word: each sense's number and how often it was tagged


class Dictionary:
    def __init__(self, encoder: Encoder) -> None:
        folder = resource_folder() / f"wordnet-{_INDEX_VERSION}-{encoder.fingerprint}"
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.exists():
                    _build(folder, encoder)
        self._index = msgspec.msgpack.decode((folder / "index.msgpack").read_bytes(), type=_Index)
        self._glosses = np.load(folder / "glosses.npy", mmap_mode="r")

    def lemma(self, trigger: str) -> str:
        return _lemma(trigger)

    def weigh(self, lemma: str, states: Floats) -> tuple[list[int], Floats]:
        """A lemma's senses, and how likely each is for each trigger state."""
        entry = self._index.entries.get(lemma, [])
        numbers = [number for number, _ in entry]
        if not entry:
            return numbers, np.empty((len(states), 0), np.float32)
        prior = 0.7 * np.log1p([tagged for _, tagged in entry], dtype=np.float32)
        return numbers, softmax(prior + 10 * states @ self.glosses(numbers).T)

    def likeliest(self, triggers: Sequence[str], states: Floats) -> list[Sense | None]:
        """Each trigger's sense in its context, or None for an unlisted word. `states` are from `Encoder.triggers`."""
        found: list[Sense | None] = []
        for trigger, state in zip(triggers, states, strict=True):
            numbers, weights = self.weigh(self.lemma(trigger), state[None])
            found.append(self._index.senses[numbers[weights.argmax()]] if numbers else None)
        return found

    def glosses(self, numbers: list[int]) -> Floats:
        return np.asarray(self._glosses[numbers], np.float32)


@lru_cache(maxsize=100_000)
def _lemma(trigger: str) -> str:
    return " ".join(simplemma.lemmatize(word, lang="en").lower() for word in trigger.lower().split())


def _build(folder: Path, encoder: Encoder) -> None:
    kept = [*wordnet.synsets("verb"), *(s for s in wordnet.synsets("noun") if s.field in _EVENT_NOUN_FIELDS)]
    numbers = {synset.key: number for number, synset in enumerate(kept)}
    entries: dict[str, list[tuple[int, int]]] = {}
    for usage in wordnet.usages():
        if usage.key in numbers and usage.rank <= _MOST_SENSES[usage.key[0]]:
            entries.setdefault(usage.word, []).append((numbers[usage.key], usage.tagged))
    senses = [Sense(tuple(synset.words), synset.definition) for synset in kept]
    glosses = encoder.embed([f"{', '.join(s.words)}: {s.definition}" for s in senses], "Indexing the dictionary, once")
    with whole(folder) as draft:
        draft.mkdir()
        (draft / "index.msgpack").write_bytes(msgspec.msgpack.encode(_Index(senses, entries)))
        np.save(draft / "glosses.npy", unit(glosses - glosses.mean(axis=0)).astype(np.float16))
