"""What a project shows of itself."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np

from ontograft._util.blas import one_blas_thread
from ontograft.actions import SplitBy
from ontograft.analysis.evidence import Analysis
from ontograft.arrays import Floats, Ints
from ontograft.curation import splitting
from ontograft.curation.editing import decisions
from ontograft.errors import InputError
from ontograft.model.mention import Mention
from ontograft.model.results import Assignment, Proposal
from ontograft.project.base import Base
from ontograft.store import mentions
from ontograft.views import Decision, Evidence, Excerpt, Leftover, Overview, Part, Point, Question

MOST_PARTS, MOST_SEARCH_WORDS = 40, 50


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
        with self._reading() as now:
            return tuple(
                Assignment(stored.mention.id, *answer)
                for shard in mentions.pile(now.db, by_id=False)
                for stored, answer in zip(shard, now.answers(shard), strict=True)
            )

    @property
    def pile(self) -> list[Mention]:
        """All mentions that came without a type, in the order of `assignments`."""
        with self._reading() as now:
            return [stored.mention for shard in mentions.pile(now.db, by_id=False) for stored in shard]

    @property
    def labelled(self) -> list[Mention]:
        """The labelled mentions, with the types that they have after all decisions."""
        with self._reading() as now:
            return list(now.labelled().mentions)

    @property
    def leftovers(self) -> list[Mention]:
        """The mentions of the pile that have no type."""
        with self._reading() as now:
            return [stored.mention for stored in now.stored(now.positions(now.groups_of(None)))]

    @property
    def successors(self) -> dict[str, str | None]:
        """For each type that was merged away or rejected, the type that has its mentions, or None."""
        with self._reading() as now:
            tree = now.curation.tree
            return {id: tree.heir(id) for id, fate in tree.fates.items() if fate != "retired"}

    @property
    def splits(self) -> dict[str, str]:
        """For each type that a split made, the type that it came from."""
        with self._reading() as now:
            return dict(now.curation.splits)

    def overview(self) -> Overview:
        with self._analysing() as analysis:
            return analysis.overview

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
            return list(analysis.audit)

    def history(self, limit: int | None = None) -> list[Decision]:
        """The log, the newest entry first."""
        with self._reading() as now:
            return decisions(now, now.log[::-1][:limit])

    def excerpts(self, mention_ids: Iterable[str]) -> list[Excerpt]:
        with self._reading() as now:
            return now.excerpts(now.find_mentions(mention_ids))

    def search(self, words: str = "", type: str | None = None, offset: int = 0, limit: int = 50) -> list[Excerpt]:
        """Mentions whose text has all the words. With a type alone: its mentions, the pile's surest first."""
        with self._reading() as now:
            groups = None if type is None else now.groups_of(now.find_type(type, set_aside=True), labelled=True)
            if not (wanted := words.encode(errors="replace").decode().split()[:MOST_SEARCH_WORDS]):
                found = np.arange(len(now.index.row)) if groups is None else now.positions(groups)
                order = np.lexsort((-now.index.score[found], now.kinds[now.index.group[found]]))
                return list(now.excerpts_at(found[order[offset : offset + limit]]))
            among = None if groups is None else set(groups.tolist())
            rows = (row for row, group in mentions.holding(now.db, wanted) if among is None or group in among)
            return now.excerpts(mentions.at(now.db, list(islice(rows, offset, offset + limit))))

    def leftover_page(self, offset: int = 0, limit: int | None = 50) -> list[Leftover]:
        """Mentions without a type, each with the type that is nearest."""
        with self._reading() as now:
            positions = now.positions(now.groups_of(None))[offset:][:limit]
            owners = [now.curation.ids[code] for code in now.curation.owners[now.index.group[positions]]]
            nearest = [now.curation.ids[code] for code in now.typed.nearest_types(now.vectors(positions))]
            return list(map(Leftover, now.excerpts_at(positions), nearest, owners))

    def parts(self, type: str, by: SplitBy = "sense") -> list[Part]:
        """What a split of the type can take."""
        with self._reading() as now:
            found = splitting.pieces(now, now.find_type(type), by)[:MOST_PARTS]
            shown = (now.excerpts_at(piece.positions[:: 1 + len(piece.positions) // 3][:3]) for piece in found)
            return [
                Part(p.key, p.label, len(p.positions), own, p.suggested) for p, own in zip(found, shown, strict=True)
            ]

    def draw(self, type: str, size: int = 20, seed: int | None = None) -> list[Excerpt]:
        """A random sample of a type's mentions in the pile, for a spot check."""
        if size < 1 or (seed or 0) < 0:
            raise InputError("A spot check needs a size from 1 up, and a seed from 0 up.")
        with self._reading() as now:
            positions = now.positions(now.groups_of(id := now.find_type(type)))
            if not len(positions):
                raise InputError(f"{now.name(id)} has no mention in the pile to check.")
            return list(now.excerpts_at(np.random.default_rng(seed).permutation(positions)[:size]))

    def map(self) -> list[Point]:
        """A sample of the pile, laid out so that like mentions lie together. Decisions do not move the points."""
        from ontograft.analysis.map import layout

        with self._reading() as now:
            if self._layout is None or self._layout[0] != now.facts.generation:
                self._layout = (now.facts.generation, *layout(now))
            _, rows, places = self._layout
            shown = now.excerpts(mentions.at(now.db, rows))
            return [Point(x, y, excerpt) for (x, y), excerpt in zip(places.tolist(), shown, strict=True)]

    @contextmanager
    def _analysing(self) -> Iterator[Analysis]:
        with self._reading() as now, one_blas_thread():
            if self._analysis is None or self._analysis.snapshot is not now:
                self._analysis = Analysis(now)
            yield self._analysis
