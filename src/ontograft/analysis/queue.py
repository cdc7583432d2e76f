"""What to decide next: the questions whose answers are likely to put the most mentions right."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain, islice

import numpy as np

from ontograft import actions
from ontograft._util.progress import counted
from ontograft.analysis import records
from ontograft.analysis.checks import disagreements
from ontograft.analysis.first_labels import first_labels
from ontograft.analysis.questions import (
    FEWEST_MENTIONS,
    LEAST_STAKE,
    by_stake,
    keep,
    mean_scores,
    mention_ids,
    open_groups,
)
from ontograft.arrays import Floats, Ints
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import label, senses, splittable_groups
from ontograft.curation.tree import lies_under
from ontograft.model.groups import PILE
from ontograft.views import Answer, Question

# Some of any proposal's mentions are wrong, and every proposal needs a decision.
LEAST_DOUBT = 0.1


def queue(snapshot: Snapshot, audited: list[Question], limit: int) -> list[Question]:
    """Conflicts and reviewers' disagreements come first, and deferred proposals last."""
    waiting, deferred = (sorted(_proposals(snapshot, state), key=by_stake) for state in ("proposed", "deferred"))
    weighty = (question for question in audited if question.stake >= LEAST_STAKE)
    ranked: Iterable[Question]
    if snapshot.of_records:
        ranked = chain(waiting, weighty, records.doubtful(snapshot))
    else:
        first = {question.key: question for question in islice(first_labels(snapshot), limit)}
        words = (question for question in _words(snapshot) if question.key not in first)
        ranked = chain(first.values(), merge(waiting, words, weighty, key=by_stake))
    return [*_conflicts(snapshot), *disagreements(snapshot), *islice(ranked, limit), *deferred][:limit]


def _conflicts(snapshot: Snapshot) -> Iterator[Question]:
    for key, conflict in snapshot.curation.conflicts.items():
        if conflict.type in snapshot.ontology:
            title = f"The master tree differs on {snapshot.name(conflict.type)}"
            answers = (conflict.other_side, keep(key, conflict.in_force))
            yield Question(key, "conflict", title, conflict.reason, (conflict.type,), (), answers, 0.0)


def _proposals(snapshot: Snapshot, standing: str) -> Iterator[Question]:
    curation, ontology, sizes = snapshot.curation, snapshot.ontology, snapshot.tally(PILE)
    rivals = np.flatnonzero([curation.tree.in_use(id) and id != ontology.root for id in curation.ids])
    unrelated, maybe_same = snapshot.similarities.unrelated, snapshot.similarities.maybe_same
    usual = np.median([size for id in curation.drafts if (size := sizes[curation.codes[id]])] or [1])
    for id in [id for id in curation.drafts if id in ontology and curation.standing(id) == standing]:
        code, groups = curation.codes[id], snapshot.groups_of(id)
        name, parent = ontology[id].name, snapshot.name(ontology[id].parent)
        answers = [Answer("Accept", actions.Accept(id)), Answer("Reject", actions.Reject(id))]
        types, reasons, doubt = [id], [], LEAST_DOUBT
        if sizes[code]:
            reasons.append(f"{counted(int(sizes[code]), snapshot.noun)}.")
            similarities = snapshot.typed.centres[rivals] @ snapshot.typed.centres[code] * (rivals != code)
            other = curation.ids[rivals[similarities.argmax()]] or id
            spread = 1 - float(np.linalg.norm(snapshot.sizes[groups] @ snapshot.groups.means[groups])) / sizes[code]
            # A splinter of a larger type is wrong as a whole, and small proposals are more often splinters.
            doubt += spread + max(0.0, float((similarities * (sizes[rivals] > sizes[code])).max()) - unrelated)
            doubt *= min(1.0, 0.5 * (usual / sizes[code]) ** 0.75)
            can_merge = not ontology[other].deprecated and not lies_under(ontology, id, other)
            if similarities.max() >= maybe_same and can_merge:
                types.append(other)
                reasons.append(f"It is much like {ontology[other].name} ({similarities.max():.2f}).")
                answers.insert(1, Answer(f"Merge into {ontology[other].name}", actions.Merge(id, other)))
            groups, side, likeness = senses(snapshot, id)
            leaving = np.intersect1d(groups[side], splittable_groups(snapshot, id))
            if likeness < unrelated and 5 * snapshot.sizes[leaving].sum() >= sizes[code] >= 10:
                words = label(snapshot, snapshot.positions(leaving))
                reasons.append(f"“{words}” may be something else.")
                answers.insert(-1, Answer(f"Split off “{words}”", actions.Split(id)))
        elif children := ontology.children(id):
            reasons.append(f"A new parent for {', '.join(ontology[child].name for child in children[:6])}.")
        is_at_top = ontology[ontology[id].parent or id].synthetic
        title = f"Is {name} a new type at the top of the tree?" if is_at_top else f"Is {name} a kind of {parent}?"
        stake = round(float(sizes[code] * doubt), 1)
        yield Question(f"proposal::{id}", "proposal", title, " ".join(reasons), tuple(types), (), tuple(answers), stake)


def _words(snapshot: Snapshot) -> Iterator[Question]:
    """Frequent uses of a word that fit their type badly, or have none."""
    curation = snapshot.curation
    groups = np.flatnonzero(open_groups(snapshot) & (snapshot.sizes >= FEWEST_MENTIONS))
    if not len(groups):
        return
    rivals = np.flatnonzero(
        [curation.tree.in_use(id) and not snapshot.ontology[id or ""].deprecated for id in curation.ids]
    )
    rivals = rivals[np.argsort(-snapshot.tally(PILE)[rivals], kind="stable")[:500]]
    codes = curation.group_codes[groups]
    similarities = snapshot.typed.directions[groups] @ snapshot.typed.centres[rivals].T * (codes[:, None] != rivals)
    stakes = snapshot.sizes[groups] * _doubts(snapshot, groups, similarities.max(axis=1))
    for row in np.argsort(-stakes, kind="stable")[: np.count_nonzero(stakes >= LEAST_STAKE)].tolist():
        group, id = int(groups[row]), curation.ids[codes[row]]
        other = curation.ids[rivals[similarities[row].argmax()]] or ""
        if (key := f"word:{group}:{id or ''}") in curation.kept:
            continue
        shown, word = mention_ids(snapshot, group, 5), snapshot.groups[group].key
        answers = [Answer(f"Make them {snapshot.name(other)}", actions.Retype(shown, other, alike=True))]
        if id:
            answers = [Answer(f"Yes, {snapshot.name(id)}", actions.Retype(shown, id, alike=True)), *answers]
            answers.append(Answer("Give them no type", actions.Retype(shown, None, alike=True)))
        else:
            answers.append(keep(key, "Leave them over"))
        title = f"Is “{word}” {snapshot.name(id)}?" if id else f"What is “{word}”?"
        trouble = "fit the type loosely" if id else "have no type"
        reason = f"{counted(int(snapshot.sizes[group]), 'mention')} use it this way, and {trouble}."
        types, stake = (id, other) if id else (other,), round(float(stakes[row]), 1)
        yield Question(key, "word", title, reason, types, shown, tuple(answers), stake)


def _doubts(snapshot: Snapshot, groups: Ints, nearest_other: Floats) -> Floats:
    """Roughly, the chance that each group has the wrong type."""
    codes = snapshot.curation.group_codes[groups]
    fits, scores = snapshot.typed.fits(groups), mean_scores(snapshot, groups)
    doubts: Floats = np.where(codes > 0, (1 - scores + (nearest_other - fits).clip(0)).clip(0, 1) ** 2, 0.8)
    return doubts
