"""Gives types to text that the project has not seen, and scores itself on it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import msgspec

from ontograft import formats
from ontograft._util.files import PathLike
from ontograft._util.progress import track
from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.errors import InputError
from ontograft.formats import typed_table
from ontograft.formats.destination import destination
from ontograft.formats.mentions import MentionSource
from ontograft.model.mention import Mention, Sentence
from ontograft.model.results import Assignment, TypedMention
from ontograft.project.queries import QueryMethods
from ontograft.project.typed_rows import USUAL_PRECISION, TypedRows
from ontograft.store import database, mentions
from ontograft.store.spool import Spool
from ontograft.update.inputs import read_scored, read_unseen

if TYPE_CHECKING:
    from ontograft.detection import TriggerFinder

ASSIGN_FORMATS = ("jsonl", *typed_table.FORMATS)


class AssignMethods(QueryMethods):
    _finder: "tuple[int, TriggerFinder] | None" = None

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
        with database.explained():
            for shard in self._typed(self._unseen(mentions, reading, keep_rows=False)[0], nearest):
                yield [typed.assignment for typed in shard]

    def assign_table(
        self, source: MentionSource, *, nearest: bool = False, precision: float | None = None, **reading: Any
    ) -> list[dict[str, Any]]:
        """The input's own rows, each with its type's id, name and path, its score, the runner-up and the evidence.

        Raw text gives a row for each trigger. With a `precision`, records also get `needs_review` and `sure_of`.
        """
        with database.explained():
            return list(self._typed_rows(source, nearest, precision, reading, keep_rows=True).table())

    def assign_to(
        self,
        source: MentionSource,
        out: PathLike | BinaryIO,
        table_format: str | None = None,
        *,
        nearest: bool = False,
        precision: float | None = None,
        force: bool = False,
        **reading: Any,
    ) -> None:
        """Write `assign_table` as csv, tsv, xlsx or parquet, or else a JSON line for each answer.

        Without a `table_format`, the ending of `out` decides. `force` replaces a file that is no earlier output.
        """
        ending = Path(out).suffix.lower()[1:] if isinstance(out, str | os.PathLike) else ""
        format = formats.check_format(table_format or (ending if ending in ASSIGN_FORMATS else "jsonl"), ASSIGN_FORMATS)
        with database.explained(), destination(out, force=force, inputs=source) as stream:
            rows = self._typed_rows(source, nearest, precision, reading, keep_rows=format != "jsonl")
            if format == "jsonl":
                stream.writelines(msgspec.json.encode(line) + b"\n" for line in rows.lines())
            else:
                typed_table.write(format, rows.table, rows.columns, stream)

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
        scored = read_scored(mentions, self._how_to_read(reading), self._services.note)
        labels = [(key.types.get(m.id) if key else None) or m.type for m in scored]
        if None in labels:
            cause = f"Mention {scored[labels.index(None)].id!r} has no gold type."
            raise InputError(cause, 'Give each mention a "type", or give --gold a file that lists it.')
        with self._reading() as snapshot:
            base, ontology, tree = snapshot.trees[-1], snapshot.ontology, snapshot.curation.tree
        ids = {label: evaluation.given_id(base, label) for label in set(labels) if label}
        ids = {label: tree.successor_in_use(id) or id for label, id in ids.items()}
        ids |= {label: label for label in (key.new if key else ())}
        paths = key.paths_in(base) if key else {}
        scorer = evaluation.bertscorer(bertscore) if bertscore else None
        answers = (answer for shard in self._typed(Spool(scored), nearest=False) for answer in shard)
        pairs = [(answer.type, ids[label or ""]) for answer, label in zip(answers, labels, strict=True)]
        scores = evaluation.score(ontology, pairs, paths or None, snapshot.run.all_new)
        if scorer:
            scores["bertscore"] = scorer(evaluation.matched_names(ontology, pairs, paths))
        return scores

    def _unseen(self, source: MentionSource, options: dict[str, Any], keep_rows: bool) -> tuple[Spool, bool]:
        """The mentions to type, and whether any were found in raw text."""
        self._services.connect()
        unseen, raw, rows = read_unseen(source, self._how_to_read(options), self._services.note, keep_rows)
        if raw:
            from ontograft.detection.raw_text import mentions_of

            detected = mentions_of(raw, self._trigger_finder())
            unseen.extend(
                msgspec.structs.replace(m, row=row)
                for m in detected
                for row in rows.get(Sentence(m.text, m.document or "", m.offset or 0, m.date, m.source), [None])
            )
        return unseen, bool(raw)

    def _trigger_finder(self) -> "TriggerFinder":
        from ontograft.detection import TriggerFinder

        with self._reading() as snapshot:
            if self._finder is None or self._finder[0] != snapshot.facts.generation:
                self._finder = snapshot.facts.generation, TriggerFinder(self.labelled, self._services.for_detection)
            return self._finder[1]

    def _typed_rows(
        self, source: MentionSource, nearest: bool, precision: float | None, options: dict[str, Any], keep_rows: bool
    ) -> TypedRows:
        recipe = self.run.recipe
        if precision is not None and not recipe.has("classify"):
            raise InputError("This project's scores are no probabilities.", "--precision needs one made of records.")
        if precision is not None and not 0 < precision < 1:
            raise InputError(f"A precision of {precision} cannot be met.", "Give a share between 0 and 1, such as 0.9.")
        unseen, is_raw = self._unseen(source, options, keep_rows)
        with_grounds = keep_rows or recipe.has("classify")
        shards = self._typed(unseen, nearest, (precision or USUAL_PRECISION) if with_grounds else None)
        return TypedRows(shards, recipe.unit, is_raw, precision)

    def _typed(self, unseen: Spool, nearest: bool, precision: float | None = None) -> Iterator[list[TypedMention]]:
        self._services.check_legible(unseen.some_texts())
        for shard in track(unseen.shards(), "Assigning", unit="shards"):
            given = unseen.at(shard)
            with self._reading() as snapshot:
                predictor = self.predictor()
                stored = _stored_groups(snapshot, given, predictor.has_feedback)
            yield predictor.explain(given, nearest, stored, precision)


def _stored_groups(snapshot: Snapshot, given: list[Mention], has_feedback: bool) -> dict[int, int]:
    """By their rows, the groups of the mentions that keep the type which they have in the project.

    A record keeps it only where a person gave it, since the coder may have learnt more since it was stored.
    """
    if not snapshot.of_records and not snapshot.log and not has_feedback:
        return {}
    ids = [mention.id for mention in given]
    by_id = mentions.with_ids(snapshot.db, ids, labelled=False)
    if snapshot.of_records:
        by_id = {id: stored for id, stored in by_id.items() if snapshot.curation.decided[stored.group]}
        by_id |= mentions.with_ids(snapshot.db, ids, labelled=True)
    same = ((row, mention, by_id.get(mention.id)) for row, mention in enumerate(given))
    return {row: stored.group for row, mention, stored in same if stored and stored.mention.span == mention.span}
