"""Gives types to mentions that the project has not seen, and scores itself on them."""

from collections.abc import Iterator
from typing import Any

from ontograft._util.files import PathLike
from ontograft._util.progress import track
from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.model.mention import Mention
from ontograft.model.results import Assignment
from ontograft.project.queries import QueryMethods
from ontograft.store import database, mentions
from ontograft.store.spool import Spool
from ontograft.update.inputs import MentionSource, Reading, read_pile, read_scored


class AssignMethods(QueryMethods):
    def predictor(self) -> Predictor:
        """What types mentions as the project stands now. Later changes do not reach it."""
        with self._reading() as snapshot:
            return Predictor(snapshot, self._pipeline)

    def assign(self, mentions: MentionSource, *, nearest: bool = False, **reading: Any) -> list[Assignment]:
        """Type unseen mentions, in input order. With `nearest`, one that fits no type gets the nearest, scored 0."""
        return [answer for shard in self.assign_in_shards(mentions, nearest=nearest, **reading) for answer in shard]

    def assign_in_shards(
        self, mentions: MentionSource, *, nearest: bool = False, **reading: Any
    ) -> Iterator[list[Assignment]]:
        """As `assign`, for more mentions than fit in memory. All input is checked before the first answer."""
        notes: list[str] = []
        self._services.connect()
        with database.explained():
            pile = read_pile(mentions, Reading(**reading), notes)
            self._tell(notes)
            yield from self._assign(pile, nearest)

    def evaluate(
        self, mentions: MentionSource, gold: PathLike | None = None, *, bertscore: str | None = None, **reading: Any
    ) -> dict[str, float]:
        """Score the project on mentions whose types, given with them or in `gold`, may lie outside the tree.

        `bertscore` names the model with which to add BERTScore.
        """
        from ontograft.analysis import evaluation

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
        with self._reading() as now:
            base, ontology, tree = now.trees[-1], now.ontology, now.curation.tree
        ids = {label: evaluation.given_id(base, label) for label in set(labels) if label}
        ids = {label: tree.heir(id) or id for label, id in ids.items()}
        ids |= {label: label for label in (key.new if key else ())}
        paths = key.paths_in(base) if key else {}
        scorer = evaluation.bertscorer(bertscore) if bertscore else None
        answers = (answer for shard in self._assign(Spool(scored), nearest=False) for answer in shard)
        pairs = [(answer.type, ids[label or ""]) for answer, label in zip(answers, labels, strict=True)]
        scores = evaluation.score(ontology, pairs, paths or None, now.facts.run.all_new)
        if scorer:
            scores["bertscore"] = scorer(evaluation.matched_names(ontology, pairs, paths))
        return scores

    def _assign(self, pile: Spool, nearest: bool) -> Iterator[list[Assignment]]:
        self._services.check_legible(pile.some_texts())
        for shard in track(pile.shards(), "Assigning", unit="shards"):
            given = pile.at(shard)
            with self._reading() as snapshot:
                predictor = self.predictor()
                # Until something is decided or added, the stages give a mention of the pile the type that it has there.
                stored = _stored_groups(snapshot, given) if snapshot.log or predictor.has_feedback else {}
            yield predictor.assign(given, nearest, stored)


def _stored_groups(snapshot: Snapshot, given: list[Mention]) -> dict[int, int]:
    """The group of each of these mentions that the pile has too, by its row."""
    in_pile = mentions.with_ids(snapshot.db, (mention.id for mention in given), labelled=False)
    same = ((row, mention, in_pile.get(mention.id)) for row, mention in enumerate(given))
    return {row: stored.group for row, mention, stored in same if stored and stored.mention.span == mention.span}
