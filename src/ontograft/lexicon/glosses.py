"""Reads any definition as the dictionary's index reads its own, so that it can be compared with the senses."""

from collections.abc import Sequence

from ontograft.arrays import Floats, unit
from ontograft.encoders.onnx import Encoder
from ontograft.lexicon.dictionary import Dictionary
from ontograft.model.ontology import EventType, name_key, name_words

MEAN_SAMPLE = 100
MOST_SYNONYMS, MOST_CHARACTERS = 8, 400


def gloss_of(type_: EventType) -> str:
    """A type as a dictionary entry: its name and synonyms, and then its definition and any column of examples."""
    names = [" ".join(name_words(name)).lower() for name in (type_.name, *type_.synonyms[:MOST_SYNONYMS])]
    examples = [str(value) for key, value in type_.extras if name_key(key) in ("example", "examples") and value]
    meaning = " ".join(filter(None, [type_.definition, *examples]))
    return ": ".join(filter(None, [", ".join(filter(None, names)) or type_.id, meaning]))[:MOST_CHARACTERS]


def gloss_vectors(glosses: Sequence[str], encoder: Encoder, dictionary: Dictionary) -> Floats:
    """Like the senses' vectors, these are without what all glosses have in common."""
    sample = dictionary.senses[:: 1 + len(dictionary.senses) // MEAN_SAMPLE]
    common = encoder.words([sense.gloss for sense in sample]).sum(axis=0) / max(len(sample), 1)
    return unit(encoder.words(glosses) - common)
