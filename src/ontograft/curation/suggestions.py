"""Which undecided mentions would move after a reviewer's last decision, if the curator let them."""

from typing import NamedTuple

import numpy as np

from ontograft.arrays import Floats, Ints, unit
from ontograft.curation.excerpts import excerpts_at
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import label
from ontograft.model import log
from ontograft.model.groups import LABELLED, NAME, PILE
from ontograft.views import Suggestion

# A group is suggested if it is related to what was decided, and by this margin more so than to the rest of its type.
MARGIN = 0.05
# Mentions with the decided ones' key are judged singly. Their own group, which nobody confirmed, has this weight.
UNCONFIRMED_WEIGHT = 0.95
NEARLY_ALL = 0.75
EXAMPLES = 3


class SuggestedMove(NamedTuple):
    """Mentions that would go to a type, or to none."""

    positions: Ints
    target: str | None


def suggested_move(snapshot: Snapshot, who: str) -> SuggestedMove | None:
    curation = snapshot.curation
    entry = curation.stacks.last(who)
    match entry:
        case log.Merged():
            target: str | None = entry.successor
            decided = np.empty(0, np.intp)
        case log.Created() | log.Retyped() | log.Split(participants=()):
            target, decided = entry.type, np.array(entry.groups, np.intp)
        case _:
            return None
    if target is not None and not curation.tree.in_use(target):
        return None
    code = curation.codes[target]
    # Picked mentions say more than a name does.
    decided = decided[snapshot.kinds[decided] != NAME] if snapshot.sizes[decided].any() else decided
    weights = snapshot.sizes[decided].clip(1)
    centroid = unit(weights @ snapshot.groups.means[decided]) if len(decided) else snapshot.typed.centres[code]
    similar = snapshot.typed.directions @ centroid.astype(np.float32)
    movable = curation.free & (curation.types != code)
    families = {snapshot.groups[group].key for group in decided if not isinstance(entry, log.Split)}
    same_word = np.array([group.key in families for group in snapshot.groups.records]) & movable

    groups = np.flatnonzero(movable & ~same_word & (similar >= snapshot.similarities.related) & (target is not None))
    groups = groups[similar[groups] > _belonging(snapshot, groups) + MARGIN]
    singly = [_like_the_decided(snapshot, group, decided) for group in np.flatnonzero(same_word).tolist()]
    positions = np.concatenate([snapshot.positions(groups), *singly]) if len(groups) or singly else groups
    return SuggestedMove(np.sort(positions), target) if len(positions) else None


def listed(snapshot: Snapshot, who: str) -> tuple[Suggestion, ...]:
    """A line for each family of words and type that would lose mentions, the largest first."""
    if (move := suggested_move(snapshot, who)) is None:
        return ()
    moving_groups = snapshot.index.group[move.positions]
    by_word: dict[tuple[str, int], list[int]] = {}
    for group in np.unique(moving_groups).tolist():
        by_word.setdefault((snapshot.groups[group].key, snapshot.curation.types[group]), []).append(group)
    lines = []
    for (_, code), groups in by_word.items():
        positions = move.positions[np.isin(moving_groups, groups)]
        examples, source = excerpts_at(snapshot, positions[:EXAMPLES]), snapshot.curation.ids[code]
        lines.append(Suggestion(label(snapshot, positions), len(positions), source, move.target, examples))
    return tuple(sorted(lines, key=lambda suggestion: -suggestion.size))


def _belonging(snapshot: Snapshot, groups: Ints) -> Floats:
    """How well each group fits the rest of its type, or the type's nearest labels."""
    codes = snapshot.curation.group_codes[groups]
    labelled = np.flatnonzero(snapshot.kinds == LABELLED)
    near = snapshot.typed.directions[groups] @ snapshot.typed.directions[labelled].T
    support = (near * (codes[:, None] == snapshot.curation.group_codes[labelled])).max(axis=1, initial=0)
    belonging: Floats = np.where(codes > 0, np.maximum(snapshot.typed.fits(groups), support), 0)
    return belonging


def _like_the_decided(snapshot: Snapshot, group: int, decided: Ints) -> Ints:
    """The group's mentions that are more like a decided one than like the others of the group, or its type's labels."""
    positions = snapshot.positions([group])
    vectors = snapshot.vectors(positions)
    family, codes = snapshot.groups[group].key, snapshot.curation.group_codes
    others = np.flatnonzero((codes == codes[group]) & ((snapshot.kinds != PILE) | ~snapshot.curation.free))
    confirmed = [other for other in others if snapshot.groups[other].key == family]
    support = (vectors @ snapshot.typed.directions[confirmed].T).max(axis=1, initial=snapshot.similarities.same_type)
    if len(positions) > 1:
        to_the_rest = (vectors @ snapshot.groups.means[group] * len(positions) - 1) / (len(positions) - 1)
        support = np.maximum(support, UNCONFIRMED_WEIGHT * to_the_rest)
    nearer = (vectors @ snapshot.groups.means[decided].T).max(axis=1) > support
    return positions if nearer.mean() >= NEARLY_ALL else positions[nearer]
