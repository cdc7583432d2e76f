"""The one pipeline: represent, sort, cluster, place, name, define. Every recipe runs through it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean, mode

import numpy as np
from threadpoolctl import ThreadpoolController

from ontograft.arrays import Bools, Floats, Ints
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Recipe, Run
from ontograft.model.state import Model
from ontograft.stages.cluster import Clusterer
from ontograft.stages.data import Batch, Known, Membership, Placement, Sorting
from ontograft.stages.define import Definer
from ontograft.stages.drafts import Finding, unique_names
from ontograft.stages.name import Namer
from ontograft.stages.place import Placer
from ontograft.stages.registry import build
from ontograft.stages.represent import Representer
from ontograft.stages.services import Services
from ontograft.stages.sort import Sorter


@cache
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The stages' matrices are small. More threads gain little, and wait on each other when the machine is busy."""
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True)
class Prediction:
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

    def fit_representer(self, ontology: Ontology, mentions: Sequence[Mention]) -> Floats:
        self.states["represent"], vectors = self._representer.fit(sorted_tree(ontology), mentions, self.services)
        return vectors

    def represent(self, mentions: Sequence[Mention]) -> Floats:
        return self._representer.apply(self.states["represent"], mentions, self.services)

    def fit(self, known: Known, pile: Batch, count: int | None) -> Prediction:
        """Fit the sorter and the clusterer, for `count` new types or as many as seem to be missing."""
        sorting = None
        for stage in ("sort", "cluster"):
            self.states.pop(stage, None)
        if not self.run.all_new and known.usable.any():
            self.states["sort"] = self._sorter.fit(known, pile, self.services)
            sorting = self._sorter.apply(self.states["sort"], pile, self.services)
        pool = pile if sorting is None else pile.take(np.flatnonzero(~sorting.is_known))
        if len(pool):
            self.states["cluster"] = self._clusterer.fit(known, pool, count and min(count, len(pool)), self.services)
        return self._cluster(pile, sorting)

    def judge(self, batch: Batch) -> Prediction:
        sorting = self._sorter.apply(self.states["sort"], batch, self.services) if "sort" in self.states else None
        return self._cluster(batch, sorting)

    def refined(self, batch: Batch, own_space: bool) -> Batch:
        """With vectors in the space in which clusters are placed, which a clusterer may have of its own."""
        return self._cluster(batch, None).batch if own_space else batch

    def embed(self, mentions: Sequence[Mention], own_space: bool) -> Floats:
        return self.refined(Batch(mentions, self.represent(mentions)), own_space).vectors

    def decide(self, prediction: Prediction, model: Model) -> tuple[list[str | None], Floats]:
        """Give each mention a known type, a new type or none, and a score."""
        types = np.full(len(prediction.batch), None, object)
        scores = np.zeros(len(types))
        proposed = [cluster for cluster, id in enumerate(model.cluster_types) if id is not None]
        if prediction.membership is not None and proposed:
            best = np.array(proposed)[prediction.membership.scores[:, proposed].argmax(axis=1)]
            stands_for_one = self.run.all_new | (best == prediction.membership.scores.argmax(axis=1))
            rows = np.flatnonzero(self._fitting(prediction) & stands_for_one)
            types[rows] = np.array(model.cluster_types, object)[best[rows]]
            scores[rows] = prediction.membership.scores[rows, best[rows]]
        if prediction.sorting is not None:
            rows = np.flatnonzero(prediction.sorting.is_known)
            types[rows] = np.array(model.known_types, object)[prediction.sorting.types[rows]]
            scores[rows] = prediction.sorting.scores[rows]
        return types.tolist(), scores.round(3)

    def members(self, prediction: Prediction) -> dict[int, Ints]:
        """The rows of each cluster that won any, the largest cluster first."""
        if prediction.membership is None or not prediction.membership.scores.size:
            return {}
        best = np.where(self._fitting(prediction), prediction.membership.scores.argmax(axis=1), -1)
        members = {cluster: np.flatnonzero(best == cluster) for cluster in np.unique(best[best >= 0]).tolist()}
        counts = prediction.batch.counts
        return dict(sorted(members.items(), key=lambda item: (-counts[item[1]].sum(), item[1][0])))

    def place(self, known: Known, clusters: Sequence[Batch]) -> list[Placement]:
        placer: Placer = build("place", self.run.recipe.steps["place"])
        if "place" not in self.states:
            self.states["place"] = placer.fit(known, self.services)
        return placer.apply(self.states["place"], known, clusters, self.services)

    def describe(self, known: Known, clusters: list[Batch], new_parents: bool) -> list[Finding]:
        """Place, name and define the clusters. Any new parents that they need come after them."""
        if not clusters:
            return []
        self.states.pop("place", None)
        placements = self.place(known, clusters)
        branches: dict[int, list[int]] = {}
        for number, placement in enumerate(placements):
            if new_parents and placement.branch is not None:
                branches.setdefault(placement.branch, []).append(number)
        for numbers in branches.values():
            clusters.append(Batch.join([clusters[number] for number in numbers]))
            confidence = fmean(placements[number].confidence for number in numbers)
            placements.append(
                Placement(mode(placements[number].parent for number in numbers), confidence, children=tuple(numbers))
            )
        findings = self.name(known, clusters, placements, self.run.recipe)
        # A new parent that has no telling name is a grab-bag, and worth having only where there is no other.
        return [f for f in findings if not (f.placement.children and f.naming.weak and known.usable.any())]

    def name(
        self, known: Known, clusters: Sequence[Batch], placements: Sequence[Placement], recipe: Recipe
    ) -> list[Finding]:
        namer: Namer = build("name", recipe.steps["name"])
        definer: Definer = build("define", recipe.steps["define"])
        taken = (type_.name for type_ in known.ontology.values())
        namings = unique_names(namer.apply(known, clusters, placements, self.services), taken)
        definitions = definer.apply(known, clusters, placements, [naming.name for naming in namings], self.services)
        return [Finding(*parts) for parts in zip(clusters, placements, namings, definitions, strict=True)]

    def _cluster(self, batch: Batch, sorting: Sorting | None) -> Prediction:
        if "cluster" not in self.states:
            return Prediction(batch, sorting, None)
        membership = self._clusterer.apply(self.states["cluster"], batch, self.services)
        if membership.vectors is not None:
            batch = Batch(batch.mentions, membership.vectors, None, batch.weights)
        return Prediction(batch, sorting, membership)

    def _fitting(self, prediction: Prediction) -> Bools:
        """Which mentions belong to their best cluster."""
        fitting = np.ones(len(prediction.batch), bool)
        if prediction.membership is not None and prediction.membership.fits is not None and not self.run.all_new:
            fitting &= prediction.membership.fits
        return fitting if prediction.sorting is None else fitting & ~prediction.sorting.is_known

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


def sorted_tree(ontology: Ontology) -> Ontology:
    """The stages see types by id, so that the order of the input changes nothing."""
    return Ontology(ontology[id] for id in sorted(ontology))
