"""What a project shows of itself."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
from msgspec.structs import replace

from ontograft._util.blas import one_blas_thread
from ontograft.actions import SplitBy
from ontograft.analysis import checks
from ontograft.analysis.evidence import Analysis
from ontograft.analysis.questions import by_stake
from ontograft.analysis.search import Query
from ontograft.arrays import Floats, Ints, thinned
from ontograft.curation import splitting, suggestions
from ontograft.curation.editing import decisions
from ontograft.curation.excerpts import excerpts, excerpts_at
from ontograft.curation.snapshot import reviewer
from ontograft.errors import InputError
from ontograft.model.mention import Mention
from ontograft.model.results import Assignment, Proposal
from ontograft.project.base import Base
from ontograft.store import mentions
from ontograft.views import Decision, Evidence, Excerpt, Leftover, Matches, Overview, Part, Point, Question, Suggestion

PART_EXAMPLES = 3


class QueryMethods(Base):
    _analysis: Analysis | None = None
    _layout: tuple[int, Ints, Floats] | None = None

    @property
    def proposals(self) -> tuple[Proposal, ...]:
        """The new types in use, the best supported first, and after them any new parents."""
        with self._analysing() as analysis:
            return analysis.proposals

    @property
    def assignments(self) -> tuple[Assignment, ...]:
        """The type of every mention in the pile."""
        with self._reading() as snapshot:
            return tuple(
                Assignment(stored.mention.id, *answer)
                for shard in mentions.pile(snapshot.db, by_id=False)
                for stored, answer in zip(shard, snapshot.answers(shard), strict=True)
            )

    @property
    def pile(self) -> list[Mention]:
        """All mentions that came without a type, in the order of `assignments`."""
        with self._reading() as snapshot:
            return [stored.mention for shard in mentions.pile(snapshot.db, by_id=False) for stored in shard]

    @property
    def labelled(self) -> list[Mention]:
        """The labelled mentions, with the types that they have after all decisions."""
        with self._reading() as snapshot:
            return list(snapshot.labelled().mentions)

    @property
    def leftovers(self) -> list[Mention]:
        """The mentions of the pile that have no type."""
        with self._reading() as snapshot:
            return [stored.mention for stored in snapshot.stored(snapshot.positions_of(None))]

    @property
    def successors(self) -> dict[str, str | None]:
        """For each type that was merged away or rejected, the type that has its mentions, or None."""
        with self._reading() as snapshot:
            tree = snapshot.curation.tree
            return {id: tree.successor_in_use(id) for id, removal in tree.removals.items() if removal != "retired"}

    @property
    def splits(self) -> dict[str, str]:
        """For each type that a split made, the type that it came from."""
        with self._reading() as snapshot:
            return dict(snapshot.curation.splits)

    def overview(self, who: str | None = None) -> Overview:
        """`who` is the reviewer whose undo and redo it describes."""
        with self._analysing() as analysis:
            stacks, summaries = analysis.curation.stacks, analysis.curation.summaries
            last, undone = stacks.last(reviewer(who)), stacks.last_undone(reviewer(who))
            return replace(analysis.overview, undo=last and summaries[last.number], redo=summaries.get(undone or 0))

    def suggestions(self, who: str | None = None) -> tuple[Suggestion, ...]:
        """What `follow` would move after this reviewer's last decision."""
        with self._reading() as snapshot, one_blas_thread():
            return suggestions.listed(snapshot, reviewer(who))

    def evidence(self, type: str) -> Evidence:
        with self._analysing() as analysis:
            return analysis.evidence(analysis.snapshot.find_type(type, set_aside=True))

    def queue(self, limit: int = 50) -> list[Question]:
        """What to decide, the most useful first."""
        from ontograft.analysis.queue import queue

        with self._analysing() as analysis:
            return queue(analysis.snapshot, analysis.audit, limit)

    def audit(self) -> list[Question]:
        """What looks wrong in the given tree and its labels."""
        with self._analysing() as analysis:
            return sorted(analysis.audit + analysis.miscoded, key=by_stake)

    def history(self, limit: int | None = None) -> list[Decision]:
        """The log, the newest entry first."""
        with self._reading() as snapshot:
            return decisions(snapshot, snapshot.log[::-1][:limit])

    def excerpts(self, mention_ids: Iterable[str], missing_ok: bool = False) -> list[Excerpt]:
        with self._reading() as snapshot:
            return excerpts(snapshot, snapshot.find_mentions(mention_ids, missing_ok))

    def search(self, words: str = "", type: str | None = None, offset: int = 0, limit: int = 50) -> list[Excerpt]:
        """The mentions of `matches`."""
        return list(self.matches(words, type, offset, limit).mentions)

    def matches(self, words: str = "", type: str | None = None, offset: int = 0, limit: int = 50) -> Matches:
        """Mentions with all the words, and any "phrase in quotes", matching triggers first.

        A type narrows them to its branch. With a type alone: its mentions, the pile's surest first.
        """
        with self._reading() as snapshot:
            query = Query(words)
            rows = query.rows(snapshot, None if type is None else snapshot.find_type(type, set_aside=True))
            return Matches(len(rows), query.excerpts(snapshot, rows[offset : offset + limit]))

    def leftover_page(self, offset: int = 0, limit: int | None = 50) -> list[Leftover]:
        """Mentions without a type, each with the type that is nearest."""
        with self._reading() as snapshot:
            positions = snapshot.positions_of(None)[offset:][:limit]
            ids, groups = snapshot.curation.ids, snapshot.index.group[positions]
            rejected = [ids[code] for code in snapshot.curation.group_codes[groups]]
            nearest = [ids[code] for code in snapshot.typed.nearest_types(snapshot.vectors(positions))]
            return list(map(Leftover, excerpts_at(snapshot, positions), nearest, rejected))

    def parts(self, type: str, by: SplitBy = "sense", words: Iterable[str] = ()) -> list[Part]:
        """What a split of the type can take. A split by word offers the likeliest, or else these `words`."""
        with self._reading() as snapshot:
            pieces = splitting.pieces(snapshot, snapshot.find_type(type), by, [word.lower() for word in words])
            samples = [thinned(piece.positions, PART_EXAMPLES) for piece in pieces]
            shown = iter(excerpts_at(snapshot, np.concatenate([np.empty(0, np.intp), *samples])))
            return [
                Part(piece.key, piece.label, len(piece.positions), tuple(islice(shown, len(sample))), piece.suggested)
                for piece, sample in zip(pieces, samples, strict=True)
            ]

    def draw(self, type: str, size: int = 20, seed: int | None = None, who: str | None = None) -> list[Excerpt]:
        """A random sample of a type's mentions in the pile, for a spot check.

        Without a seed, a reviewer first gets the sample that another has judged, but not their verdicts.
        """
        if size < 1 or (seed or 0) < 0:
            raise InputError("A spot check needs a size from 1 up, and a seed from 0 up.")
        with self._reading() as snapshot:
            return checks.draw(snapshot, snapshot.find_type(type), size, seed, reviewer(who))

    def map(self) -> list[Point]:
        """A sample of the pile, laid out so that like mentions lie together. Decisions do not move the points."""
        from ontograft.analysis.map import layout

        with self._reading() as snapshot:
            if self._layout is None or self._layout[0] != snapshot.facts.generation:
                self._layout = (snapshot.facts.generation, *layout(snapshot))
            _, rows, places = self._layout
            shown = excerpts(snapshot, mentions.at(snapshot.db, rows))
            return [Point(x, y, excerpt) for (x, y), excerpt in zip(places.tolist(), shown, strict=True)]

    @contextmanager
    def _analysing(self) -> Iterator[Analysis]:
        with self._reading() as snapshot, one_blas_thread():
            if self._analysis is None or self._analysis.snapshot is not snapshot:
                self._analysis = Analysis(snapshot)
            yield self._analysis
