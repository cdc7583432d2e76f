"""How decisions reach further mentions: the light model that lies over the fitted stages.

It is a nearest-neighbour rule over groups. So a decision refits it at once, by moving a group.
"""

from collections.abc import Sequence

import numpy as np

from ontograft.arrays import Floats, Ints, unit
from ontograft.curation import participants
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import LABELLED, PILE
from ontograft.stages.data import Batch

# A taught group leads mentions that are at least this similar. Its own family of words counts as so much nearer.
REACH, SAME_FAMILY = 0.55, 0.15
# A few mentions that were taken from the many of their word are an exception, and count as further off.
EXCEPTION, MOST_OUTVOTED, SAME_SENTENCE = 0.045, 10, 0.995
NO_GUIDE = -1
_BLOCK = 2000


def has_feedback(snapshot: Snapshot) -> bool:
    return bool(snapshot.curation.decided.any() or snapshot.groups.held().any())


def guides(snapshot: Snapshot, batch: Batch, families: Sequence[str], predicted: Sequence[str | None]) -> Ints:
    """For each mention the group whose type it takes in place of the stages' verdict, if any.

    That is a group which a decision placed, or which is held, if it is nearer than any that the verdict stands on.
    """
    found = np.full(len(batch), NO_GUIDE)
    if not has_feedback(snapshot):
        return found
    curation, groups = snapshot.curation, snapshot.groups
    alive = snapshot.groups.means.any(axis=1) & ~curation.by_rule
    is_taught = curation.decided | groups.held()
    numbers = {family: number for number, family in enumerate(dict.fromkeys(group.family for group in groups.records))}
    group_families = np.array([numbers[group.family] for group in groups.records])
    own_families = np.array([numbers.get(family, -1) for family in families])
    vectors = unit(batch.vectors)

    origins = np.array([curation.codes.get(group.origin, 0) for group in groups.records])
    uses = np.unique(origins * len(numbers) + group_families, return_inverse=True)[1]
    taught, against = (np.bincount(uses, snapshot.sizes * own)[uses] for own in (is_taught, ~is_taught))
    handicaps = is_taught * (EXCEPTION * np.log((against / taught.clip(1)).clip(1, MOST_OUTVOTED))).astype(np.float32)

    def nearest(rows: Ints, among: Ints) -> tuple[Ints, Floats]:
        best, scores = np.full(len(rows), NO_GUIDE), np.full(len(rows), -np.inf)
        for first in range(0, len(rows) if len(among) else 0, _BLOCK):
            block = rows[first : first + _BLOCK]
            near = vectors[block] @ snapshot.directions[among].T
            near -= handicaps[among] * (near < SAME_SENTENCE)
            near += np.float32(SAME_FAMILY) * (own_families[block, None] == group_families[among])
            best[first : first + _BLOCK], scores[first : first + _BLOCK] = among[near.argmax(axis=1)], near.max(axis=1)
        return best, scores

    best, scores = nearest(np.arange(len(batch)), np.flatnonzero(alive & is_taught))
    # Where all of a word was taken from a type, the word's labelled mentions no longer speak for that type.
    in_pile = np.bincount(uses, snapshot.sizes * (snapshot.kinds == PILE))[uses].clip(2)
    moved = curation.decided & (snapshot.kinds == PILE) & (taught >= in_pile) & alive
    standing = alive & ~is_taught & ~((snapshot.kinds == LABELLED) & np.isin(uses, uses[moved]))
    codes = np.array([curation.codes.get(prediction, 0) for prediction in predicted])
    for code in np.unique(codes[scores >= REACH]):
        rows = np.flatnonzero((codes == code) & (scores >= REACH))
        led = rows[scores[rows] >= nearest(rows, np.flatnonzero(standing & (origins == code)))[1]]
        found[led] = best[led]

    language = snapshot.facts.run.models.get("language", "en")
    for source, words, group in curation.rules:
        for row in np.flatnonzero(types_of(snapshot, found, predicted) == curation.codes[curation.tree.heir(source)]):
            if participants.takes_part(participants.near_words(batch.mentions[int(row)], language), words):
                found[row] = group
    return found


def types_of(snapshot: Snapshot, guides: Ints, predicted: Sequence[str | None]) -> Ints:
    """Each mention's code, as users see it."""
    curation = snapshot.curation
    heirs = {prediction: curation.codes[curation.tree.heir(prediction)] for prediction in set(predicted)}
    codes = np.array([heirs[prediction] for prediction in predicted], np.intp)
    led = guides != NO_GUIDE
    codes[led] = curation.types[guides[led]]
    return codes
