"""A phrase for what happened, from the records' own words and the wording of the tree's names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import Struct

from ontograft.arrays import Floats, unit
from ontograft.lexicon.word_classes import PREPOSITIONS, gerund, verb_of, word_class
from ontograft.model.ontology import Ontology, name_key, name_words
from ontograft.model.recipe import Unit
from ontograft.stages import _terms
from ontograft.stages._phrases import Kind, Phrase, distinctive
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.name._style import Style, style_of
from ontograft.stages.services import Services

PHRASES_TRIED, TOPICS_TRIED, WORDINGS_TRIED, TYPICAL_RECORDS = 10, 4, 4, 50
# A name's score is its cosine to what is particular to the records, with these amounts added.
PER_LOG_WEIGHT = 0.04
# The weight of a name's cosine to the mean of the tree's names, of which so many are read.
LIKE_THE_TREES_NAMES, MOST_NAMES = 0.5, 60
BY_KIND: dict[Kind, float] = {"event": 0.0, "passive": 0.0, "action": -0.03, "state": -0.08, "thing": -0.15}
SINGLE_WORD = -0.04
# A name whose phrase has less weight than this says little about its records.
WEAK_WEIGHT = 0.15

Words = tuple[str, ...]


class Wording(NamedTuple):
    """The words around a topic, and whether the name of the parent or of one of its children has them."""

    before: Words
    after: Words
    in_family: bool


class Option(NamedTuple):
    """A possible name, the phrase that it comes from, and the amount that its form adds to its score."""

    words: Words
    phrase: Phrase
    added: float


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        style, taken = style_of(known.ontology), {name_key(type_.name) for type_ in known.ontology.values()}
        centroids = [_centroid(cluster, services) for cluster in clusters]
        background = (
            [*centroids, *[_centroid(known.examples, services)] * len(clusters)] if known.examples else centroids
        )
        common = np.mean(background, axis=0) * (1 if len(background) > 1 else 0)
        names = [
            " ".join(name_words(type_.name)) for type_ in islice(known.ontology.values(), MOST_NAMES) if type_.parent
        ]
        tree_names, namings = unit(services.encoder.words(names).sum(axis=0)), []
        for cluster, placement, centroid in zip(clusters, placements, centroids, strict=True):
            phrases = distinctive(cluster, known, clusters, services.language)
            is_english = services.language == "en"
            wordings = _wordings(known.ontology, placement.parent) if is_english else []
            parent_word = _parent_word(known.ontology, placement.parent) if is_english else ""
            target = unit(centroid - common) + LIKE_THE_TREES_NAMES * tree_names
            options = _ranked(list(_options(phrases, wordings, parent_word)), target, style, services)
            namings.append(next((o for o in options if name_key(o.name) not in taken), Naming("Unnamed", weak=True)))
            # One child's phrase is seldom true of its siblings, so a new parent's name is only a placeholder.
            namings[-1] = replace(namings[-1], weak=namings[-1].weak or bool(placement.children))
            taken.add(name_key(namings[-1].name))
        return namings


def _centroid(records: Batch, services: Services) -> Floats:
    texts = [mention.text for mention in records.mentions[:: 1 + len(records) // TYPICAL_RECORDS]]
    centroid: Floats = services.encoder.records(texts).mean(axis=0)
    return centroid


def _options(phrases: Sequence[Phrase], wordings: Sequence[Wording], parent_word: str) -> Iterator[Option]:
    """`parent_word` is the noun for an event with which the parent's name starts, if any."""
    for phrase in [phrase for phrase in phrases if phrase.kind != "thing"][:PHRASES_TRIED] or phrases[:1]:
        first, *rest = phrase.words
        verb = (verb_of(first) or first) if phrase.kind == "action" else None
        words = (gerund(verb) if verb else first, *rest)
        repeats_parent = bool(parent_word) and parent_word.startswith(verb or first)
        if rest or not repeats_parent:
            yield Option(words, phrase, BY_KIND[phrase.kind] + SINGLE_WORD * (not rest))
        if verb and parent_word and not (rest or repeats_parent):
            yield Option((parent_word, "due", "to", *words), phrase, BY_KIND["action"])
    # "Struck by" is true only of records that say so, but no record says "Exposure to".
    said = {phrase.words[0] for phrase in phrases[: 2 * PHRASES_TRIED]}
    wordings = [w for w in wordings if not w.before or w.before[0] in said or not verb_of(w.before[0])]
    topics = [p for p in phrases if p.kind in ("event", "thing") and not PREPOSITIONS.intersection(p.words)]
    for topic in topics[:TOPICS_TRIED]:
        for before, after, in_family in wordings[:WORDINGS_TRIED]:
            repeats = set(map(_terms.stem, (*before, *after))).intersection(map(_terms.stem, topic.words))
            if not repeats and (in_family or topic.kind == "event" or before[0] in said):
                yield Option((*before, *topic.words, *after), topic, 0)


def _parent_word(ontology: Ontology, parent: str) -> str:
    words = _words(ontology[parent].name)
    return words[0] if words and parent != ontology.root and word_class(words[0]) == "event" else ""


def _words(name: str) -> Words:
    return tuple(word.lower().strip(",") for word in name_words(name))


def _wordings(ontology: Ontology, parent: str) -> list[Wording]:
    """The words that several names put around a topic, as in "Exposure to ..." or "... failure".

    Those of the parent and its children come first.
    """
    family = {*ontology.children(parent), parent} if parent != ontology.root else set()
    counts, in_family = Counter[tuple[Words, Words]](), Counter[tuple[Words, Words]]()
    for id in {*islice(ontology, MOST_NAMES), *family}:
        words = _words(ontology[id].name)
        wording: tuple[Words, Words]
        if len(words) > 2 and words[1] in PREPOSITIONS:
            wording = words[:2], ()
        elif len(words) > 1 and id in family and word_class(words[-1]) in ("event", "state"):
            wording = (), words[-1:]
        else:
            continue
        counts[wording] += 1 + (id == parent)
        in_family[wording] += id in family
    ranked = sorted((w for w in counts if counts[w] > 1), key=lambda w: (-in_family[w], -counts[w], w))
    return [Wording(*wording, in_family[wording] > 0) for wording in ranked]


def _ranked(options: Sequence[Option], target: Floats, style: Style, services: Services) -> list[Naming]:
    texts = [_terms.join(option.words) for option in options]
    scores = services.encoder.words(texts) @ target
    scores += [option.added + PER_LOG_WEIGHT * np.log(option.phrase.weight) for option in options]
    order = np.argsort(-scores, kind="stable").tolist()
    return [Naming(style.write(texts[n].split()), options[n].phrase.weight < WEAK_WEIGHT) for n in order]
