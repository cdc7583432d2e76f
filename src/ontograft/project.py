"""The one result object."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from msgspec.structs import replace

from ontograft import formats, store
from ontograft.arrays import Floats, group_sums, unit
from ontograft.errors import InputError
from ontograft.expansion import Assignment, Expansion, Proposal
from ontograft.files import PathLike
from ontograft.inputs import MentionSource, Reading, read_pile, read_scored
from ontograft.mention import Mention
from ontograft.ontology import Ontology
from ontograft.pipeline import Pipeline
from ontograft.progress import track
from ontograft.services import Services

SHARD = 20_000


class Project:
    """A grown ontology, the evidence for it, and the model that types further mentions."""

    def __init__(self, expansion: Expansion, services: Services) -> None:
        self.expansion = expansion
        services.states = expansion.model.states
        self.pipeline = Pipeline(expansion.run, services)

    @property
    def ontology(self) -> Ontology:
        """The given tree with the proposals in place."""
        return self.expansion.ontology

    @property
    def proposals(self) -> tuple[Proposal, ...]:
        """The new types, the best supported first, and after them any new parents."""
        return self.expansion.proposals

    @property
    def assignments(self) -> tuple[Assignment, ...]:
        """The type of every mention in the pile."""
        return self.expansion.assignments

    @property
    def leftovers(self) -> list[Mention]:
        """The mentions of the pile that fit no type."""
        return self.expansion.leftovers

    @property
    def notes(self) -> tuple[str, ...]:
        """What the run had to say about its input and its methods."""
        return self.expansion.run.notes

    def save(self, folder: PathLike, force: bool = False) -> None:
        """Write the project folder, whole or not at all. `force` replaces a project, never another folder."""
        store.save(self.expansion, Path(folder), force)

    def assign(self, mentions: MentionSource, *, nearest: bool = False, **reading: Any) -> list[Assignment]:
        """Type unseen mentions, in input order. With `nearest`, one that fits no type gets the nearest, scored 0."""
        notes: list[str] = []
        pile = read_pile(mentions, Reading(**reading), notes)
        self._tell(notes)
        return list(self._assign(pile, nearest))

    def nearest_to_leftovers(self) -> list[tuple[Mention, str | None]]:
        """Each leftover with the type that is nearest to it."""
        rows = [row for row, found in enumerate(self.assignments) if found.type is None]
        vectors = self.expansion.vectors[len(self.expansion.labelled) :][rows]
        return list(zip(self.leftovers, self._nearest(vectors), strict=True))

    def evaluate(
        self, mentions: MentionSource, gold: PathLike | None = None, *, bertscore: str | None = None, **reading: Any
    ) -> dict[str, float]:
        """Score the project on mentions whose types, given with them or in `gold`, may lie outside the tree.

        `bertscore` names the model with which to add BERTScore.
        """
        from ontograft import evaluation

        if bertscore and gold is None:
            raise InputError("BERTScore compares names with their true paths.", "Give these with --gold.")
        key = None if gold is None else evaluation.read_gold(gold)
        notes: list[str] = []
        scored = read_scored(mentions, Reading(**reading), notes)
        self._tell(notes)
        labels = [(key.types.get(m.id) if key else None) or m.type for m in scored]
        if None in labels:
            cause = f"Mention {scored[labels.index(None)].id!r} has no gold type."
            raise InputError(cause, 'Give each mention a "type", or give --gold a file that lists it.')
        ids = {label: evaluation.given_id(self.expansion.base, label) for label in set(labels) if label}
        ids |= {label: label for label in (key.new if key else ())}
        paths = key.paths_in(self.expansion.base) if key else {}
        scorer = evaluation.bertscorer(bertscore) if bertscore else None
        answers = self._assign(scored, nearest=False)
        pairs = [(answer.type, ids[label or ""]) for answer, label in zip(answers, labels, strict=True)]
        scores = evaluation.score(self.ontology, pairs, paths or None, self.expansion.run.all_new)
        if scorer:
            scores["bertscore"] = scorer(evaluation.matched_names(self.ontology, pairs, paths))
        return scores

    def export(self, format: str, out: PathLike | BinaryIO, *, accepted: bool = False, additions: bool = False) -> None:
        """Write the ontology or the typed pile. `accepted` leaves out the proposals that still await a decision."""
        ontology = self.ontology
        if accepted:
            kept = (proposal.as_type() for proposal in self.proposals if proposal.status == "accepted")
            ontology = self.expansion.base.grown(kept, ontology.prefixes)
        typed = sorted(zip(self.expansion.pile, self.assignments, strict=True), key=lambda pair: pair[0].id)
        mentions = (
            (replace(mention, type=found.type), found.score) if found.type in ontology else (mention, None)
            for mention, found in typed
        )
        formats.export(format, ontology, mentions, out, additions=additions)

    def _assign(self, mentions: Sequence[Mention], nearest: bool) -> Iterator[Assignment]:
        self.pipeline.services.check_legible([mention.text for mention in mentions])
        for first in track(range(0, len(mentions), SHARD), "Assigning", unit="shards"):
            verdict = self.pipeline.judge(mentions[first : first + SHARD])
            answers = self.pipeline.decide(verdict, self.expansion.model)
            if nearest:
                types = self._nearest(verdict.batch.vectors)
                answers = [replace(a, type=a.type or type_) for a, type_ in zip(answers, types, strict=True)]
            yield from answers

    def _nearest(self, vectors: Floats) -> list[str | None]:
        ids, centres = self._centres
        return [ids[best] for best in (vectors @ centres.T).argmax(axis=1)] if ids else [None] * len(vectors)

    @cached_property
    def _centres(self) -> tuple[list[str], Floats]:
        """The types that have mentions, and a unit vector for each."""
        types = [*(mention.type for mention in self.expansion.labelled), *(found.type for found in self.assignments)]
        rows = [row for row, type_ in enumerate(types) if type_ is not None]
        ids, groups = np.unique(np.array(types, object)[rows], return_inverse=True)
        return ids.tolist(), unit(group_sums(unit(self.expansion.vectors[rows]), groups, len(ids)))

    def _tell(self, notes: list[str]) -> None:
        for note in notes:
            self.pipeline.services.note(note)

    def __repr__(self) -> str:
        return f"<Project: {len(self.proposals)} proposals from {len(self.expansion.pile)} mentions>"
