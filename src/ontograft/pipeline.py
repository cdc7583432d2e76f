"""The one pipeline: represent, sort, cluster, place, name, define. Every recipe runs through it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, mode

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from ontograft.arrays import Bools, Floats, Ints
from ontograft.expansion import Assignment, Expansion, Model, Run
from ontograft.mention import Mention
from ontograft.ontology import Ontology
from ontograft.proposals import Finding, new_ids, propose, unique_names
from ontograft.services import Services
from ontograft.stages.cluster import Clusterer
from ontograft.stages.data import Batch, Known, Membership, Placement, Sorting
from ontograft.stages.define import Definer
from ontograft.stages.name import Namer
from ontograft.stages.place import Placer
from ontograft.stages.registry import build
from ontograft.stages.represent import Representer
from ontograft.stages.sort import Sorter


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The stages' matrices are small. More threads gain little, and wait on each other when the machine is busy."""
    with threadpool_limits(1, user_api="blas"):
        yield


@dataclass(frozen=True)
class Verdict:
    """What the fitted stages make of some mentions. A stage that had nothing to fit gives None."""

    batch: Batch
    sorting: Sorting | None
    membership: Membership | None


class Pipeline:
    """A recipe's stages, with what they have learnt. A stage is imported and built when it is first needed."""

    def __init__(self, run: Run, services: Services) -> None:
        self.run = run
        self.services = services
        self.states = services.states

    @_one_blas_thread()
    def grow(
        self, ontology: Ontology, labelled: Sequence[Mention], pile: Sequence[Mention], count: int | None
    ) -> Expansion:
        """Fit every stage, and propose `count` new types, or as many as seem to be missing."""
        labelled, pile, tree = _in_fixed_order(labelled), _in_fixed_order(pile), _sorted_tree(ontology)
        self.states["represent"], vectors = self._representer.fit(tree, [*labelled, *pile], self.services)
        known = Known(tree, Batch(labelled, vectors[: len(labelled)]), self._represent)
        batch = Batch(pile, vectors[len(labelled) :])

        sorting = None
        if not self.run.all_new and known.usable.any():
            self.states["sort"] = self._sorter.fit(known, batch, self.services)
            sorting = self._sorter.apply(self.states["sort"], batch, self.services)
        pool = batch if sorting is None else batch.take(np.flatnonzero(~sorting.is_known))
        if len(pool):
            possible = count and min(count, len(pool))
            self.states["cluster"] = self._clusterer.fit(known, pool, possible, self.services)
        verdict = self._cluster(batch, sorting)
        if verdict.batch is not batch:
            known = Known(tree, self._cluster(known.examples, None).batch, self.embed)
            vectors = np.concatenate([known.examples.vectors, verdict.batch.vectors])

        members = self._members(verdict)
        if count and len(members) < count:
            self.services.note(f"Asked for {count} new types, but the mentions support only {len(members)}.")
        findings = self._describe(known, [verdict.batch.take(rows) for rows in members.values()])
        ids = new_ids(ontology, self.run.prefix, self.run.base_iri, len(findings))
        id_of_cluster = dict(zip(members, ids, strict=False))
        clusters = 0 if verdict.membership is None else verdict.membership.scores.shape[1]
        model = Model(self.states, tuple(known.types), tuple(map(id_of_cluster.get, range(clusters))))
        proposals = propose(known, findings, ids)
        run = msgspec.structs.replace(self.run, models=self.services.models, notes=tuple(self.services.notes))
        return Expansion(run, ontology, labelled, pile, tuple(self.decide(verdict, model)), proposals, model, vectors)

    @_one_blas_thread()
    def judge(self, mentions: Sequence[Mention]) -> Verdict:
        batch = Batch(mentions, self._represent(mentions))
        sorting = self._sorter.apply(self.states["sort"], batch, self.services) if "sort" in self.states else None
        return self._cluster(batch, sorting)

    def embed(self, mentions: Sequence[Mention]) -> Floats:
        """Vectors in the space in which clusters are placed."""
        return self._cluster(Batch(mentions, self._represent(mentions)), None).batch.vectors

    def decide(self, verdict: Verdict, model: Model) -> list[Assignment]:
        """Give each mention a known type, a new type or none."""
        types = np.full(len(verdict.batch), None, object)
        scores = np.zeros(len(types))
        proposed = [cluster for cluster, id in enumerate(model.cluster_types) if id is not None]
        if verdict.membership is not None and proposed:
            best = np.array(proposed)[verdict.membership.scores[:, proposed].argmax(axis=1)]
            rows = np.flatnonzero(self._fitting(verdict))
            types[rows] = np.array(model.cluster_types, object)[best[rows]]
            scores[rows] = verdict.membership.scores[rows, best[rows]]
        if verdict.sorting is not None:
            rows = np.flatnonzero(verdict.sorting.is_known)
            types[rows] = np.array(model.known_types, object)[verdict.sorting.types[rows]]
            scores[rows] = verdict.sorting.scores[rows]
        answers = zip(verdict.batch.mentions, types, scores.round(3).tolist(), strict=True)
        return [Assignment(mention.id, type_, score) for mention, type_, score in answers]

    def known(self, expansion: Expansion) -> Known:
        """The given tree and its examples, as the placing stage saw them."""
        examples = Batch(expansion.labelled, expansion.vectors[: len(expansion.labelled)])
        return Known(_sorted_tree(expansion.base), examples, self.embed)

    def place(self, known: Known, clusters: Sequence[Batch]) -> list[Placement]:
        placer: Placer = build("place", self.run.recipe.steps["place"])
        if "place" not in self.states:
            self.states["place"] = placer.fit(known, self.services)
        return placer.apply(self.states["place"], known, clusters, self.services)

    def _represent(self, mentions: Sequence[Mention]) -> Floats:
        return self._representer.apply(self.states["represent"], mentions, self.services)

    def _cluster(self, batch: Batch, sorting: Sorting | None) -> Verdict:
        if "cluster" not in self.states:
            return Verdict(batch, sorting, None)
        membership = self._clusterer.apply(self.states["cluster"], batch, self.services)
        if membership.vectors is not None:
            batch = Batch(batch.mentions, membership.vectors)
        return Verdict(batch, sorting, membership)

    def _fitting(self, verdict: Verdict) -> Bools:
        """Which mentions belong to their best cluster."""
        fitting = np.ones(len(verdict.batch), bool)
        if verdict.membership is not None and verdict.membership.fits is not None and not self.run.all_new:
            fitting &= verdict.membership.fits
        return fitting if verdict.sorting is None else fitting & ~verdict.sorting.is_known

    def _members(self, verdict: Verdict) -> dict[int, Ints]:
        """The rows of each cluster that won any, the largest cluster first."""
        if verdict.membership is None or not verdict.membership.scores.size:
            return {}
        best = np.where(self._fitting(verdict), verdict.membership.scores.argmax(axis=1), -1)
        members = {cluster: np.flatnonzero(best == cluster) for cluster in np.unique(best[best >= 0]).tolist()}
        return dict(sorted(members.items(), key=lambda item: (-len(item[1]), item[1][0])))

    def _describe(self, known: Known, clusters: list[Batch]) -> list[Finding]:
        """Place, name and define the clusters. The new parents that they need come after them."""
        if not clusters:
            return []
        placements = self.place(known, clusters)
        branches: dict[int, list[int]] = {}
        for number, placement in enumerate(placements):
            if placement.branch is not None:
                branches.setdefault(placement.branch, []).append(number)
        for numbers in branches.values():
            clusters.append(Batch.join([clusters[number] for number in numbers]))
            confidence = fmean(placements[number].confidence for number in numbers)
            placements.append(
                Placement(mode(placements[number].parent for number in numbers), confidence, children=tuple(numbers))
            )
        namer: Namer = build("name", self.run.recipe.steps["name"])
        definer: Definer = build("define", self.run.recipe.steps["define"])
        namings = unique_names(namer.apply(known, clusters, placements, self.services), known.ontology)
        definitions = definer.apply(known, clusters, placements, [naming.name for naming in namings], self.services)
        findings = (Finding(*parts) for parts in zip(clusters, placements, namings, definitions, strict=True))
        # A new parent that has no telling name is a grab-bag, and worth having only where there is no other.
        return [f for f in findings if not (f.placement.children and f.naming.weak and known.usable.any())]

    @cached_property
    def _representer(self) -> Representer:
        representer: Representer = build("represent", self.run.recipe.steps["represent"])
        return representer

    @cached_property
    def _sorter(self) -> Sorter:
        sorter: Sorter = build("sort", self.run.recipe.steps["sort"])
        return sorter

    @cached_property
    def _clusterer(self) -> Clusterer:
        clusterer: Clusterer = build("cluster", self.run.recipe.steps["cluster"])
        return clusterer


def _in_fixed_order(mentions: Sequence[Mention]) -> tuple[Mention, ...]:
    """The stages see mentions by content, so that the order of the input changes nothing."""
    return tuple(sorted(mentions, key=lambda m: (m.text, m.start, m.end, m.type or "", m.id)))


def _sorted_tree(ontology: Ontology) -> Ontology:
    return Ontology(ontology[id] for id in sorted(ontology))
