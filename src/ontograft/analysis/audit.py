"""What looks wrong in the given tree and its labels."""

from collections.abc import Iterator

import numpy as np

from ontograft import actions
from ontograft._util.cache import digest
from ontograft._util.progress import counted
from ontograft.analysis.questions import by_stake, given_types, keep, mention_ids
from ontograft.arrays import Floats, Ints, by_blocks, group_sums, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import label, senses, splittable_groups
from ontograft.model.groups import LABELLED, PILE
from ontograft.views import Answer, Question

# A type holds two things if each is this share of its mentions, the two are unrelated,
# and each holds together far better than the two do.
SMALLER_HALF, FEWEST_IN_HALF, CLOSER_WITHIN = 0.25, 4, 3.5
# A label looks wrong where the labels like it are of another type by this factor.
OUTVOTED, FEWEST_VOTES, KERNEL_WIDTH = 5.0, 2.0, 0.1
MOST_TYPES, MOST_LABELLED_GROUPS, MOST_LABELS, MOST_UNUSED = 300, 3000, 50, 200


def audit(snapshot: Snapshot) -> list[Question]:
    """Without the miscoded records, which take longer to find."""
    curation, counts = snapshot.curation, snapshot.tally(PILE) + snapshot.tally(LABELLED)
    given = [curation.codes[id] for id in given_types(snapshot)]
    codes = np.array(sorted(given, key=lambda code: -counts[code])[:MOST_TYPES], np.intp)
    labels = () if snapshot.of_records else _labels(snapshot)
    findings = [*_mixed(snapshot, codes), *_twins(snapshot, codes), *labels, *_unused(snapshot)]
    return sorted((question for question in findings if question.key not in curation.kept), key=by_stake)


def _mixed(snapshot: Snapshot, codes: Ints) -> Iterator[Question]:
    unrelated = snapshot.similarities.unrelated
    curation = snapshot.curation
    already_split = {
        source for part, source in curation.splits.items() if curation.tree.successor_in_use(part) != source
    }
    for id in (id for code in codes if (id := curation.ids[code]) and id not in already_split):
        groups, side, likeness = senses(snapshot, id)
        sizes, means = snapshot.sizes[groups], snapshot.groups.means[groups]
        if sizes[side].sum() < max(FEWEST_IN_HALF, SMALLER_HALF * sizes.sum()) or likeness > unrelated:
            continue
        one, other = (sizes[half] @ means[half] / sizes[half].sum() for half in (~side, side))
        if min(one @ one, other @ other) < max(CLOSER_WITHIN * (one @ other), unrelated):
            continue
        words = [label(snapshot, snapshot.positions(groups[half])) for half in (~side, side)]
        shown = (mention_ids(snapshot, groups[half][sizes[half].argmax()], 2) for half in (~side, side))
        key = f"mixed::{id}"
        movable = np.isin(groups, splittable_groups(snapshot, id))
        leaving = counted(int(sizes[side & movable].sum()), snapshot.noun)
        can_split = (side & movable).any()
        answers = [Answer(f"Split off “{words[1]}”, {leaving}", actions.Split(id))] if can_split else []
        title = f"{snapshot.name(id)} may hold two things"
        larger, smaller = (f"“{text}” ({sizes[half].sum():,})" for text, half in zip(words, (~side, side), strict=True))
        reason = f"{larger} have little in common with {smaller}."
        stake = round(0.1 * float(sizes[side & movable].sum()), 1)
        yield Question(key, "mixed", title, reason, (id,), sum(shown, ()), (*answers, keep(key)), stake)


