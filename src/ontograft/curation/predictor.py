"""Types mentions with the fitted stages and the decisions of one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np

from ontograft._util.blas import one_blas_thread
from ontograft.arrays import Ints, group_sums, unit
from ontograft.curation import participants
from ontograft.curation.snapshot import Snapshot
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.results import Assignment, TypedMention
from ontograft.stages.data import NO_GUIDE, Answers, Batch
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.prediction import Prediction

if TYPE_CHECKING:
    from ontograft.stages.classify import Classifier
    from ontograft.stages.feedback import Feedback

Grounds = tuple[str | None, tuple[str, ...], str | None]


@dataclass(frozen=True)
class Predictor:
    """It never changes and never reads the project's folder, so any number of threads may share it."""

    snapshot: Snapshot
    pipeline: Pipeline

    @property
    def ontology(self) -> Ontology:
        return self.snapshot.ontology

    def assign(self, mentions: Sequence[Mention], nearest: bool = False) -> list[Assignment]:
        """With `nearest`, a mention that fits no type gets the nearest, scored 0."""
        return [typed.assignment for typed in self.explain(mentions, nearest)]

    def explain(
        self,
        mentions: Sequence[Mention],
        nearest: bool = False,
        stored: Mapping[int, int] = MappingProxyType({}),
        precision: float | None = None,
    ) -> list[TypedMention]:
        """As `assign`. With a `precision`, from which a type counts as sure, the answers have their grounds.

        `stored` has the group of each row that the project holds too. Such a row has that group's type.
        """
        answered = [TypedMention(mention, None, 0.0) for mention in mentions]
        if not (rows := [row for row, mention in enumerate(mentions) if mention.text]):
            return answered
        snapshot, groups = self.snapshot, np.array([stored.get(row, NO_GUIDE) for row in rows])
        with one_blas_thread():
            prediction = self.pipeline.predict(self.pipeline.represent([mentions[row] for row in rows]))
            answers, batch = self.answer(prediction), prediction.batch
            np.copyto(answers.guides, groups, where=groups != NO_GUIDE)
            codes, by_person = self.visible_types(answers), (groups != NO_GUIDE) & (answers.probabilities is not None)
            if answers.probabilities is None:
                scored = snapshot.scored(codes, answers.types, answers.scores, batch.vectors.__getitem__)
                scores = [score for _, score in scored]
            else:
                chances = np.where(by_person, 1, answers.probabilities[np.arange(len(rows)), codes]) * (codes > 0)
                scores = chances.astype(float).round(3).tolist()
            codes = np.where(codes > 0, codes, snapshot.typed.nearest_types(batch.vectors)) if nearest else codes
            grounds = [] if precision is None else self._grounds(batch, codes, answers, precision)
        for number, (row, code) in enumerate(zip(rows, codes.tolist(), strict=True)):
            answer = snapshot.curation.ids[code], scores[number], self._path(code)
            more = grounds[number] if grounds else (None, (), None)
            answered[row] = TypedMention(mentions[row], *answer, *more, bool(by_person[number]))
        return answered

    def evidence(self, mentions: Sequence[Mention], codes: Ints) -> list[tuple[str, ...]]:
        """The words that speak most for each mention's type: those that the classifier names, or else the trigger."""
        state = self.pipeline.states.get("classify")
        if state is None or not hasattr(self.pipeline.method("classify"), "explain"):
            return [(mention.trigger,) if mention.end else () for mention in mentions]
        direct = self._label_codes[:-1].tolist()
        # A type's own label replaces that of a type which was merged into it.
        label_of = {
            code: label
            for label, code in [*enumerate(self.snapshot.curation.successors_in_use[direct]), *enumerate(direct)]
        }
        words: list[tuple[str, ...]] = [()] * len(mentions)
        if rows := [row for row, code in enumerate(codes.tolist()) if code and code in label_of]:
            classifier: Classifier = self.pipeline.method("classify")
            labels = np.array([label_of[codes[row]] for row in rows], np.intp)
            explained = classifier.explain(state, [mentions[row] for row in rows], labels, self.pipeline.services)
            for row, spans in zip(rows, explained, strict=True):
                words[row] = tuple(dict.fromkeys(mentions[row].text[start:end] for start, end in spans))
        return words

    def answer(self, prediction: Prediction) -> Answers:
        """The stages' prediction in the project's codes, with what the decisions teach."""
        model, curation = self.snapshot.facts.model, self.snapshot.curation
        proposed = np.array([id is not None for id in model.cluster_types], bool)
        labels, scores = prediction.decide(len(model.known_types), proposed)
        answers = Answers(self._label_codes[labels], scores, np.full(len(labels), NO_GUIDE))
        if prediction.probabilities is not None:
            # A merged type's probability goes to its successor.
            codes = curation.successors[self._label_codes[:-1]]
            answers = replace(answers, probabilities=group_sums(prediction.probabilities.T, codes, len(curation.ids)).T)
        if not self.has_feedback:
            return answers
        if self.pipeline.run.recipe.has("feedback"):
            feedback: Feedback = self.pipeline.method("feedback")
            answers = feedback.apply(self.snapshot.typed, prediction.batch, answers, self.pipeline.services)
        self._apply_rules(prediction.batch, answers)
        return answers

    def visible_types(self, answers: Answers) -> Ints:
        """Each mention's code after all decisions, with 0 for a type that is no longer in use."""
        curation = self.snapshot.curation
        codes: Ints = curation.successors_in_use[answers.types]
        guided = answers.guides != NO_GUIDE
        codes[guided] = curation.types[answers.guides[guided]]
        return codes

    @cached_property
    def has_feedback(self) -> bool:
        return bool(self.snapshot.curation.decided.any() or self.snapshot.groups.held().any())

    @cached_property
    def _label_codes(self) -> Ints:
        """The code of each of the stages' labels. The last is that of no label."""
        model, codes = self.snapshot.facts.model, self.snapshot.curation.codes
        return np.array([codes.get(id, 0) for id in (*model.known_types, *model.cluster_types, None)], np.intp)

    def _path(self, code: int) -> tuple[str, ...]:
        id = self.snapshot.curation.ids[code]
        return () if id is None else self.ontology.path_names(id)

    def _grounds(self, batch: Batch, codes: Ints, answers: Answers, precision: float) -> list[Grounds]:
        """For each mention: the runner-up, the evidence, and the lowest sure type above an unsure one."""
        curation, groups, ontology = self.snapshot.curation, self.snapshot.typed, self.ontology
        usable = groups.in_use & (np.array(curation.ids) != ontology.root)
        chances = answers.probabilities
        has_mentions = np.bincount(groups.types, groups.sizes, len(usable)) > 0
        ranks = (unit(batch.vectors) @ groups.centres.T * has_mentions if chances is None else chances) * usable
        ranks[np.arange(len(codes)), codes] = 0
        runners_up = [self._path(code)[-1] if code else None for code in ranks.clip(0).argmax(axis=1).tolist()]
        sure: list[str | None] = [None] * len(codes)
        if chances is not None:
            below = chances * usable
            for id in reversed(list(ontology.descend())):
                if parent := ontology[id].parent:
                    below[:, curation.codes[parent]] += below[:, curation.codes[id]]
            for row, code in enumerate((chances * usable).argmax(axis=1).tolist()):
                path = ontology.path(curation.ids[code] or ontology.root)
                passing = [id for id in path if below[row, curation.codes[id]] >= precision]
                sure[row] = ontology[passing[-1]].name if passing and passing[-1] != curation.ids[codes[row]] else None
        return list(zip(runners_up, self.evidence(batch.mentions, codes), sure, strict=True))

    def _apply_rules(self, batch: Batch, answers: Answers) -> None:
        """A split by participant goes on sending mentions with that participant to the new type."""
        curation, run = self.snapshot.curation, self.snapshot.run
        for source, words, group in curation.rules:
            source_code = curation.codes[curation.tree.successor_in_use(source)]
            for row in np.flatnonzero(self.visible_types(answers) == source_code):
                if participants.takes_part(participants.near_words(batch.mentions[int(row)], run), words):
                    answers.guides[row] = group
