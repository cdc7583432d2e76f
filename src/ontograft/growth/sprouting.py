"""Finds types that are too small, or too recent, for the clusterer: among the cells that fit nowhere well."""

from collections import Counter

import numpy as np
from msgspec.structs import replace

from ontograft.arrays import Ints, unit
from ontograft.cells import LABELLED, PILE
from ontograft.curation.snapshot import Snapshot
from ontograft.growth.proposing import propose, rejected_twin
from ontograft.pipeline import Pipeline
from ontograft.stages.usages import fewest_mentions

# A cell fits its type loosely below this similarity to the rest of it, if it is no more than this share of it.
LOOSELY, MINOR_SHARE = 0.62, 0.1
# A group is the cells at least this similar to its middle. It must be less similar than APART to any type.
TOGETHER, APART = 0.65, 0.62
# Some of a rare type's mentions use words that are far from the rest, so its core needs fewer than a cluster does.
ENOUGH = 24
# In a later batch, a group that was large enough before must have grown by this factor.
GROWN = 1.5
MOST_CELLS = 6000
SPROUTS_PER_ROOT_OF_PILE = 0.1


def sprout(snapshot: Snapshot, pipeline: Pipeline, earlier_sizes: Ints | None = None) -> Snapshot:
    """Propose the most distinct groups. The stages know nothing of them, so their cells are held."""
    groups = _groups(snapshot, earlier_sizes)
    twins = [rejected_twin(snapshot, cells) for cells in groups]
    drafts, ids = propose(snapshot, pipeline, [own for own, twin in zip(groups, twins, strict=True) if twin is None])
    fresh = iter(ids)
    for cells, twin in zip(groups, twins, strict=True):
        id = twin or next(fresh)
        for cell in cells.tolist():
            snapshot.cells.put(cell, replace(snapshot.cells[cell], origin=id, held=True))
    return snapshot.but(drafts=[*snapshot.drafts, *drafts]) if groups else snapshot


def _groups(snapshot: Snapshot, earlier_sizes: Ints | None = None) -> list[Ints]:
    size, cells = int(snapshot.tally(PILE).sum()), _loose(snapshot)
    fewest = min(ENOUGH, fewest_mentions(size))
    points, sizes = snapshot.directions[cells], snapshot.sizes[cells]
    before = np.zeros(len(snapshot.cells), np.int64)
    if earlier_sizes is not None:
        before[: len(earlier_sizes)] = earlier_sizes
    before = before[cells]
    ranked: list[tuple[float, Ints]] = []
    open_ = np.ones(len(cells), bool)
    for leader in np.flatnonzero(sizes > before).tolist():
        if not open_[leader]:
            continue
        gist = points[leader]
        for _ in range(2):
            members = np.flatnonzero(open_ & (points @ gist >= TOGETHER))
            gist = unit(np.sqrt(sizes[members], dtype=np.float32) @ points[members])
        now, then = sizes[members].sum(), before[members].sum()
        if now >= fewest and (then < fewest or now >= GROWN * then) and (merit := _merit(snapshot, cells[members])):
            open_[members] = False
            ranked.append((merit, cells[members]))
    ranked.sort(key=lambda pair: -pair[0])
    return [members for _, members in ranked[: max(5, round(SPROUTS_PER_ROOT_OF_PILE * size**0.5))]]


def _loose(snapshot: Snapshot) -> Ints:
    """The undecided cells that have no type or fit theirs loosely, the largest first. A label binds its word."""
    owners, records = snapshot.curation.owners, snapshot.cells.records
    labelled = {(owners[cell], records[cell].family) for cell in np.flatnonzero(snapshot.kinds == LABELLED).tolist()}
    cells = np.flatnonzero(snapshot.curation.free)
    minor = snapshot.sizes[cells] <= MINOR_SHARE * np.bincount(owners, snapshot.sizes)[owners[cells]]
    unbound = np.array([(owners[cell], records[cell].family) not in labelled for cell in cells.tolist()], bool)
    loose = (snapshot.fits(cells) < LOOSELY) & minor & unbound & ~snapshot.cells.held()[cells]
    cells = cells[(owners[cells] == 0) | loose]
    largest: Ints = cells[np.argsort(-snapshot.sizes[cells], kind="stable")[:MOST_CELLS]]
    return largest


def _merit(snapshot: Snapshot, cells: Ints) -> float:
    """Higher for a group that is far from every type, and that is told in several words. 0 if it is too near one."""
    sizes = snapshot.sizes[cells]
    likeness = float((snapshot.centres[1:] @ unit(sizes.astype(np.float32) @ snapshot.cells.means[cells])).max())
    words: Counter[str] = Counter()
    for cell, size in zip(cells.tolist(), sizes.tolist(), strict=True):
        words[snapshot.cells[cell].family.partition(" ")[0]] += size
    shares = np.array(list(words.values())) / sizes.sum()
    return (1 - likeness) * (1 - float(shares @ np.log(shares))) if likeness < APART else 0.0
