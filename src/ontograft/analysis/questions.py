"""What the questions of the queue and of the audit share."""

import numpy as np

from ontograft import actions
from ontograft.arrays import Bools, Floats, Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import PILE
from ontograft.views import Answer, Question

# A word is asked about from so many mentions, and a question once it may put so many right.
FEWEST_MENTIONS, LEAST_STAKE = 3, 2.0


def keep(key: str, label: str = "Leave it as it is") -> Answer:
    return Answer(label, actions.Keep(key))


def by_stake(question: Question) -> float:
    return -question.stake


def mention_ids(snapshot: Snapshot, group: int, most: int) -> tuple[str, ...]:
    positions = np.flatnonzero(snapshot.index.group == group)
    return tuple(snapshot.mention_ids(snapshot.stored(positions[:: 1 + (len(positions) - 1) // most])))


def given_types(snapshot: Snapshot) -> list[str]:
    """Those in use, without the root."""
    return [id for id, type_ in snapshot.ontology.items() if type_.parent and not type_.new and not type_.deprecated]


def open_groups(snapshot: Snapshot) -> Bools:
    """The pile's undecided groups. Those of a proposal wait for the decision on the proposal."""
    curation = snapshot.curation
    reviewed = np.array([id is None or curation.standing(id) in ("given", "accepted") for id in curation.ids])
    is_open: Bools = (snapshot.kinds == PILE) & ~curation.decided & reviewed[curation.group_codes]
    return is_open


def mean_scores(snapshot: Snapshot, groups: Ints) -> Floats:
    totals = np.bincount(snapshot.index.group, snapshot.index.score, len(snapshot.groups))
    return totals[groups] / snapshot.sizes[groups]
