"""Questions about single records: those whose code would teach the most, and those that look miscoded."""

from collections.abc import Iterator

import numpy as np

from ontograft import actions
from ontograft.analysis.questions import open_groups
from ontograft.arrays import Floats, Ints, group_sums, thinned
from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.stages.teaching import most_informative
from ontograft.views import Answer, Question

# The queue chooses among so many of the undecided records, and asks about none that is surer than this.
CANDIDATES, UNSURE = 800, 0.8
# Each answer changes which records are worth asking about next.
MOST_ASKED = 20
OTHER_CODES = 3
GOLDEN_RATIO = (1 + 5**0.5) / 2
# A record looks miscoded where a model of the other records puts another code this far ahead, from 0 to 1.
LEAST_LEAD, RIDGE_PENALTY, MOST_MISCODED = 0.45, 1.0, 50
# The audit reads so many of the coded records for its model, and judges as many, from the groups that fit it worst.
MOST_AUDITED = 1500


def doubtful(snapshot: Snapshot) -> Iterator[Question]:
    """Unsure records among many like them, each far from those before it."""
    curation, index = snapshot.curation, snapshot.index
    open_positions = np.flatnonzero(open_groups(snapshot)[index.group])
    if not len(open_positions) or "classify" not in snapshot.pipeline.states:
        return
    positions = _steady_sample(open_positions, CANDIDATES)
    batch, codes = snapshot.pipeline.keyed(snapshot.batch(positions)), curation.types[index.group[positions]]
    # Scored again, since the decisions so far have settled the records near them.
    answers = Predictor(snapshot, snapshot.pipeline).answer(snapshot.pipeline.predict(batch))
    chances = np.asarray(answers.probabilities) * curation.in_use
    scores = chances[np.arange(len(codes)), codes]
    rows, gains = most_informative(batch.vectors, scores, MOST_ASKED)
    for row, gain, mention_id in zip(rows, gains, snapshot.mention_ids(snapshot.stored(positions[rows])), strict=True):
        key = f"record:{index.row[positions[row]]}:{curation.ids[codes[row]] or ''}"
        if scores[row] < UNSURE and key not in curation.kept and (codes[row] or chances[row].any()):
            stake = round(float(gain) * len(open_positions) / len(positions), 1)
            yield _which_code(snapshot, key, mention_id, int(codes[row]), chances[row], stake)


def miscoded(snapshot: Snapshot) -> Iterator[Question]:
    """The coded records that the others contradict most."""
    curation, positions = snapshot.curation, snapshot.labelled_positions()
    groups, of_record = np.unique(snapshot.index.group[positions], return_inverse=True)
    codes, of_group = np.unique(curation.types[groups], return_inverse=True)
    if len(codes) < 2:
        return
    inverse, weights = _ridge(snapshot, positions, groups, of_group)
    misfits = _leads(_with_constant(snapshot.groups.means[groups]) @ weights, of_group)
    # A code's only record has nothing to be compared with.
    is_open = ~curation.decided[groups] & (np.bincount(of_group, snapshot.sizes[groups]) > 1)[of_group]
    judged = np.flatnonzero(is_open[of_record])
    judged = np.sort(judged[np.argsort(-misfits[of_record[judged]], kind="stable")[:MOST_AUDITED]])
    positions, labels = positions[judged], of_group[of_record[judged]]
    scores = _leave_one_out(_with_constant(snapshot.vectors(positions)), labels, inverse, weights)
    leads = _leads(scores, labels)
    suspects = np.argsort(-leads, kind="stable")[: np.count_nonzero(leads >= LEAST_LEAD)]
    keys = {n: f"label:row-{snapshot.index.row[positions[n]]}:{curation.ids[codes[labels[n]]]}" for n in suspects}
    suspects = np.array([n for n in suspects if keys[n] not in curation.kept][:MOST_MISCODED], np.intp)
    for number, mention_id in zip(suspects, snapshot.mention_ids(snapshot.stored(positions[suspects])), strict=True):
        id, other = (curation.ids[codes[label]] or "" for label in (labels[number], scores[number].argmax()))
        answers = (
            Answer(f"Make it {snapshot.name(other)}", actions.Retype((mention_id,), other)),
            Answer(f"Leave it as {snapshot.name(id)}", actions.Keep(keys[number])),
        )
        title = f"A record of {snapshot.name(id)} looks miscoded"
        reason = f"The other coded records make it {snapshot.name(other)}."
        stake = round(float(leads[number]), 1)
        yield Question(keys[number], "label", title, reason, (id, other), (mention_id,), answers, stake)


def _which_code(snapshot: Snapshot, key: str, mention_id: str, code: int, chances: Floats, stake: float) -> Question:
    ids = snapshot.curation.ids
    others = [other for other in np.argsort(-chances).tolist() if other != code and chances[other] > 0][:OTHER_CODES]
    offered = {ids[one] or "": chances[one] for one in ([code, *others] if code else others)}
    answers = [Answer(f"{snapshot.name(id)} ({p:.0%})", actions.Retype((mention_id,), id)) for id, p in offered.items()]
    answers.append(Answer("None of them: give it no type", actions.Retype((mention_id,), None)))
    title = f"Is this {snapshot.name(ids[code])}?" if code else "What is this record?"
    reason = "The coder is unsure of it, and learns from your answer."
    return Question(key, "record", title, reason, tuple(offered), (mention_id,), tuple(answers), stake)


def _steady_sample(positions: Ints, most: int) -> Ints:
    """An even sample that keeps its members as others come and go, so that a decision leaves the queue in place."""
    ranks = positions * GOLDEN_RATIO % 1
    return np.sort(positions[np.argpartition(ranks, min(most, len(ranks) - 1))[:most]])


def _ridge(snapshot: Snapshot, positions: Ints, groups: Ints, labels: Ints) -> tuple[Floats, Floats]:
    """The inverse Gram matrix and the weights of a regression on all these records, whose groups have the `labels`.

    The groups' means give all that it needs but the spread within them, which a sample shows.
    """
    means, sample = _with_constant(snapshot.groups.means[groups]), thinned(positions, MOST_AUDITED)
    sums = means * snapshot.sizes[groups, None].astype(np.float32)
    offsets = _with_constant(snapshot.vectors(sample)) - means[np.searchsorted(groups, snapshot.index.group[sample])]
    gram = sums.T @ means + offsets.T @ offsets * (len(positions) / len(sample))
    inverse = np.linalg.inv(gram + RIDGE_PENALTY * np.eye(len(gram))).astype(np.float32)
    return inverse, inverse @ group_sums(sums, labels, labels.max() + 1).T


def _leave_one_out(features: Floats, labels: Ints, inverse: Floats, weights: Floats) -> Floats:
    """Each record's score for each label, as a regression on all the others would give it."""
    scores: Floats = features @ weights
    leverages = np.einsum("ij,ij->i", features, features @ inverse)
    scores[np.arange(len(labels)), labels] -= leverages
    scores /= 1 - leverages[:, None]
    return scores


def _leads(scores: Floats, labels: Ints) -> Floats:
    """How far each row's best label is ahead of its own."""
    leads: Floats = scores.max(axis=1) - scores[np.arange(len(labels)), labels]
    return leads


def _with_constant(vectors: Floats) -> Floats:
    return np.pad(vectors, ((0, 0), (0, 1)), constant_values=1)
