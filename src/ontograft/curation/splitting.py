"""The parts into which a type's mentions in the pile can be divided."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontograft.actions import SplitBy
from ontograft.arrays import Bools, Floats, Ints, thinned, unit
from ontograft.curation import participants
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError, suggest
from ontograft.stages.grouping import two_means

MOST_WORDS = 30
BY_WORD = ("participant", "word")
# The words that are offered for a split are chosen on so many mentions.
WORD_SAMPLE = 1000


@dataclass(frozen=True)
class Piece:
    """`names` are the other words by which a person may ask for it."""

    key: str
    label: str
    positions: Ints
    suggested: bool
    names: tuple[str, ...] = ()


def splittable_groups(snapshot: Snapshot, id: str) -> Ints:
    """A labelled mention stays where it is. Coded records are the analyst's own rows, and are divided too."""
    return snapshot.groups_of(id, labelled=snapshot.of_records)


def pieces(snapshot: Snapshot, id: str, by: SplitBy, asked: Sequence[str] = ()) -> list[Piece]:
    """The largest first. Words that are `asked` for are looked for even if they would not be offered."""
    groups = splittable_groups(snapshot, id)
    positions = snapshot.positions(groups)
    if len(positions) < 2:
        raise InputError(f"{snapshot.name(id)} has too few {snapshot.noun}s to split.", "Create a type instead.")
    if by in BY_WORD:
        return _by_word(snapshot, id, positions, asked)
    if by == "trigger" and snapshot.of_records:
        raise InputError("Records have no triggers.", "Split by sense or by word.")
    return _by_trigger(snapshot, id, groups, positions) if by == "trigger" else _by_sense(snapshot, id, positions)


def chosen(snapshot: Snapshot, id: str, by: SplitBy, asked: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """The mentions that a split takes, and the keys of their parts. A part's key names that part alone."""
    asked = [" ".join(word.lower().split()) for word in asked]
    offered = pieces(snapshot, id, by, asked)
    keys = {piece.key for piece in offered}
    other_names = set(asked) - keys
    for word in other_names.difference(*(piece.names for piece in offered)):
        raise InputError(f"{snapshot.name(id)} has no {by} {word!r}.", suggest(word, sorted(keys)))
    taken = [piece for piece in offered if piece.key in asked or other_names.intersection(piece.names)]
    taken = taken or [piece for piece in offered if piece.suggested]
    positions = np.unique(np.concatenate([piece.positions for piece in taken]))
    if len(positions) == snapshot.sizes[snapshot.groups_of(id, labelled=True)].sum():
        cause = f"That would take all of {snapshot.name(id)}'s {snapshot.noun}s."
        raise InputError(cause, "Choose fewer, or rename it.")
    return positions, tuple(piece.key for piece in taken)


def senses(snapshot: Snapshot, id: str) -> tuple[Ints, Bools, float]:
    """A type's groups, labelled ones too, which of them form its smaller sense, and how alike the two senses are."""
    groups = snapshot.groups_of(id, labelled=True)
    if len(groups) < 2:
        return groups, np.zeros(len(groups), bool), 1.0
    return groups, *halves(snapshot.groups.means[groups], snapshot.sizes[groups])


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
    pairs = zip((snapshot.index.triggers[number] for number in numbers), counts.tolist(), strict=True)
    return sorted((pair for pair in pairs if pair[0]), key=lambda pair: (-pair[1], pair[0]))


def label(snapshot: Snapshot, positions: Ints) -> str:
    return ", ".join(trigger for trigger, _ in trigger_counts(snapshot, positions)[:3])


def _by_sense(snapshot: Snapshot, id: str, positions: Ints) -> list[Piece]:
    groups, smaller, _ = senses(snapshot, id)
    side = np.isin(snapshot.index.group[positions], groups[smaller])
    if not side.any():
        side = halves(snapshot.vectors(positions), np.ones(len(positions), int))[0]
    if not side.any():
        raise InputError(f"These {snapshot.noun}s are all alike.", "Retype some of them instead.")
    parts = {"1": positions[~side], "2": positions[side]}
    return [Piece(key, label(snapshot, part), part, key == "2") for key, part in parts.items() if len(part)]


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
    parts = []
    for number in np.argsort(-sizes, kind="stable"):
        family = str(families[number])
        forms = tuple(trigger for trigger, _ in trigger_counts(snapshot, grouped[number]))
        shown = dict.fromkeys(_in_full(form, family) for form in forms)
        parts.append(Piece(family, ", ".join(list(shown)[:3]), grouped[number], bool(side[number]), (*forms, *shown)))
    return parts


def _in_full(trigger: str, family: str) -> str:
    """A trigger may be one word of its family: "went" of "go on", or "wars" of "civil war"."""
    first, _, rest = family.partition(" ")
    if " " in trigger or not rest or trigger.startswith(first + rest):
        return trigger
    before, _, last = family.rpartition(" ")
    return f"{before} {trigger}" if trigger[:3] == last[:3] != first[:3] else f"{trigger} {rest}"


def _joined(families: list[str]) -> list[str]:
    """The dictionary does not know every doubled consonant, so "scammed" may be a family beside "scam"."""
    present, shortened = set(families), (re.sub(r"(\w)\1(?:ed|ing)$", r"\1", family) for family in families)
    return [short if short in present else family for family, short in zip(families, shortened, strict=True)]


def _by_word(snapshot: Snapshot, id: str, positions: Ints, asked: Sequence[str]) -> list[Piece]:
    language, sample = snapshot.run.language, thinned(positions, WORD_SAMPLE)
    # A split's parts, its preview and its saving all need them.
    if snapshot.memo.get("split type") != id:
        snapshot.memo.update({"split type": id, "split words": _near_words(snapshot, positions)})
    near_in_sample, having = snapshot.memo["split words"]
    if not asked and snapshot.of_records:
        asked = participants.most_dividing(near_in_sample, snapshot.vectors(sample), MOST_WORDS, language)
    # An offered word is a base form already, and reducing it again may give another word.
    bases = {word: word if word in having else participants.base_form(word, language) for word in asked}
    parts: list[Piece] = []
    for word in dict.fromkeys(bases.values() or participants.likeliest(near_in_sample, MOST_WORDS, language)):
        if found := participants.occurrences(word, having):
            part = positions[np.unique(np.concatenate([having[form] for form in found]))]
            parts.append(Piece(word, word, part, not parts, tuple(name for name in bases if bases[name] == word)))
    if not parts and not asked:
        raise InputError(f"No word recurs in some of {snapshot.name(id)}'s {snapshot.noun}s.", "Name the word.")
    return parts


def _near_words(snapshot: Snapshot, positions: Ints) -> tuple[list[dict[str, int]], dict[str, list[int]]]:
    """The words of a sample of these mentions, and for each word the numbers of all that have it."""
    near = [participants.near_words(stored.mention, snapshot.run) for stored in snapshot.stored(positions)]
    having: defaultdict[str, list[int]] = defaultdict(list)
    for number, words in enumerate(near):
        for word in words:
            having[word].append(number)
    return [near[number] for number in thinned(np.arange(len(near)), WORD_SAMPLE)], dict(having)
