"""One sentence from the type's parent and the phrases that mark its records out."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from msgspec import Struct

from ontograft.model.recipe import Unit
from ontograft.stages._phrases import Phrase, distinctive
from ontograft.stages._terms import stem
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.define.gloss import listed
from ontograft.stages.services import Services

MOST_HAPPENINGS, MOST_THINGS = 3, 2
# A phrase is listed if it has this share of the best one's weight. A longer one replaces its part from this share.
LEAST_SHARE, SHARE_OF_LONGER = 0.2, 0.5


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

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
            phrases = _distinct(distinctive(cluster, known, clusters, services.language))
            happenings = _quoted([phrase for phrase in phrases if phrase.kind != "thing"][:MOST_HAPPENINGS])
            things = _quoted([phrase for phrase in phrases if phrase.kind == "thing"][:MOST_THINGS])
            parent = known.ontology[placement.parent]
            sentence = f"An event under {parent.name}" if parent.parent else "An event"
            if happenings or things:
                sentence += f" whose record tells of {happenings or things}"
                sentence += f", often with {things}" if happenings and things else ""
            # Ontology checkers refuse two types with one definition.
            definitions.append(f"{sentence} ({name})." if f"{sentence}." in definitions else f"{sentence}.")
        return definitions


def _distinct(phrases: Sequence[Phrase]) -> list[Phrase]:
    """The weighty phrases, no two of which share a word."""
    weighty = [phrase for phrase in phrases if phrase.weight >= LEAST_SHARE * phrases[0].weight]
    chosen: list[Phrase] = []
    for phrase in weighty:
        rivals = (
            p for p in weighty if set(phrase.words) <= set(p.words) and p.weight >= SHARE_OF_LONGER * phrase.weight
        )
        longest = max(rivals, key=lambda rival: len(rival.words))
        if _stems(chosen).isdisjoint(_stems([longest])):
            chosen.append(longest)
    return chosen


def _stems(phrases: Iterable[Phrase]) -> set[str]:
    return {stem(word) for phrase in phrases for word in phrase.words}


def _quoted(phrases: Sequence[Phrase]) -> str:
    return listed([f"“{phrase.text}”" for phrase in phrases]) if phrases else ""