def _twins(snapshot: Snapshot, codes: Ints) -> Iterator[Question]:
    """By their labels, or by their names where they have none. The pile was sorted so as to tell them apart."""
    curation, twins = snapshot.curation, snapshot.similarities.twins
    centres = unit(snapshot.typed.summed(snapshot.kinds != PILE)[codes])
    sizes, labelled = snapshot.tally(PILE), snapshot.tally(LABELLED)
    similarities = np.triu(centres @ centres.T, 1)
    for row, column in np.argwhere(similarities >= twins).tolist():
        large, small = (curation.ids[codes[number]] or "" for number in (row, column))
        related = large in snapshot.ontology.path(small) or small in snapshot.ontology.path(large)
        by_labels = labelled[codes[[row, column]]].all()
        if by_labels or (not related and sizes[codes[row]] and similarities[row, column] >= (1 + twins) / 2):
            first, second = sorted([large, small])
            key, names = f"twins:{digest(first)[:8]}:{second}", (snapshot.name(small), snapshot.name(large))
            grounds = f"labelled {snapshot.noun}s" if by_labels else "names and definitions"
            reason = f"Their {grounds} are very much alike (similarity {similarities[row, column]:.2f})."
            answers = (Answer(f"Merge into {names[1]}", actions.Merge(small, large)), keep(key, "Keep both"))
            title = "{} and {} are hard to tell apart".format(*names)
            stake = round(0.05 * float(sizes[codes[column]]), 1)
            yield Question(key, "twins", title, reason, (small, large), (), answers, stake)


def _labels(snapshot: Snapshot) -> Iterator[Question]:
    curation = snapshot.curation
    groups = np.flatnonzero((snapshot.kinds == LABELLED) & (snapshot.sizes > 0) & (curation.types > 0))
    groups = groups[np.argsort(-snapshot.sizes[groups], kind="stable")[:MOST_LABELLED_GROUPS]]
    if len(groups) < 2:
        return
    codes, labels = np.unique(curation.types[groups], return_inverse=True)
    points, sizes = snapshot.typed.directions[groups], snapshot.sizes[groups].astype(np.float32)

    def weighed(block: Floats) -> Floats:
        return group_sums(np.exp((points @ block.T - 1) / KERNEL_WIDTH) * sizes[:, None], labels, len(codes)).T

    rows, votes = np.arange(len(groups)), by_blocks(weighed, points)
    support = votes[rows, labels].copy()
    votes[rows, labels] = 0
    doubtful = (votes.max(axis=1) >= np.maximum(FEWEST_VOTES, OUTVOTED * (support - 1) + 1)) & ~curation.decided[groups]
    worst_first = np.argsort(-(votes.max(axis=1) / support)[doubtful], kind="stable")
    for row in np.flatnonzero(doubtful)[worst_first[:MOST_LABELS]].tolist():
        id, other = (curation.ids[codes[number]] or "" for number in (labels[row], votes[row].argmax()))
        key, shown = f"label:{groups[row]}:{id}", mention_ids(snapshot, groups[row], 5)
        title = f"A label of {snapshot.name(id)} looks wrong"
        word = snapshot.groups[groups[row]].key
        reason = f"Labelled mentions that use “{word}” this way are mostly {snapshot.name(other)}."
        answers = (Answer(f"Make it {snapshot.name(other)}", actions.Retype(shown, other, alike=True)), keep(key))
        yield Question(key, "label", title, reason, (id, other), shown, answers, round(0.1 * float(sizes[row]), 1))


def _unused(snapshot: Snapshot) -> Iterator[Question]:
    """Only the top of a branch that is unused as a whole is reported."""
    curation, ontology = snapshot.curation, snapshot.ontology
    # An analyst's coded records are as much a use of a code as the uncoded ones.
    sizes = snapshot.tally(PILE) + snapshot.tally(LABELLED) * snapshot.of_records
    used = {above for code in np.flatnonzero(sizes) if (id := curation.ids[code]) for above in ontology.path(id)}
    used.add(ontology.root)
    ids = [id for id in given_types(snapshot) if id not in used and ontology[id].parent in used]
    for id in [] if snapshot.run.all_new else ids[:MOST_UNUSED]:
        below = len(list(ontology.descend(id))) - 1
        ending = f", or any of the {counted(below, 'type')} below it." if below else "."
        reason = f"No {snapshot.noun} in the pile has this type{ending}"
        key = f"unused::{id}"
        answers = (keep(key), Answer("Retire it", actions.Retire(id)))
        yield Question(key, "unused", f"Nothing uses {ontology[id].name}", reason, (id,), (), answers, 0.0)
