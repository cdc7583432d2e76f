"""One sentence from the dictionary's senses of the cluster's main words, with the triggers that mark it out."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ontograft.stages._heads import Head, heads
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.services import Services

LONGEST_TRIGGER = 40
# The shares of a cluster that must have the defined words themselves, and those or words like them.
LEAST_SHARE_SAME, LEAST_SHARE_ALIKE = 0.35, 0.5


class Method(Struct, frozen=True):
    def apply(
        self,
        known: Known,
        clusters: Sequence[Batch],
        placements: Sequence[Placement],
        names: Sequence[str],
        services: Services,
    ) -> list[str]:
        definitions: list[str] = []
        for cluster, placement, name in zip(clusters, placements, names, strict=True):
            if placement.children:
                definitions.append(f"Any event of the kind {listed([names[n] for n in placement.children])}.")
                continue
            words = heads(cluster, services)
            main_words = words.ranked[: words.needed]
            glosses = dict.fromkeys(map(_gloss, main_words))
            # A sense that may be wrong, or that leaves out much of the cluster, is worse than none.
            is_defined = (
                all(glosses)
                and sum(head.lemmas.total() for head in main_words) >= LEAST_SHARE_SAME * len(cluster)
                and words.covered.size >= LEAST_SHARE_ALIKE * cluster.size
            )
            commonest = (words.covered if is_defined else cluster).trigger_counts()[:3]
            triggers = listed([f"“{trigger[:LONGEST_TRIGGER]}”" for trigger, _ in commonest])
            sentence = f"{', or '.join(glosses)}, as in {triggers}" if is_defined else f"an event told by {triggers}"
            sentence = sentence[0].upper() + sentence[1:]
            # Ontology checkers refuse two types with one definition.
            definitions.append(f"{sentence} ({name})." if f"{sentence}." in definitions else f"{sentence}.")
        return definitions


def _gloss(head: Head) -> str:
    """The first clause of the head's definition, without asides. A verb's reads as an infinitive."""
    if head.sense is None or not head.is_sure:
        return ""
    clause = " ".join(re.sub(r"\([^)]*\)", "", head.sense.definition).partition(";")[0].split()).strip(" ,.:")
    return f"to {clause.removeprefix('to ')}" if clause and head.sense.is_verb else clause


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} or {items[-1]}" if len(items) > 1 else items[0]
