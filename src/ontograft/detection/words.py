"""The words of some sentences, with what the trigger head sees of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ontograft.arrays import Bools, Floats, Ints, group_means, unit
from ontograft.encoders.onnx import Pieces
from ontograft.lexicon.dictionary import Dictionary

# The last columns of an entry, which are counts and flags. The rest is the blend of the word's senses.
LEXICAL = 6
NOUN_USES, EVENT_NOUNS = -5, -4

_REMEMBERED = 30_000
_entries: WeakKeyDictionary[Dictionary, dict[str, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Words:
    """A row for each word. `before` and `after` are its neighbours' rows, or its own at a sentence's edge.

    `entries` and `is_occurrence` have a row for each distinct word, and `entry` says which.
    """

    sentence: Ints
    offsets: Ints
    states: Floats
    marks: Floats
    entry: Ints
    entries: Floats
    before: Ints
    after: Ints
    is_occurrence: Bools


def words_of(texts: Sequence[str], read: Sequence[Pieces], dictionary: Dictionary) -> Words:
    """`read` is `Encoder.read` of the texts."""
    opens = np.concatenate([np.diff(np.array(pieces.words, int), prepend=-1) != 0 for pieces in read])
    firsts = np.flatnonzero(opens)
    piece_offsets = np.concatenate([pieces.offsets for pieces in read])
    offsets = np.stack([piece_offsets[firsts, 0], piece_offsets[np.roll(opens, -1), 1]], axis=1)
    sentence = np.repeat(np.arange(len(read)), [len(pieces.words) for pieces in read])[firsts]
    states = group_means(np.concatenate([pieces.states for pieces in read]), opens.cumsum() - 1, len(firsts))

    rows = np.arange(len(firsts))
    before = rows - (np.diff(sentence, prepend=-1) == 0)
    after = rows + (np.diff(sentence, append=-1) == 0)
    written = [texts[number][start:end] for number, (start, end) in zip(sentence, offsets.tolist(), strict=True)]
    numbers: dict[str, int] = {}
    entry = np.array([numbers.setdefault(word.lower(), len(numbers)) for word in written], int)
    entries = np.array([_remembered_entry(word, dictionary) for word in numbers])

    phrases = [f"{dictionary.lemma(word)} {written[row].lower()}" for word, row in zip(written, after, strict=True)]
    opens_phrase = np.array([bool(dictionary.entry(phrase)) for phrase in phrases])
    # In a sentence that is all capitals, they mark no names.
    has_small_letters = np.array([not text.isupper() for text in texts])
    capital = np.array([word[0].isupper() for word in written]) & (before != rows) & has_small_letters[sentence]
    marks = np.stack([opens_phrase, opens_phrase[before], capital, before == rows], axis=1).astype(np.float32)
    is_occurrence = np.array([dictionary.is_occurrence(dictionary.lemma(word)) for word in numbers])
    return Words(sentence, offsets, unit(states), marks, entry, entries, before, after, is_occurrence)


def _remembered_entry(word: str, dictionary: Dictionary) -> Floats:
    known = _entries.setdefault(dictionary, {})
    if (entry := known.get(word)) is None:
        if len(known) >= _REMEMBERED:
            known.clear()
        entry = known[word] = _entry(word, dictionary).astype(np.float32)
    return entry


def _entry(word: str, dictionary: Dictionary) -> Floats:
    """What the dictionary says of a word. It lets the head judge words that its training never showed."""
    lemma = dictionary.lemma(word)
    numbers = [number for number, _ in dictionary.entry(lemma)]
    event_nouns = sum(dictionary.senses[n].is_event and not dictionary.senses[n].is_verb for n in numbers)
    counts = np.log1p([dictionary.uses(lemma, as_verb=True), dictionary.uses(lemma, as_verb=False), event_nouns]) / 4
    inflected = lemma != word
    flags = [inflected, inflected and word.endswith("s"), word.isalpha()]
    return np.concatenate([dictionary.meaning(lemma), counts, flags])
