"""What the spot checks say: each type's precision, how far reviewers agree, and where they do not."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ontograft import actions
from ontograft.arrays import Ints
from ontograft.curation.excerpts import excerpts_at
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.model.groups import PILE
from ontograft.model.log import Checked
from ontograft.store import mentions
from ontograft.views import Agreement, Answer, Excerpt, Precision, Question

# A check no longer describes a type whose size has changed by more than this share.
LARGEST_CHANGE = 0.25

# For each mention's row, each reviewer's verdict.
Verdicts = dict[int, dict[str, bool]]


def draw(snapshot: Snapshot, id: str, size: int, seed: int | None, who: str) -> list[Excerpt]:
    """Without a seed, what only other reviewers have judged comes first, and what this one has judged last."""
    positions = np.random.default_rng(seed).permutation(snapshot.positions_of(id))
    if not len(positions):
        raise InputError(f"{snapshot.name(id)} has no {snapshot.noun} in the pile to check.")
    if seed is None:
        verdicts, rows = _verdicts(_valid_checks(snapshot, id)), snapshot.index.row[positions]
        by_this_reviewer = np.isin(rows, [row for row, by_reviewer in verdicts.items() if who in by_reviewer])
        positions = positions[np.lexsort((~np.isin(rows, list(verdicts)), by_this_reviewer))]
    return list(excerpts_at(snapshot, positions[:size]))


def precision(snapshot: Snapshot, id: str) -> Precision | None:
    """Over all valid checks, each mention once. One on which reviewers differ counts once a decision has settled it."""
    checks = _valid_checks(snapshot, id)
    verdicts = _verdicts(checks)
    results = [all(by_reviewer.values()) for by_reviewer in verdicts.values() if len(set(by_reviewer.values())) == 1]
    _, settled = _disputed_groups(snapshot, id, checks)
    results += (snapshot.curation.types[settled] == snapshot.curation.codes[id]).tolist()
    right, asked = sum(results), len(results)
    for check in [check for check in checks if check.type_size is None][-1:]:
        right, asked = right + check.right, asked + check.right + check.wrong
    if not asked:
        return None
    from scipy.stats import binomtest

    return Precision(right, asked, right / asked, *map(float, binomtest(right, asked).proportion_ci(method="wilson")))


def agreements(snapshot: Snapshot, id: str) -> tuple[Agreement, ...]:
    paired: dict[tuple[str, str], list[tuple[bool, bool]]] = {}
    for by_reviewer in _verdicts(_valid_checks(snapshot, id)).values():
        for first, second in combinations(sorted(by_reviewer), 2):
            paired.setdefault((first, second), []).append((by_reviewer[first], by_reviewer[second]))
    return tuple(
        Agreement(reviewers, len(pairs), sum(first == second for first, second in pairs), _kappa(np.array(pairs)))
        for reviewers, pairs in sorted(paired.items())
    )


def disagreements(snapshot: Snapshot) -> Iterator[Question]:
    for id in snapshot.curation.checks:
        checks = _valid_checks(snapshot, id)
        verdicts, name = _verdicts(checks), snapshot.name(id)
        rows, _ = _disputed_groups(snapshot, id, checks)
        for row, mention_id in zip(rows.tolist(), snapshot.mention_ids(mentions.at(snapshot.db, rows)), strict=True):
            if (key := f"disagreement:{row}:{id}") not in snapshot.curation.kept:
                reason = " ".join(f"{who} said {'yes' if right else 'no'}." for who, right in verdicts[row].items())
                answers = (
                    Answer(f"Yes, {name}", actions.Retype((mention_id,), id)),
                    Answer("Give it no type", actions.Retype((mention_id,), None)),
                )
                title = f"Reviewers differ: is this {name}?"
                yield Question(key, "disagreement", title, reason, (id,), (mention_id,), answers, 1.0)


def _valid_checks(snapshot: Snapshot, id: str) -> list[Checked]:
    if not (checks := snapshot.curation.checks.get(id)):
        return []
    size = snapshot.tally(PILE)[snapshot.curation.codes[id]]
    return [c for c in checks if c.type_size is None or abs(size - c.type_size) <= LARGEST_CHANGE * c.type_size]


def _verdicts(checks: list[Checked]) -> Verdicts:
    verdicts: Verdicts = {}
    for check in checks:
        for row, right in check.verdicts.items():
            verdicts.setdefault(row, {})[check.who] = right
    return verdicts


def _disputed_groups(snapshot: Snapshot, id: str, checks: list[Checked]) -> tuple[Ints, Ints]:
    """Of the mentions on which reviewers differ: the rows of the open ones, and the groups of the settled ones."""
    curation = snapshot.curation
    rows = np.array([row for row, said in _verdicts(checks).items() if len(set(said.values())) > 1], np.intp)
    groups = np.array([stored.group for stored in mentions.at(snapshot.db, rows)], np.intp)
    checked_at = [max(check.number for check in checks if row in check.verdicts) for row in rows.tolist()]
    is_open = (curation.decided_at[groups] < checked_at) & (curation.types[groups] == curation.codes[id])
    return rows[is_open], groups[~is_open]


def _kappa(pairs: Ints) -> float | None:
    if pairs.min() == pairs.max():
        return None
    from sklearn.metrics import cohen_kappa_score

    return round(float(cohen_kappa_score(*pairs.T)), 2)
