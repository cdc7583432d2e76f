"""Finds types that are too small, or too recent, for the clusterer: among the groups that fit nowhere well."""

from collections import Counter

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Ints, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import LABELLED, PILE
from ontograft.stages.grouping import fewest_mentions
from ontograft.stages.pipeline import Pipeline
from ontograft.update.propose import propose, rejected_twin

# A group fits its type loosely below this similarity to the rest of it, if it is no more than this share of it.
LOOSELY, MINOR_SHARE = 0.62, 0.1
# A cluster is the groups at least this similar to its middle. It must be less similar than APART to any type.
TOGETHER, APART = 0.65, 0.62
# Some of a rare type's mentions use words that are far from the rest, so its core needs fewer than a cluster does.
ENOUGH = 24
# In a later batch, a cluster that was large enough before must have grown by this factor.
GROWN = 1.5
MOST_GROUPS = 6000
SPROUTS_PER_ROOT_OF_PILE = 0.1


def sprout(snapshot: Snapshot, pipeline: Pipeline, earlier_sizes: Ints | None = None) -> Snapshot:
    """Propose the most distinct clusters. The stages know nothing of them, so their groups are held."""
    clusters = _groups(snapshot, earlier_sizes)
    twins = [rejected_twin(snapshot, groups) for groups in clusters]
    drafts, ids = propose(snapshot, pipeline, [own for own, twin in zip(clusters, twins, strict=True) if twin is None])
    fresh = iter(ids)
    for groups, twin in zip(clusters, twins, strict=True):
        id = twin or next(fresh)
        for group in groups.tolist():
            snapshot.groups.put(group, replace(snapshot.groups[group], origin=id, held=True))
    return snapshot.but(drafts=[*snapshot.drafts, *drafts]) if clusters else snapshot


def _groups(snapshot: Snapshot, earlier_sizes: Ints | None = None) -> list[Ints]:
    size, groups = int(snapshot.tally(PILE).sum()), _loose(snapshot)
    fewest = min(ENOUGH, fewest_mentions(size))
    points, sizes = snapshot.directions[groups], snapshot.sizes[groups]
    before = np.zeros(len(snapshot.groups), np.int64)
    if earlier_sizes is not None:
        before[: len(earlier_sizes)] = earlier_sizes
    before = before[groups]
    ranked: list[tuple[float, Ints]] = []
    open_ = np.ones(len(groups), bool)
    for leader in np.flatnonzero(sizes > before).tolist():
        if not open_[leader]:
            continue
        centroid = points[leader]
        for _ in range(2):
            members = np.flatnonzero(open_ & (points @ centroid >= TOGETHER))
            centroid = unit(np.sqrt(sizes[members], dtype=np.float32) @ points[members])
        now, then = sizes[members].sum(), before[members].sum()
        if now >= fewest and (then < fewest or now >= GROWN * then) and (merit := _merit(snapshot, groups[members])):
            open_[members] = False
            ranked.append((merit, groups[members]))
    ranked.sort(key=lambda pair: -pair[0])
    return [members for _, members in ranked[: max(5, round(SPROUTS_PER_ROOT_OF_PILE * size**0.5))]]


def _loose(snapshot: Snapshot) -> Ints:
    """The undecided groups that have no type or fit theirs loosely, the largest first. A label binds its word."""
    owners, records = snapshot.curation.owners, snapshot.groups.records
    labelled = {(owners[group], records[group].family) for group in np.flatnonzero(snapshot.kinds == LABELLED).tolist()}
    groups = np.flatnonzero(snapshot.curation.free)
    minor = snapshot.sizes[groups] <= MINOR_SHARE * np.bincount(owners, snapshot.sizes)[owners[groups]]
    unbound = np.array([(owners[group], records[group].family) not in labelled for group in groups.tolist()], bool)
    loose = (snapshot.fits(groups) < LOOSELY) & minor & unbound & ~snapshot.groups.held()[groups]
    groups = groups[(owners[groups] == 0) | loose]
    largest: Ints = groups[np.argsort(-snapshot.sizes[groups], kind="stable")[:MOST_GROUPS]]
    return largest


def _merit(snapshot: Snapshot, groups: Ints) -> float:
    """Higher for a cluster that is far from every type, and that is told in several words. 0 if it is too near one."""
    sizes = snapshot.sizes[groups]
    likeness = float((snapshot.centres[1:] @ unit(sizes.astype(np.float32) @ snapshot.groups.means[groups])).max())
    words: Counter[str] = Counter()
    for group, size in zip(groups.tolist(), sizes.tolist(), strict=True):
        words[snapshot.groups[group].family.partition(" ")[0]] += size
    shares = np.array(list(words.values())) / sizes.sum()
    return (1 - likeness) * (1 - float(shares @ np.log(shares))) if likeness < APART else 0.0
