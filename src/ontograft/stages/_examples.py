"""What the papers' prompts show an LLM of a cluster and of the given tree."""

from itertools import zip_longest

import numpy as np

from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.stages.data import Batch, Known

# A longer list of types would overflow the context of a local server.
LISTED_TYPES = 100


def central(cluster: Batch) -> Mention:
    """The mention with the largest inner product with the mean."""
    return cluster.mentions[int((cluster.vectors @ cluster.vectors.mean(axis=0)).argmax())]


def solved(known: Known, count: int) -> list[tuple[Mention, str]]:
    """The central mentions of some large known types, each with its type. Their parents differ where they can."""
    by_parent: dict[str | None, list[int]] = {}
    for number in np.argsort(-known.counts, kind="stable").tolist():
        if known.counts[number] and known.usable[number]:
            by_parent.setdefault(known.ontology[known.types[number]].parent, []).append(number)
    numbers = [number for turn in zip_longest(*by_parent.values()) for number in turn if number is not None][:count]
    return [(central(known.examples.take(np.flatnonzero(known.labels == n))), known.types[n]) for n in numbers]


def joined_path(ontology: Ontology, parent: str | None) -> str:
    """The names from below the root down to `parent`, joined by colons. The root's is its own name."""
    return ":".join(ontology.path_names(parent or ontology.root))


def listed_types(known: Known, cluster: Batch) -> list[str]:
    """The root and the types in use, or in a large tree those nearest to the cluster."""
    numbers = np.flatnonzero(known.usable)
    if len(numbers) > LISTED_TYPES:
        nearness = known.centres[numbers] @ cluster.vectors.mean(axis=0)
        numbers = np.sort(numbers[np.argsort(-nearness, kind="stable")[:LISTED_TYPES]])
    return [known.ontology.root, *(known.types[number] for number in numbers)]
