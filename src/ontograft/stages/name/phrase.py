"""A phrase for what happened, from the records' own words and the wording of the tree's names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import ClassVar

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

PHRASES_TRIED, TOPICS_TRIED, WORDINGS_TRIED, TYPICAL_RECORDS = 12, 4, 3, 50
# A name's score is its cosine to what is particular to the records, with these amounts added.
PER_LOG_WEIGHT = 0.04
BY_KIND: dict[Kind, float] = {"event": 0.0, "passive": 0.0, "action": -0.03, "state": -0.04, "thing": -0.15}
IN_TREES_WORDING, SINGLE_WORD = 0.03, -0.02
# A name whose phrase has less weight than this says little about its records.
WEAK_WEIGHT = 0.15

Words = tuple[str, ...]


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
        namings = []
        for cluster, placement, centroid in zip(clusters, placements, centroids, strict=True):
            phrases = distinctive(cluster, known, clusters, services.language)
            wordings = list(_wordings(known.ontology, placement.parent)) if services.language == "en" else []
            options = _ranked(list(_options(phrases, wordings)), unit(centroid - common), style, services)
            namings.append(next((o for o in options if name_key(o.name) not in taken), Naming("Unnamed", weak=True)))
            taken.add(name_key(namings[-1].name))
        return namings


def _centroid(records: Batch, services: Services) -> Floats:
    texts = [mention.text for mention in records.mentions[:: 1 + len(records) // TYPICAL_RECORDS]]
    centroid: Floats = services.encoder.records(texts).mean(axis=0)
    return centroid


def _options(
    phrases: Sequence[Phrase], wordings: Sequence[tuple[Words, Words]]
) -> Iterator[tuple[Words, Phrase, float]]:
    """Possible names, each with the phrase that it comes from and the amount that its form adds to its score."""
    for phrase in [phrase for phrase in phrases if phrase.kind != "thing"][:PHRASES_TRIED] or phrases[:1]:
        first, *rest = phrase.words
        verb = verb_of(first) if phrase.kind == "action" else None
        yield (gerund(verb) if verb else first, *rest), phrase, BY_KIND[phrase.kind] + SINGLE_WORD * (not rest)
    topics = [p for p in phrases if p.kind not in ("action", "passive") and not PREPOSITIONS.intersection(p.words)]
    for topic in topics[:TOPICS_TRIED]:
        for before, after in wordings[:WORDINGS_TRIED]:
            if not set(map(_terms.stem, (*before, *after))).intersection(map(_terms.stem, topic.words)):
                yield (
                    (*before, *topic.words, *after),
                    topic,
                    IN_TREES_WORDING + BY_KIND["state"] * (topic.kind == "state"),
                )


def _wordings(ontology: Ontology, parent: str) -> Iterator[tuple[Words, Words]]:
    """The words that the parent and its children put around a topic, as in "Exposure to ..." or "... failure"."""
    ids = [*ontology.children(parent), *[parent] * 2 * (parent != ontology.root)]
    counts: Counter[tuple[Words, Words]] = Counter()
    for words in (tuple(word.lower().strip(",") for word in name_words(ontology[id].name)) for id in ids):
        if len(words) > 2 and words[1] in PREPOSITIONS:
            counts[words[:2], ()] += 1
        elif len(words) > 1 and word_class(words[-1]) in ("event", "state"):
            counts[(), words[-1:]] += 1
    # The root's children have too little in common.
    return (wording for wording, count in counts.most_common() if count > 1 and parent != ontology.root)


def _ranked(
    options: Sequence[tuple[Words, Phrase, float]], target: Floats, style: Style, services: Services
) -> list[Naming]:
    cosines = services.encoder.words([_terms.join(words) for words, _, _ in options]) @ target
    scores = cosines + np.array([added + PER_LOG_WEIGHT * np.log(phrase.weight) for _, phrase, added in options])
    return [
        Naming(style.write(_terms.join(words).split()), phrase.weight < WEAK_WEIGHT)
        for words, phrase, _ in map(options.__getitem__, np.argsort(-scores, kind="stable"))
    ]
