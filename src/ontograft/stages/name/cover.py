"""The one or two trigger words that cover most of the cluster, written in the tree's style."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ontograft.arrays import unit
from ontograft.lexicon.index import VERB_FIELDS
from ontograft.model.ontology import name_key
from ontograft.stages import _questions
from ontograft.stages._heads import Head, Heads, heads
from ontograft.stages._questions import MOST_NAME_WORDS
from ontograft.stages.data import Batch, Known, Naming, Placement
from ontograft.stages.name._style import Style, style_of, wording
from ontograft.stages.services import Services

# Uses of a verb in the tagged corpus of WordNet.
GENERAL_FROM_USES = 55


class Method(Struct, frozen=True):
    def apply(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], services: Services
    ) -> list[Naming]:
        style = style_of(known.ontology, services.dictionary)
        cluster_heads = [heads(cluster, services) for cluster in clusters]
        suggested: dict[int, list[str] | None] = {}
        if services.llm is not None:
            unsure = [n for n, h in enumerate(cluster_heads) if h.weak or h.needed > 1 or placements[n].children]
            asked = [(clusters[n], placements[n].parent) for n in unsure]
            suggested = dict(zip(unsure, _questions.suggest_names(services.llm, known, asked), strict=True))

        taken = {name_key(type_.name) for type_ in known.ontology.values()}
        namings = []
        for number, main_words in enumerate(cluster_heads):
            children = placements[number].children
            options = [Naming(style.write(words)) for words in [suggested.get(number)] if words]
            options += [
                Naming(style.write(words)) for words in _broader([cluster_heads[n] for n in children], style, services)
            ]
            weak = main_words.weak or _is_general(clusters[number], known, services)
            options += [Naming(style.write(words), weak) for words in _candidates(main_words, style, services)]
            namings.append(next((option for option in options if name_key(option.name) not in taken), options[0]))
            taken.add(name_key(namings[-1].name))
        return namings


def _is_general(cluster: Batch, known: Known, services: Services) -> bool:
    """True of words such as "use" and "report" that any text is full of, unless the tree has something like them.

    Common verbs of physical contact, such as "cut", still tell of a definite event.
    """
    sense = heads(cluster, services).ranked[0].sense
    if not known.usable.any() or (sense and VERB_FIELDS.get(sense.field) == "physical contact"):
        return False
    uses = [services.dictionary.uses(services.dictionary.lemma(m.trigger), as_verb=True) for m in cluster.mentions]
    if np.average(np.log1p(uses), weights=cluster.counts) < np.log(GENERAL_FROM_USES):
        return False
    nearest = (known.centres[known.usable] @ unit(cluster.counts @ cluster.vectors)).max()
    return bool(nearest < services.similarities.near_name)


def _broader(children: Sequence[Heads], style: Style, services: Services) -> Iterator[list[str]]:
    """Words for a sense above most of a new parent's children, the narrowest first, and then for their field."""
    dictionary = services.dictionary
    lineages = [dictionary.lineage(child.ranked[0].sense) for child in children]
    # The senses at the very top, such as "act" and "make", fit anything.
    votes = Counter(sense for lineage in lineages for sense in lineage[:-1])
    for sense in sorted(votes, key=lambda sense: -len(dictionary.lineage(sense))):
        if votes[sense] > len(children) / 2:
            for word in sense.words[:2]:
                yield wording(Head(word, Counter([word]), "", sense), style.form, dictionary)[:MOST_NAME_WORDS]
    for field, count in Counter(lineage[0].field for lineage in lineages if lineage).most_common(1):
        if count > len(children) / 2:
            yield VERB_FIELDS[field].split()


def _candidates(main_words: Heads, style: Style, services: Services) -> Iterator[list[str]]:
    """Names from the best down. The later ones serve where an earlier one is taken."""
    first, *others = (wording(head, style.form, services.dictionary) for head in main_words.ranked)
    pairs = [_either(first, other, services.language) for other in others if other != first]
    pairs = [pair for pair in pairs if len(pair) <= MOST_NAME_WORDS]
    if main_words.needed > 1 and len(first + others[0]) < MOST_NAME_WORDS:
        yield from pairs[:1]
    yield first[-MOST_NAME_WORDS:]
    yield from pairs
    if len(first) > 1:
        yield services.dictionary.lemma(main_words.ranked[0].trigger).split()[:MOST_NAME_WORDS]
    sense = main_words.ranked[0].sense
    for synonym in sense.words if sense else ():
        yield synonym.split()[:MOST_NAME_WORDS]


def _either(one: list[str], other: list[str], language: str) -> list[str]:
    return [*one, "or", *other] if language == "en" else [f"{' '.join(one)}/{' '.join(other)}"]
