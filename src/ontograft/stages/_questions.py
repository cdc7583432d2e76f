"""What the default method asks an LLM, where it is least sure. There are at most two questions for each cluster."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from ontograft.arrays import Ints, unit
from ontograft.llm.prompts import quoted
from ontograft.model.ontology import name_key, name_words
from ontograft.stages.data import Batch, Known

if TYPE_CHECKING:
    from ontograft.llm.client import Client

MOST_NAME_WORDS = 3
SAMPLE_TYPES = 12
# Clusters less alike than this are never worth a question.
MAYBE_SAME = 0.15

MERGE = """\
An event ontology has types such as {types}. Two groups of event mentions were found in a text.

Group A
{one}

Group B
{other}

At the level of detail of those types, do both groups show one and the same type of event?
Reply in JSON: {{"same": true}} or {{"same": false}}."""

# These two show no sample of a reply, since a small model would copy it.
PLACE = """\
A group of event mentions shows a type that an event ontology lacks.

{cluster}

Which of these types is it a kind of? {choices}
Reply with a JSON object whose key "parent" holds one name from that list."""

NAME = """\
A group of event mentions shows a type that an event ontology lacks. It belongs under {parent}.

{cluster}

Name the type in one to three words that cover the whole group. These names are taken, and show the style: {types}.
Reply with a JSON object whose key "name" holds your name for the type."""


class Same(Struct):
    same: bool


class Parent(Struct):
    parent: str


class Name(Struct):
    name: str


def merge(llm: "Client", known: Known, clusters: Sequence[Batch]) -> Ints:
    """New numbers for the clusters, after asking about the closest pairs. No cluster is in two of them."""
    centres = unit(np.array([cluster.vectors.mean(axis=0) for cluster in clusters]))
    similarities = np.triu(centres @ centres.T, 1)
    pairs = []
    while similarities.max() > MAYBE_SAME:
        pair = list(divmod(int(similarities.argmax()), len(clusters)))
        similarities[pair], similarities[:, pair] = 0, 0
        pairs.append(pair)
    prompts = [MERGE.format(types=_types(known), one=_shown(clusters[a]), other=_shown(clusters[b])) for a, b in pairs]
    numbers = np.arange(len(clusters))
    for (one, other), reply in zip(pairs, llm.ask("merging", prompts, Same), strict=True):
        if reply and reply.same:
            numbers[other] = one
    return np.unique(numbers, return_inverse=True)[1]


def choose_parents(llm: "Client", known: Known, asked: Sequence[tuple[Batch, Sequence[str]]]) -> list[str | None]:
    """For each cluster one of its candidate parents, or None without a usable answer."""
    names = [[known.ontology[id].name for id in ids] for _, ids in asked]
    ids = [dict(zip(map(name_key, choices), ids, strict=True)) for choices, (_, ids) in zip(names, asked, strict=True)]
    prompts = [
        PLACE.format(cluster=_shown(c), choices=quoted(choices)) for choices, (c, _) in zip(names, asked, strict=True)
    ]
    replies = llm.ask("placing", prompts, Parent, lambda number, reply: name_key(reply.parent) in ids[number])
    return [choices[name_key(reply.parent)] if reply else None for choices, reply in zip(ids, replies, strict=True)]


def suggest_names(llm: "Client", known: Known, asked: Sequence[tuple[Batch, str]]) -> list[list[str] | None]:
    """For each cluster and its parent the words of a name that the tree lacks, or None."""
    taken = {name_key(type_.name) for type_ in known.ontology.values()}

    def usable(_: int, reply: Name) -> bool:
        words = name_words(reply.name)
        return 0 < len(words) <= MOST_NAME_WORDS and "".join(words).isalnum() and name_key(reply.name) not in taken

    prompts = [
        NAME.format(parent=quoted(known.ontology[parent].name), cluster=_shown(cluster), types=_types(known))
        for cluster, parent in asked
    ]
    return [name_words(reply.name.lower()) if reply else None for reply in llm.ask("naming", prompts, Name, usable)]


def _types(known: Known) -> str:
    numbers = [number for number in np.argsort(-known.counts, kind="stable") if known.usable[number]]
    return quoted([known.ontology[known.types[number]].name for number in numbers[:SAMPLE_TYPES]])


def _shown(cluster: Batch) -> str:
    examples = ["{}[{}]{}".format(*mention.excerpt()) for mention in cluster.typical(3)]
    return f"Triggers, with counts: {quoted(dict(cluster.trigger_counts()[:8]))}\nExamples: {quoted(examples)}"
