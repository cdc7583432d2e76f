"""The parts into which a type's mentions in the pile can be divided."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft.actions import SplitBy
from ontograft.arrays import Bools, Floats, Ints, unit
from ontograft.curation import participants
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError, suggest
from ontograft.stages.grouping import two_means

MOST_PARTS = 30


@dataclass(frozen=True)
class Piece:
    """`names` are the other words by which a person may ask for it."""

    key: str
    label: str
    positions: Ints
    suggested: bool
    names: tuple[str, ...] = ()


def pieces(snapshot: Snapshot, id: str, by: SplitBy, asked: Sequence[str] = ()) -> list[Piece]:
    """The largest first. Participants that are `asked` for are looked for even if they would not be offered."""
    groups = snapshot.groups_of(id)
    positions = snapshot.positions(groups)
    if len(positions) < 2:
        raise InputError(f"{snapshot.name(id)} has too few mentions in the pile to split.", "Create a type instead.")
    if by == "participant":
        return _by_participant(snapshot, id, positions, asked)
    return _by_trigger(snapshot, id, groups, positions) if by == "trigger" else _by_sense(snapshot, groups, positions)


def chosen(snapshot: Snapshot, id: str, by: SplitBy, asked: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """The mentions that a split takes, and the keys of their parts."""
    asked = [" ".join(word.lower().split()) for word in asked]
    offered = pieces(snapshot, id, by, asked)
    taken = [piece for piece in offered if {piece.key, *piece.names} & set(asked)] if asked else []
    for word in set(asked) - {name for piece in taken for name in (piece.key, *piece.names)}:
        choices = suggest(word, (piece.key for piece in offered))
        raise InputError(f"{snapshot.name(id)} has no {by} {word!r}.", choices)
    taken = taken or [piece for piece in offered if piece.suggested]
    positions = np.unique(np.concatenate([piece.positions for piece in taken]))
    if len(positions) == snapshot.sizes[snapshot.groups_of(id)].sum():
        raise InputError(f"That would take all of {snapshot.name(id)}'s mentions.", "Choose fewer, or rename it.")
    return positions, tuple(piece.key for piece in taken)


def halves(means: Floats, sizes: Ints) -> tuple[Bools, float]:
    """The smaller of the two groups into which weighted points fall, and the similarity of the two."""
    weighted = means * sizes[:, None].astype(np.float32)
    offsets = (means - weighted.sum(axis=0) / sizes.sum()) * np.sqrt(sizes, dtype=np.float32)[:, None]
    axis = offsets[(offsets**2).sum(axis=1).argmax()]
    for _ in range(8):
        axis = unit(offsets @ axis @ offsets)
    side, likeness = two_means(weighted, offsets @ axis > 0, 5)
    return (side if 2 * sizes[side].sum() <= sizes.sum() else ~side), likeness


def trigger_counts(snapshot: Snapshot, positions: Ints) -> list[tuple[str, int]]:
    numbers, counts = np.unique(snapshot.index.trigger[positions], return_counts=True)
    found = zip((snapshot.index.triggers[number] for number in numbers), counts.tolist(), strict=True)
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))


def label(snapshot: Snapshot, positions: Ints) -> str:
    return ", ".join(trigger for trigger, _ in trigger_counts(snapshot, positions)[:3])


def _by_sense(snapshot: Snapshot, groups: Ints, positions: Ints) -> list[Piece]:
    side = np.zeros(len(positions), bool)
    if len(groups) > 1:
        side = np.isin(
            snapshot.index.group[positions], groups[halves(snapshot.groups.means[groups], snapshot.sizes[groups])[0]]
        )
    if not side.any():
        side = halves(snapshot.vectors(positions), np.ones(len(positions), int))[0]
    if not side.any():
        raise InputError("These mentions are all alike.", "Retype some of them instead.")
    parts = {"1": positions[~side], "2": positions[side]}
    return [Piece(key, label(snapshot, own), own, key == "2") for key, own in parts.items()]


def _by_trigger(snapshot: Snapshot, id: str, groups: Ints, positions: Ints) -> list[Piece]:
    families, of_group = np.unique(_joined([snapshot.groups[group].key for group in groups]), return_inverse=True)
    if len(families) < 2:
        raise InputError(f"{snapshot.name(id)} has one trigger word only.", "Split it by sense or by participant.")
    sizes = np.bincount(of_group, snapshot.sizes[groups]).astype(int)
    sums = np.zeros((len(families), snapshot.groups.means.shape[1]), np.float32)
    np.add.at(sums, of_group, snapshot.groups.means[groups] * snapshot.sizes[groups, None])
    side = halves(sums / sizes[:, None], sizes)[0]
    side[sizes.argmin()] |= not side.any()
    of_mention = of_group[np.searchsorted(groups, snapshot.index.group[positions])]
    grouped = np.split(positions[np.argsort(of_mention, kind="stable")], np.cumsum(sizes)[:-1])
    found = []
    for number in np.argsort(-sizes, kind="stable"):
        forms = tuple(trigger for trigger, _ in trigger_counts(snapshot, grouped[number]))
        found.append(Piece(str(families[number]), ", ".join(forms[:3]), grouped[number], bool(side[number]), forms))
    return found


def _joined(families: list[str]) -> list[str]:
    """The dictionary does not know every doubled consonant, so "scammed" may be a family beside "scam"."""
    present, shortened = set(families), (re.sub(r"(\w)\1(?:ed|ing)$", r"\1", family) for family in families)
    return [short if short in present else family for family, short in zip(families, shortened, strict=True)]


def _by_participant(snapshot: Snapshot, id: str, positions: Ints, asked: Sequence[str]) -> list[Piece]:
    language = snapshot.facts.run.language
    near = [participants.near_words(found.mention, language) for found in snapshot.stored(positions)]
    names = {word: participants.base_form(word, language) for word in asked}
    found: list[Piece] = []
    for word in dict.fromkeys(names.values() or participants.likeliest(near, MOST_PARTS)):
        if len(own := positions[[participants.takes_part(words, [word]) for words in near]]):
            found.append(Piece(word, word, own, not found, tuple(name for name in names if names[name] == word)))
    if not found and not asked:
        raise InputError(f"No word recurs beside some of {snapshot.name(id)}'s triggers.", "Name the participant.")
    return found
