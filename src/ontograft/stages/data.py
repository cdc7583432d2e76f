"""What the stages hand to each other."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from ontograft.arrays import Bools, Floats, Ints, State, group_sums, unit
from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology, name_words

NO_GUIDE = -1


@dataclass(frozen=True)
class Batch:
    """Mentions, with a row of `vectors` for each. `taken_from` is the size of the batch that they are a part of.

    In a sample of a large pile, `weights` says how many mentions each one stands for. Only mentions with the
    same one of `keys`, such as the family of their trigger, are grouped.
    """

    mentions: Sequence[Mention]
    vectors: Floats
    taken_from: int | None = None
    weights: Floats | None = None
    keys: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.mentions)

    @property
    def counts(self) -> Floats:
        return np.ones(len(self), np.float32) if self.weights is None else self.weights

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What one stage has worked out about these mentions, for a later one."""
        return {}

    @property
    def size(self) -> int:
        """How many mentions the batch stands for."""
        return round(float(self.counts.sum(dtype=np.float64)))

    def take(self, rows: Ints) -> "Batch":
        weights = None if self.weights is None else self.weights[rows]
        keys = [self.keys[row] for row in rows] if self.keys else ()
        return Batch([self.mentions[row] for row in rows], self.vectors[rows], self.size, weights, keys)

    @staticmethod
    def join(batches: Sequence["Batch"]) -> "Batch":
        batches = [batch for batch in batches if len(batch)] or batches[-1:]
        mentions = [mention for batch in batches for mention in batch.mentions]
        weights = np.concatenate([batch.counts for batch in batches])
        keys = [key for batch in batches for key in batch.keys]
        return Batch(mentions, np.concatenate([batch.vectors for batch in batches]), None, weights, keys)

    def central_rows(self) -> Ints:
        """Row numbers, from the most typical mention to the least."""
        return np.argsort(-(unit(self.vectors) @ self.vectors.mean(axis=0)), kind="stable")

    def typical(self, count: int) -> tuple[Mention, ...]:
        """Central mentions in distinct texts, first one for each of the commonest triggers.

        Events that are negated or only possible are shown only if there are no others.
        """
        ranked = [self.mentions[row] for row in self.central_rows()]
        ranked = [mention for mention in ranked if mention.modality is None] or ranked
        most_central = {mention.plain_trigger: mention for mention in reversed(ranked)}
        by_text: dict[str, Mention] = {}
        for mention in [
            *filter(None, (most_central.get(words) for words, _ in self.trigger_counts()[:count])),
            *ranked,
        ]:
            by_text.setdefault(mention.text, mention)
        return tuple(by_text.values())[:count]

    def documents(self) -> int:
        """How many documents the mentions come from. One that names none counts as a document."""
        return len({mention.document or (mention.id,) for mention in self.mentions})

    def trigger_counts(self) -> list[tuple[str, int]]:
        """The triggers in lower case, the commonest first."""
        counts: Counter[str] = Counter()
        for mention, count in zip(self.mentions, self.counts.round().astype(int).tolist(), strict=True):
            counts[mention.plain_trigger] += count
        return counts.most_common()


@dataclass(frozen=True)
class Known:
    """The given tree and its labelled mentions. `embed` puts any mention into the space of their vectors.

    `states` has what the earlier stages have learnt. `embed_glosses` puts definitions into that space, where the
    representer can.
    """

    ontology: Ontology
    examples: Batch
    embed: Callable[[Sequence[Mention]], Floats]
    states: Mapping[str, State] = field(default_factory=dict)
    embed_glosses: Callable[[Sequence[str]], Floats] | None = None

    @cached_property
    def types(self) -> list[str]:
        """The ids that type numbers refer to."""
        return list(self.ontology)

    @cached_property
    def labels(self) -> Ints:
        """Each example's type number."""
        numbers = {id: number for number, id in enumerate(self.types)}
        return np.array([numbers[mention.type or ""] for mention in self.examples.mentions], np.int64)

    @cached_property
    def counts(self) -> Ints:
        """How many examples each type has."""
        return np.bincount(self.labels, minlength=len(self.types))

    @cached_property
    def usable(self) -> Bools:
        """Which types can be a mention's type or a sibling: all but the root and the deprecated."""
        return np.array([type_.parent is not None and not type_.deprecated for type_ in self.ontology.values()])

    @cached_property
    def described(self) -> Floats:
        """For each type, the vector of its name and definition."""
        return self.embed([as_mention(type_) for type_ in self.ontology.values()])

    @cached_property
    def centres(self) -> Floats:
        """A unit vector for each type, in which its name and definition count as one more example."""
        return unit(group_sums(unit(self.examples.vectors), self.labels, len(self.types)) + unit(self.described))


def as_mention(type_: EventType) -> Mention:
    """A type's name as a trigger, with its definition as the context."""
    words = " ".join(name_words(type_.name)).lower() or type_.id
    return Mention(f"type:{type_.id}", f"{words}: {type_.definition}" if type_.definition else words, 0, len(words))


@dataclass(frozen=True)
class Sorting:
    """For each mention: its likeliest known type's number, a score from 0 to 1, and whether it is of that type."""

    types: Ints
    scores: Floats
    is_known: Bools


@dataclass(frozen=True)
class Membership:
    """For each mention: a score from 0 to 1 for every cluster, and whether it fits the best one.

    `fits` is None where every mention does. A method that trains may hand on better `vectors`.
    """

    scores: Floats
    fits: Bools | None = None
    vectors: Floats | None = None


@dataclass(frozen=True)
class Answers:
    """For each mention: the code of its type, a score, and the group whose type it takes instead, or `NO_GUIDE`.

    A recipe with a classifier also has `probabilities`, with a column for each code.
    """

    types: Ints
    scores: Floats
    guides: Ints
    probabilities: Floats | None = None


class Placement(Struct, frozen=True):
    """A cluster's parent in the given tree, with a confidence from 0 to 1 and other likely parents.

    Clusters with the same `branch` number get one new parent, under the commonest of their parents, unless its name is
    weak. The later stages get that new parent as one more cluster, whose `children` are the positions of its parts.
    """

    parent: str
    confidence: float
    alternatives: tuple[tuple[str, float], ...] = ()
    branch: int | None = None
    children: tuple[int, ...] = ()


@dataclass(frozen=True)
class Naming:
    """`weak` marks a name that says little, such as one made from triggers like "is" and "it"."""

    name: str
    weak: bool = False
