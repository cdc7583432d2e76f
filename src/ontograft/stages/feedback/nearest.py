"""A mention follows the nearest group that a decision placed, if that is nearer than any group of its own type."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ontograft.arrays import Floats, Ints, unit
from ontograft.model.groups import LABELLED, PILE
from ontograft.stages.data import NO_GUIDE, Answers, Batch
from ontograft.stages.services import Services
from ontograft.stages.typed_groups import TypedGroups

ROWS_A_BLOCK = 2000
Amount = Annotated[float, Meta(ge=0)]


class Method(Struct, frozen=True):
    """A group with the mention's key counts as nearer by `key_bonus`.

    A few mentions that were taken from the many of their key are an exception. They count as further off by
    `exception_penalty` times the log of the ratio, up to a ratio of `most_outnumbered`.
    """

    key_bonus: Amount = 0.15
    exception_penalty: Amount = 0.045
    most_outnumbered: Annotated[float, Meta(ge=1)] = 10.0

    def apply(self, groups: TypedGroups, batch: Batch, answers: Answers, services: Services) -> Answers:
        numbers = {key: number for number, key in enumerate(dict.fromkeys(groups.keys))}
        group_keys = np.array([numbers[key] for key in groups.keys])
        mention_keys = np.array([numbers.get(key, -1) for key in batch.keys])
        vectors, similarities = unit(batch.vectors), services.similarities

        usable, taught = groups.means.any(axis=1) & ~groups.by_rule, groups.decided | groups.held
        # A use is a key in the type that the fitted stages gave it.
        uses = np.unique(groups.origins * len(numbers) + group_keys, return_inverse=True)[1]
        moved, stayed = (np.bincount(uses, groups.sizes * side)[uses] for side in (taught, ~taught))
        outnumbered = (stayed / moved.clip(1)).clip(1, self.most_outnumbered)
        penalties = taught * (self.exception_penalty * np.log(outnumbered)).astype(np.float32)

        def nearest(rows: Ints, among: Ints) -> tuple[Ints, Floats]:
            best, scores = np.full(len(rows), NO_GUIDE), np.full(len(rows), -np.inf)
            for first in range(0, len(rows) if len(among) else 0, ROWS_A_BLOCK):
                block = slice(first, first + ROWS_A_BLOCK)
                near = vectors[rows[block]] @ groups.directions[among].T
                near -= penalties[among] * (near < similarities.duplicate)
                near += np.float32(self.key_bonus) * (mention_keys[rows[block], None] == group_keys[among])
                best[block], scores[block] = among[near.argmax(axis=1)], near.max(axis=1)
            return best, scores

        # Where all of a key was taken from a type, the labelled mentions with that key no longer speak for the type.
        in_pile = np.bincount(uses, groups.sizes * (groups.kinds == PILE))[uses].clip(2)
        emptied = groups.decided & (groups.kinds == PILE) & (moved >= in_pile) & usable
        rivals = usable & ~taught & ~((groups.kinds == LABELLED) & np.isin(uses, uses[emptied]))

        best, scores = nearest(np.arange(len(batch)), np.flatnonzero(usable & taught))
        guides, related = np.full(len(batch), NO_GUIDE), scores >= similarities.related
        for code in np.unique(answers.types[related]):
            rows = np.flatnonzero((answers.types == code) & related)
            following = rows[scores[rows] >= nearest(rows, np.flatnonzero(rivals & (groups.origins == code)))[1]]
            guides[following] = best[following]
        return replace(answers, guides=guides)
