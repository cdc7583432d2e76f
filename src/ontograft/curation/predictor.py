"""Types mentions with the fitted stages and the decisions of one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np

from ontograft._util.blas import one_blas_thread
from ontograft.arrays import Ints, group_sums
from ontograft.curation import participants
from ontograft.curation.snapshot import Snapshot
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.results import Assignment
from ontograft.stages.data import NO_GUIDE, Answers, Batch
from ontograft.stages.pipeline import Pipeline
from ontograft.stages.prediction import Prediction

if TYPE_CHECKING:
    from ontograft.stages.feedback import Feedback


@dataclass(frozen=True)
class Predictor:
    """It never changes and never reads the project's folder, so any number of threads may share it."""

    snapshot: Snapshot
    pipeline: Pipeline

    @property
    def ontology(self) -> Ontology:
        return self.snapshot.ontology

    def assign(
        self, mentions: Sequence[Mention], nearest: bool = False, stored: Mapping[int, int] = MappingProxyType({})
    ) -> list[Assignment]:
        """With `nearest`, a mention that fits no type gets the nearest, scored 0.

        `stored` has the group of each row that the project's pile holds too. Such a row has that group's type.
        """
        if not mentions:
            return []
        with one_blas_thread():
            prediction = self.pipeline.predict(self.pipeline.represent(mentions))
            answers, vectors = self.answer(prediction), prediction.batch.vectors
            answers.guides[list(stored)] = list(stored.values())
            codes = self.visible_types(answers)
            typed = self.snapshot.scored(codes, answers.types, answers.scores, vectors.__getitem__)
            fallbacks = self.snapshot.typed.nearest_types(vectors) if nearest else np.zeros_like(codes)
        ids = self.snapshot.curation.ids
        return [
            Assignment(mention.id, type_ or ids[fallback], score)
            for mention, (type_, score), fallback in zip(mentions, typed, fallbacks.tolist(), strict=True)
        ]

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
        codes: Ints = curation.heirs[answers.types]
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
        return np.array([codes.get(id, 0) for id in (*model.known_types, *model.cluster_types, None)])

    def _apply_rules(self, batch: Batch, answers: Answers) -> None:
        """A split by participant goes on sending mentions with that participant to the new type."""
        curation, language = self.snapshot.curation, self.snapshot.facts.run.language
        for source, words, group in curation.rules:
            for row in np.flatnonzero(self.visible_types(answers) == curation.codes[curation.tree.heir(source)]):
                if participants.takes_part(participants.near_words(batch.mentions[int(row)], language), words):
                    answers.guides[row] = group
