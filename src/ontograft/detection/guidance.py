"""Lets the tree guide the search for triggers where there are no labels.

The head learnt from history, told in verbs, so it misses the nouns by which other fields name their events. Such a noun
is a trigger if it means much what the entry of some type says, or if it names a natural event or process. The
types that a tree lacks are often of that kind.
"""

from dataclasses import dataclass

import numpy as np

from ontograft.arrays import Floats
from ontograft.detection.words import LEXICAL, NOUN_USES, Words
from ontograft.lexicon.glosses import gloss_of
from ontograft.model.ontology import Ontology

MOST_TYPES = 500
# A word's log odds start from no lower than this, and gain by the weight for what its fit has over an unrelated word's.
LOWEST_GENERAL, WEIGHT, UNRELATED = -6.0, 30.0, 0.2
OCCURRENCE_WEIGHT = 4.0


@dataclass(frozen=True)
class Guidance:
    """`types` has the vectors of their glosses."""

    types: Floats

    def scores(self, words: Words, general: Floats) -> Floats:
        """No word is less likely to be a trigger than it is without the tree."""
        fits = (words.entries[:, :-LEXICAL] @ self.types.T).max(axis=1) * (words.entries[:, NOUN_USES] > 0)
        by_fit = general.clip(LOWEST_GENERAL) + WEIGHT * (fits[words.entry] - UNRELATED)
        guided: Floats = np.maximum(by_fit, general + OCCURRENCE_WEIGHT * words.is_occurrence[words.entry])
        return guided


def glosses_of(tree: Ontology | None) -> list[str]:
    """Of the given types in use, or of an even sample of them."""
    types = [type_ for _, type_ in sorted((tree or {}).items()) if type_.parent and not type_.deprecated]
    return [*map(gloss_of, types[:: 1 + len(types) // MOST_TYPES])]
