"""Decided records vote on those like them, and the classifier's probabilities count as some more votes."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct

from ontograft.arrays import by_blocks, group_sums, unit
from ontograft.model.recipe import Unit
from ontograft.stages.data import Answers, Batch
from ontograft.stages.services import Services
from ontograft.stages.typed_groups import TypedGroups

Positive = Annotated[float, Meta(gt=0)]


class Method(Struct, frozen=True):
    """A decided record has one vote on its copy, and e times less for each `kernel_width` of cosine distance."""

    units: ClassVar[tuple[Unit, ...]] = ("record",)

    kernel_width: Positive = 0.1
    classifier_votes: Positive = 0.08

    def apply(self, groups: TypedGroups, batch: Batch, answers: Answers, services: Services) -> Answers:
        voters = np.flatnonzero((groups.decided | groups.held) & ~groups.by_rule & (groups.sizes > 0))
        if answers.probabilities is None or not len(voters):
            return answers
        vectors, codes, count = unit(batch.vectors), groups.types[voters], len(groups.in_use)
        means, sizes = groups.means[voters], groups.sizes[voters, None].astype(np.float32)
        votes = by_blocks(
            lambda block: group_sums(sizes * np.exp((means @ block.T - 1) / self.kernel_width), codes, count).T, vectors
        )
        totals = self.classifier_votes + votes.sum(axis=1, keepdims=True)
        probabilities = (self.classifier_votes * answers.probabilities + votes) / totals

        # A record whose likeliest type the votes have changed follows the nearest voter for that type.
        best, guides = probabilities.argmax(axis=1), answers.guides.copy()
        changed = (best != answers.probabilities.argmax(axis=1)) & np.isin(best, codes)
        for code in np.unique(best[changed]):
            rows, among = np.flatnonzero(changed & (best == code)), voters[codes == code]
            guides[rows] = among[(vectors[rows] @ groups.directions[among].T).argmax(axis=1)]
        scores = np.where(changed, probabilities.max(axis=1).round(3), answers.scores)
        return replace(answers, scores=scores, guides=guides, probabilities=probabilities)
