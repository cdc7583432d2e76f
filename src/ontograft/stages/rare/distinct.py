"""Tight clusters of the groups that fit no type well, ranked by their distance from every type."""

from collections import Counter
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ontograft.arrays import Ints, unit
from ontograft.model.groups import LABELLED, PILE
from ontograft.stages.grouping import fewest_mentions
from ontograft.stages.services import Services
from ontograft.stages.typed_groups import TypedGroups

MOST_GROUPS = 6000
ALWAYS_ALLOWED = 5


class Method(Struct, frozen=True):
    """`enough` mentions make a type in any pile. An earlier cluster of that size must have grown by `growth`.

    Only a group that is at most `minor_share` of its type can leave it. At most `per_root` times the root of the
    pile's size are proposed.
    """

    enough: Annotated[int, Meta(ge=1)] = 24
    growth: Annotated[float, Meta(ge=1)] = 1.5
    minor_share: Annotated[float, Meta(ge=0, le=1)] = 0.1
    per_root: Annotated[float, Meta(ge=0)] = 0.1

    def apply(self, groups: TypedGroups, earlier_sizes: Ints, services: Services) -> list[Ints]:
        pile_size, similarities = int(groups.sizes[groups.kinds == PILE].sum()), services.similarities
        fewest, loose = min(self.enough, fewest_mentions(pile_size)), self._loose(groups, similarities.fits)
        points, sizes, before = groups.directions[loose], groups.sizes[loose], earlier_sizes[loose]

        ranked: list[tuple[float, Ints]] = []
        available = np.ones(len(loose), bool)
        for seed in np.flatnonzero(sizes > before).tolist():
            if not available[seed]:
                continue
            centroid = points[seed]
            for _ in range(2):
                members = np.flatnonzero(available & (points @ centroid >= similarities.same_cluster))
                centroid = unit(np.sqrt(sizes[members], dtype=np.float32) @ points[members])
            size, earlier = sizes[members].sum(), before[members].sum()
            is_news = size >= fewest and (earlier < fewest or size >= self.growth * earlier)
            if is_news and (score := _distinctness(groups, loose[members], similarities.fits)):
                available[members] = False
                ranked.append((score, loose[members]))
        ranked.sort(key=lambda pair: -pair[0])
        return [members for _, members in ranked[: max(ALWAYS_ALLOWED, round(self.per_root * pile_size**0.5))]]

    def _loose(self, groups: TypedGroups, fits: float) -> Ints:
        """The free groups that have no type, or fit theirs badly and share no key with its labels. Largest first."""
        types, keys = groups.types, groups.keys
        labelled = {(types[group], keys[group]) for group in np.flatnonzero(groups.kinds == LABELLED).tolist()}
        free = np.flatnonzero(groups.free)
        minor = groups.sizes[free] <= self.minor_share * np.bincount(types, groups.sizes)[types[free]]
        unlabelled = np.array([(types[group], keys[group]) not in labelled for group in free.tolist()], bool)
        misfit = (groups.fits(free) < fits) & minor & unlabelled & ~groups.held[free]
        loose = free[(types[free] == 0) | misfit]
        largest: Ints = loose[np.argsort(-groups.sizes[loose], kind="stable")[:MOST_GROUPS]]
        return largest


def _distinctness(groups: TypedGroups, members: Ints, too_near: float) -> float:
    """Higher for a cluster that is far from every type and has several keys. 0 if it is too near to a type."""
    sizes = groups.sizes[members]
    similarity = float((groups.centres[1:] @ unit(sizes.astype(np.float32) @ groups.means[members])).max())
    words: Counter[str] = Counter()
    for group, size in zip(members.tolist(), sizes.tolist(), strict=True):
        words[groups.keys[group].partition(" ")[0]] += size
    shares = np.array(list(words.values())) / sizes.sum()
    return (1 - similarity) * (1 - float(shares @ np.log(shares))) if similarity < too_near else 0.0
