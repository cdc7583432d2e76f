"""The types of a snapshot as a curator sees them, and the evidence for each."""

from functools import cached_property

import numpy as np

from ontograft.analysis import checks, records
from ontograft.analysis.audit import audit
from ontograft.analysis.counts import TRIGGERS, Counts
from ontograft.analysis.reopened import reopened
from ontograft.arrays import Floats, Ints, thinned, unit
from ontograft.curation.excerpts import excerpts, excerpts_at
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import trigger_counts
from ontograft.model import log
from ontograft.model.groups import PILE
from ontograft.model.mention import Mention
from ontograft.model.results import Proposal
from ontograft.views import Evidence, Excerpt, Neighbour, Overview, Question, TypeRow

EXAMPLES = 5
NEAREST = 3
# A type's examples are chosen among so many of its mentions.
CANDIDATES = 150


class Analysis:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.curation = snapshot.curation
        self.counts = Counts(snapshot)

    @cached_property
    def overview(self) -> Overview:
        """Without `undo` and `redo`, which differ between reviewers."""
        snapshot, curation = self.snapshot, self.curation
        aside = [id for id, removal in curation.tree.removals.items() if removal in ("rejected", "merged")]
        last_review = self.counts.last_review
        return Overview(
            revision=len(snapshot.log),
            types=tuple(map(self.row, snapshot.ontology.descend())),
            set_aside=tuple(map(self.row, aside)),
            periods=self.counts.trends.periods,
            mentions=int(snapshot.tally(PILE).sum()),
            leftovers=int(snapshot.tally(PILE)[0]),
            arrived=int(self.counts.arrived.sum()),
            conflicts=len(curation.conflicts),
            undo=None,
            redo=None,
            notes=snapshot.run.notes,
            unit=snapshot.run.recipe.unit,
            reopened=reopened(snapshot),
            reviewed=last_review > 0 and not any(isinstance(e, log.Added) for e in snapshot.log[last_review:]),
        )

    @cached_property
    def audit(self) -> list[Question]:
        return audit(self.snapshot)

    @cached_property
    def miscoded(self) -> list[Question]:
        return list(records.miscoded(self.snapshot)) if self.snapshot.of_records else []

    def row(self, id: str) -> TypeRow:
        curation, code = self.curation, self.curation.codes[id]
        type_ = self.snapshot.ontology.get(id) or curation.tree.types[id]
        draft = curation.drafts.get(id) if type_.new else None
        # The mentions of a type that was retired without a replacement are leftovers, and are counted there.
        size = 0 if curation.tree.removals.get(id) == "retired" else int(self.counts.sizes[code])
        confidence = None
        if draft:
            # A place that the curator chose is certain.
            confidence = draft.confidence if curation.tree.types[id].parent == draft.parent else 1.0
        return TypeRow(
            id=id,
            name=type_.name,
            parent=curation.tree.adoptive_parent(type_.parent),
            standing=curation.standing(id),
            definition=type_.definition,
            size=size,
            total=self.counts.totals[id] or size,
            labelled=int(self.counts.labelled[code]),
            triggers=tuple(self.counts.triggers.get(code, ())),
            trend=self.counts.trends.trend(code),
            arrived=min(size, int(self.counts.arrived[code])),
            fresh=type_.new and id in self.counts.fresh,
            confidence=confidence,
            weak=bool(draft and draft.weak and draft.name == type_.name),
            replaced_by=curation.tree.successor_in_use(type_.replaced_by)
            if id in curation.tree.removals
            else type_.replaced_by,
            documents=int(self.counts.documents[code]),
            sources=int(self.counts.sources[code]),
        )

    def evidence(self, id: str) -> Evidence:
        snapshot, groups = self.snapshot, self._supporting(id)
        positions = snapshot.positions(groups)
        typical = self._typical(id, EXAMPLES)
        neighbours = (*self.nearest(id), *self.nearest(id, new=True))
        return Evidence(
            type=self.row(id),
            documents=_distinct(snapshot.index.document[positions]),
            sources=_distinct(snapshot.index.source[positions]),
            typical=typical,
            borderline=tuple(m for m in self._borderline(positions) if m not in typical)[:EXAMPLES],
            nearest=tuple(Neighbour(other, similarity, self._typical(other, 2)) for other, similarity in neighbours),
            likely_parents=self._likely_parents(id),
            precision=checks.precision(snapshot, id),
            agreements=checks.agreements(snapshot, id),
        )

    @cached_property
    def proposals(self) -> tuple[Proposal, ...]:
        ontology = self.snapshot.ontology
        proposals = [self._proposal(id) for id, type_ in ontology.items() if type_.new and not type_.deprecated]
        sizes, codes = self.counts.sizes, self.curation.codes
        return tuple(sorted(proposals, key=lambda p: (not sizes[codes[p.id]], p.weak, -p.documents)))

    def nearest(self, id: str, new: bool = False) -> tuple[tuple[str, float], ...]:
        """The given types most like this one, or with `new` the other new types."""
        groups, typed = self._supporting(id, labelled=True), self.snapshot.typed
        centroid = typed.centroid(groups) if len(groups) else typed.centres[self.curation.codes[id]]
        codes = self._comparable[new]
        codes = codes[codes != self.curation.codes[id]]
        similarities = (typed.centres if new else self._known_centres)[codes] @ centroid
        best = np.argsort(-similarities, kind="stable")[: NEAREST if centroid.any() else 0]
        return tuple((self.curation.ids[codes[n]] or "", round(float(similarities[n]), 2)) for n in best)

    def _proposal(self, id: str) -> Proposal:
        snapshot, row, type_ = self.snapshot, self.row(id), self.snapshot.ontology[id]
        positions = snapshot.positions(self._supporting(id))
        documents = snapshot.index.document[positions]
        return Proposal(
            id=id,
            name=row.name,
            parent=type_.parent or "",
            definition=row.definition or "",
            size=len(positions),
            confidence=row.confidence or 0.0,
            triggers=tuple(trigger_counts(snapshot, positions)[:TRIGGERS]),
            examples=self._examples(positions, EXAMPLES),
            nearest=self.nearest(id),
            likely_parents=self._likely_parents(id),
            weak=row.weak,
            children=tuple(snapshot.ontology.children(id)),
            status=type_.status or "proposed",
            # A mention that names no document counts as one.
            documents=_distinct(documents) + int((documents == 0).sum()),
        )

    def _supporting(self, id: str, labelled: bool = False) -> Ints:
        """A type's groups. A new parent has no mentions of its own, and those below it are its evidence."""
        snapshot = self.snapshot
        groups = snapshot.groups_of(id, labelled)
        if len(groups) or id not in snapshot.ontology or not snapshot.ontology[id].new:
            return groups
        return np.concatenate([snapshot.groups_of(below, labelled) for below in snapshot.ontology.descend(id)])

    def _examples(self, positions: Ints, count: int) -> tuple[Mention, ...]:
        if not len(positions):
            return ()
        return self.snapshot.batch(thinned(positions, CANDIDATES)).typical(count)

    def _typical(self, id: str, count: int) -> tuple[Excerpt, ...]:
        """From the pile, and from the labelled mentions where the pile has too few."""
        snapshot, groups = self.snapshot, self._supporting(id)
        if snapshot.sizes[groups].sum() < count:
            groups = self._supporting(id, labelled=True)
        positions = snapshot.positions(groups)
        positions = thinned(positions, CANDIDATES * count // EXAMPLES)
        stored = {one.mention: one for one in snapshot.stored(positions)}
        return tuple(excerpts(snapshot, [stored[mention] for mention in self._examples(positions, count)]))

    def _borderline(self, positions: Ints) -> tuple[Excerpt, ...]:
        """A mention from each of the undecided groups that are furthest from the type's middle."""
        snapshot = self.snapshot
        groups, firsts = np.unique(snapshot.index.group[positions], return_index=True)
        if not len(groups):
            return ()
        fits = snapshot.groups.means[groups] @ snapshot.typed.centroid(groups)
        # A word that the type has often matters more than one that it has once.
        order = np.argsort(fits - 0.05 * np.log(snapshot.sizes[groups]), kind="stable")[: (len(groups) + 1) // 2]
        undecided = order[~self.curation.decided[groups[order]]]
        return excerpts_at(snapshot, positions[firsts[undecided[: 2 * EXAMPLES]]])

    def _likely_parents(self, id: str) -> tuple[tuple[str, float], ...]:
        tree, draft = self.curation.tree, self.curation.drafts.get(id)
        offered = draft.likely_parents if draft and tree.in_use(id) and tree.types[id].new else ()
        return tuple(pair for pair in offered if tree.in_use(pair[0]) and pair[0] != self.snapshot.ontology[id].parent)

    @cached_property
    def _comparable(self) -> dict[bool, Ints]:
        """The codes of the given types, and of the new ones, that have a vector."""
        ontology, centres = self.snapshot.ontology, self.snapshot.typed.centres
        usable = [id for id, type_ in sorted(ontology.items()) if type_.parent is not None and not type_.deprecated]
        codes = np.array([self.curation.codes[id] for id in usable], int)
        is_new, has_vector = np.array([ontology[id].new for id in usable], bool), centres[codes].any(axis=1)
        return {new: codes[has_vector & (is_new == new)] for new in (False, True)}

    @cached_property
    def _known_centres(self) -> Floats:
        """By labels, names and decisions alone, so that wrongly typed mentions do not count."""
        trusted = self.snapshot.typed.summed((self.snapshot.kinds != PILE) | self.curation.decided)
        return np.where(trusted.any(axis=1, keepdims=True), unit(trusted), self.snapshot.typed.centres)


def _distinct(values: Ints) -> int:
    """How many there are but 0, which stands for none."""
    return int(np.count_nonzero(np.unique(values)))
