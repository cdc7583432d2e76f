"""Types the arrivals, and puts them into groups and into the database."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from ontograft._util.progress import track
from ontograft.arrays import Floats, Ints, unit
from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.model.groups import LABELLED, NAME, PILE, Group
from ontograft.model.ontology import EventType
from ontograft.stages.data import NO_GUIDE, Batch, as_mention
from ontograft.stages.grouping import group_mentions
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.prediction import Prediction
from ontograft.store import mentions, spool
from ontograft.update.arrivals import Arrivals

# A key has at most so many undecided groups in one type. Past that, mentions join the nearest.
MOST_GROUPS_A_KEY = 8


def insert(
    snapshot: Snapshot,
    pipeline: Pipeline,
    described: Sequence[EventType],
    arrivals: Arrivals,
    prediction: Prediction | None,
    days: Mapping[str, int],
) -> Snapshot:
    """`described` has the types whose name or definition is new. `prediction`, if any, starts with the arrivals."""
    grouper, predictor, ids = Grouper(snapshot), Predictor(snapshot, pipeline), snapshot.curation.ids

    def store(batch: Batch, groups: Ints, codes: Ints, scores: Floats, labelled: bool) -> None:
        evidence = predictor.evidence(batch.mentions, codes)
        words = [" ".join("".join(phrases[:1]).lower().split()) for phrases in evidence]
        arrival = mentions.Arrival(snapshot.facts.batches, days, labelled)
        mentions.insert(snapshot.db, batch.mentions, batch.vectors, groups, scores, arrival, words)

    if described:
        grouper.put_names([type_.id for type_ in described], pipeline.embed(list(map(as_mention, described))))
    for first in range(0, len(arrivals.labelled), spool.SHARD):
        batch = pipeline.refined(arrivals.labelled.take(np.arange(len(arrivals.labelled))[first : first + spool.SHARD]))
        groups = grouper.put(LABELLED, batch, [m.type for m in batch.mentions], np.full(len(batch), NO_GUIDE))
        codes = np.array([snapshot.curation.codes[mention.type] for mention in batch.mentions])
        store(batch, groups, codes, np.ones(len(batch)), labelled=True)
    for predicted, size in _predictions(pipeline, arrivals, prediction):
        answers, batch = predictor.answer(predicted), predicted.batch.take(np.arange(size))
        groups = grouper.put(PILE, batch, [ids[code] for code in answers.types[:size]], answers.guides[:size])
        store(batch, groups, answers.types[:size], answers.scores[:size], labelled=False)
    return snapshot.but(groups=grouper.groups, loaded_index=None)


def _predictions(pipeline: Pipeline, arrivals: Arrivals, whole: Prediction | None) -> Iterator[tuple[Prediction, int]]:
    """Predictions that cover the arrivals, each with how many of its first rows are arrivals."""
    if whole is None:
        for shard in track(arrivals.pile.shards(), "Typing mentions", unit="shards"):
            yield pipeline.predict(arrivals.batch(shard)), len(shard)
    elif len(arrivals.pile):
        yield whole, len(arrivals.pile)


class Grouper:
    """Fills `groups`, a copy of the snapshot's."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.groups = snapshot.groups.copy()
        self._since, self._same_group = len(snapshot.log), snapshot.similarities.same_group
        self._decided = set(np.flatnonzero(snapshot.curation.decided).tolist())
        # The groups that may take more mentions, by kind, key, origin, guide and catch-all.
        self._open: dict[tuple[int, str, str | None, int, str | None], list[int]] = {}
        for number, group in enumerate(self.groups.records):
            if group.size:
                guide = number if group.held or number in self._decided else NO_GUIDE
                self._open.setdefault((group.kind, group.key, group.origin, guide, group.reopened), []).append(number)

    def put_names(self, ids: Sequence[str], vectors: Floats) -> None:
        """The vectors of types' names and definitions, in place of any that they had."""
        earlier = {group.origin: number for number, group in enumerate(self.groups.records) if group.kind == NAME}
        for id, vector in zip(ids, unit(vectors), strict=True):
            if id in earlier:
                self.groups.put(earlier[id], self.groups[earlier[id]], vector)
        rows = [row for row, id in enumerate(ids) if id not in earlier]
        self.groups.extend([Group(NAME, "", ids[row], ids[row], 0, self._since) for row in rows], unit(vectors[rows]))

    def put(self, kind: int, batch: Batch, types: Sequence[str | None], guides: Ints) -> Ints:
        """Each mention's group."""
        numbers: dict[tuple[str | None, int, str | None], int] = {}
        catch_alls = (mention.type if kind == PILE else None for mention in batch.mentions)
        outcomes = zip(types, guides.tolist(), catch_alls, strict=True)
        labels = np.array([numbers.setdefault(outcome, len(numbers)) for outcome in outcomes], int)
        grouping, by_label = group_mentions(batch, self._same_group, labels), list(numbers)
        groups, first_new = self.groups, len(self.groups)
        created: list[Group] = []
        targets, means = [], []
        for key, label, size, mean in zip(
            grouping.keys, grouping.labels(labels).tolist(), grouping.sizes.tolist(), grouping.means, strict=True
        ):
            type_, guide, reopened = by_label[label]
            origin = type_ if guide == NO_GUIDE else groups[guide].origin
            siblings = self._open.setdefault((kind, key, origin, guide, reopened), [])
            target = self._nearest([number for number in siblings if number < first_new], mean, guide != NO_GUIDE)
            if target is None:
                target = first_new + len(created)
                siblings.append(target)
                group = Group(kind, key, origin, type_, size, self._since, reopened=reopened)
                created.append(group if guide == NO_GUIDE else replace(group, follows=guide, held=groups[guide].held))
                means.append(mean)
            else:
                group = groups[target]
                # A decided group keeps its mean, or an exception would drift until it covered the usual case.
                moved = (groups.means[target] * group.size + mean * size) / (group.size + size)
                groups.put(target, replace(group, size=group.size + size), None if target in self._decided else moved)
            targets.append(target)
        groups.extend(created, np.array(means))
        return np.array(targets, np.intp)[grouping.of]

    def take_out(self, number: int, vectors: Floats) -> None:
        group = self.groups[number]
        left = group.size - len(vectors)
        mean = (self.groups.means[number] * group.size - vectors.sum(axis=0)) / max(left, 1) * (left > 0)
        self.groups.put(number, replace(group, size=left), mean / max(1, float(np.linalg.norm(mean))))

    def _nearest(self, candidates: list[int], mean: Floats, however_far: bool) -> int | None:
        if not candidates:
            return None
        similarities = unit(self.groups.means[candidates]) @ mean
        best = int(similarities.argmax())
        near = similarities[best] >= self._same_group * float(mean @ mean) ** 0.5
        return candidates[best] if near or however_far or len(candidates) >= MOST_GROUPS_A_KEY else None
