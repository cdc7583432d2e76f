"""The questions that stand in for a labelled corpus: which type of the given tree, if any, each frequent word is."""

import re
from collections.abc import Iterator

import numpy as np

from ontograft import actions
from ontograft._util.progress import counted
from ontograft.analysis.questions import FEWEST_MENTIONS, LEAST_STAKE, given_types, keep, mean_scores, mention_ids
from ontograft.arrays import Floats, Ints, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import LABELLED, NAME, PILE
from ontograft.stages.sort.density import ENOUGH_LABELS
from ontograft.views import Answer, Question

# With "none of them", the answers fill the keys from 1 to 9.
MOST_ANSWERS, TYPES_OFFERED = 30, 8
MOST_SHOWN, MOST_FOR_NEW_TYPE = 5, 200
# The least chance that a word is wrongly inside a given type, or wrongly outside all of them.
LEAST_DOUBT = 0.05


def first_labels(snapshot: Snapshot) -> Iterator[Question]:
    """Only for a tree with next to no labels, and until enough words are decided. The most at stake come first."""
    curation, given = snapshot.curation, given_types(snapshot)
    codes = np.array([curation.codes[id] for id in given], np.intp)
    in_pile = (snapshot.kinds == PILE) & (snapshot.sizes > 0)
    left = {int(match[1]) for key in curation.kept if (match := re.match(r"word:(\d{1,9}):", key))}
    decided = {snapshot.groups[group].key for group in np.flatnonzero(in_pile & curation.decided)}
    is_labelled = 2 * snapshot.tally(LABELLED).sum() >= ENOUGH_LABELS * len(given)
    remaining = MOST_ANSWERS - len(decided) - len(left)
    if is_labelled or snapshot.run.all_new or remaining <= 0:
        return
    groups = np.flatnonzero(in_pile & curation.free & (snapshot.sizes >= FEWEST_MENTIONS))
    groups = groups[~np.isin(groups, list(left))]
    # What the curator has decided counts as a type's labels do, beside its name and the groups that matched it.
    typed = snapshot.typed
    centres = unit(typed.centres + unit(typed.summed(curation.decided | (snapshot.kinds == NAME))))
    similarities = typed.directions[groups] @ centres[codes].T
    stakes = snapshot.sizes[groups] * _doubts(snapshot, groups, codes, similarities)
    for row in np.argsort(-stakes, kind="stable")[: min(remaining, np.count_nonzero(stakes >= LEAST_STAKE))]:
        nearest = [given[column] for column in np.argsort(-similarities[row], kind="stable")[:TYPES_OFFERED]]
        yield _question(snapshot, int(groups[row]), nearest, round(float(stakes[row]), 1))


def _doubts(snapshot: Snapshot, groups: Ints, given: Ints, similarities: Floats) -> Floats:
    """Roughly, the chance that each group is wrongly inside its given type, or wrongly outside all of them."""
    inside = (1 - mean_scores(snapshot, groups)).clip(LEAST_DOUBT)
    outside = (similarities.max(axis=1).clip(0) ** 1.5).clip(LEAST_DOUBT)
    return np.where(np.isin(snapshot.curation.group_codes[groups], given), inside, outside)


def _question(snapshot: Snapshot, group: int, nearest: list[str], stake: float) -> Question:
    ontology, word = snapshot.ontology, snapshot.groups[group].key
    current = snapshot.curation.ids[snapshot.curation.group_codes[group]]
    key, shown = f"word:{group}:{current or ''}", mention_ids(snapshot, group, MOST_SHOWN)
    if current and not ontology[current].new:
        nearest = list(dict.fromkeys([current, *nearest]))[:TYPES_OFFERED]
        title, none = f"Is “{word}” {ontology[current].name}?", _new_kind(snapshot, group, current)
    else:
        title, none = f"Is “{word}” one of the tree's types?", keep(key, "None of them")
    answers = [Answer(ontology[id].name, actions.Retype(shown, id, alike=True)) for id in nearest]
    answers.insert(int(current == nearest[0]), none)
    reason = f"{counted(int(snapshot.sizes[group]), 'mention')} use it this way, and no label says what they are."
    types = tuple(dict.fromkeys(filter(None, [current, *nearest])))
    return Question(key, "word", title, reason, types, shown, tuple(answers), stake)


def _new_kind(snapshot: Snapshot, group: int, current: str) -> Answer:
    """The group joins a new type that is like it, or else becomes one beside the type that it leaves."""
    curation, ontology = snapshot.curation, snapshot.ontology
    name, mentions = snapshot.groups[group].key.capitalize(), mention_ids(snapshot, group, MOST_FOR_NEW_TYPE)
    new = [id for id, type_ in ontology.items() if type_.new and not type_.deprecated]
    similarities = snapshot.typed.centres[[curation.codes[id] for id in new]] @ snapshot.typed.directions[group]
    if len(new) and similarities.max() >= snapshot.similarities.maybe_same:
        id = new[similarities.argmax()]
        return Answer(f"No, {ontology[id].name}", actions.Retype(mentions, id, alike=True))
    if ontology.named(name):
        return Answer("None of them", actions.Retype(mentions, None, alike=True))
    return Answer("No, a new type", actions.Create(name, ontology[current].parent or ontology.root, mentions))
