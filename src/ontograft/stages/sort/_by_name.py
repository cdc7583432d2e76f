"""Matches records to the types that have no labelled record, by what the tree says of them."""

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from ontograft.arrays import Floats, Ints, unit
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology, name_words
from ontograft.stages import _terms
from ontograft.stages.data import Batch, Known

NO_TYPE = -1
# What a record's own match counts for, beside that of its neighbourhood.
OWN_SHARE = 0.3
# Of a few names, one stands out by chance as often as of this many.
FEWEST_RIVALS = 10


def candidates(known: Known, pile: Batch) -> Ints:
    """The types that a record can have: the labelled ones, and the leaves but those that the pile was reopened from."""
    reopened = {mention.type for mention in pile.mentions}
    is_leaf = [not known.ontology.children(id) and id not in reopened for id in known.types]
    return np.flatnonzero((known.counts > 0) | (known.usable & is_leaf))


def match(known: Known, types: Ints, pile: Batch, averaging: sparse.csr_array) -> Ints:
    """Each record's type, where its best match stands out more than the best of so many would by chance."""
    texts = [mention.text for mention in pile.mentions]
    vocabulary, scores = _terms.fit_vocabulary(texts), np.zeros((len(pile), len(types)), np.float32)
    terms = _terms.tfidf(vocabulary, texts)
    for with_parent in (False, True):
        descriptions = [_description(known.ontology, known.types[number], with_parent) for number in types]
        vectors = known.embed([Mention("", text, 0, 0) for text in descriptions])
        # Names resemble each other by being short.
        scores += pile.vectors @ unit(vectors - vectors.mean(axis=0) * (len(types) > 2)).T
        scores += (terms @ _terms.tfidf(vocabulary, descriptions).T).toarray()
    scores = _standardised(averaging @ (averaging @ scores) + OWN_SHARE * scores)
    by_chance = ndtri(0.5 ** (1 / max(len(types), FEWEST_RIVALS)))
    return np.where(scores.max(axis=1) >= by_chance, types[scores.argmax(axis=1)], NO_TYPE)


def _description(ontology: Ontology, id: str, with_parent: bool) -> str:
    type_ = ontology[id]
    text = ", ".join(" ".join(name_words(name)) for name in (type_.name, *type_.synonyms))
    if with_parent and type_.parent not in (None, ontology.root):
        text += f" ({' '.join(name_words(ontology[type_.parent or ''].name))})"
    return f"{text}: {type_.definition}" if with_parent and type_.definition else text


def _standardised(scores: Floats) -> Floats:
    standardised: Floats = (scores - scores.mean(axis=0)) / scores.std(axis=0).clip(1e-6)
    return standardised
