"""The one pipeline, through which every recipe runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, mode
from typing import TYPE_CHECKING, Any

import numpy as np

from ontograft.arrays import Floats, State
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Recipe, Run
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.drafts import Finding, unique_names
from ontograft.stages.prediction import Prediction
from ontograft.stages.registry import build, traits
from ontograft.stages.services import Services

if TYPE_CHECKING:
    from ontograft.stages.classify import Classifier
    from ontograft.stages.cluster import Clusterer
    from ontograft.stages.define import Definer
    from ontograft.stages.name import Namer
    from ontograft.stages.place import Placer
    from ontograft.stages.represent import Representer
    from ontograft.stages.sort import Sorter

# The pipeline keeps this beside a classifier's own arrays: its first label that is a cluster.
FIRST_CLUSTER = "first_cluster"


@dataclass
class Pipeline:
    """A recipe's stages, with what they have learnt. With `own_space`, the clusterer hands on vectors of its own.

    Only the `fit` methods and `describe` change it. Call those on a `copy`, since other threads may be predicting.
    """

    run: Run
    services: Services
    states: dict[str, State] = field(default_factory=dict)
    own_space: bool = False
    _methods: dict[str, Any] = field(default_factory=dict)

    def copy(self) -> "Pipeline":
        return replace(self, states=dict(self.states))

    def method(self, stage: str) -> Any:
        """A stage's method, which is imported when it is first needed."""
        if stage not in self._methods:
            self._methods[stage] = build(stage, self.run.recipe.steps[stage])
        return self._methods[stage]

    @property
    def trains(self) -> bool:
        """Whether the clusterer needs the whole pile, and is fitted only once."""
        return self.own_space or traits(self.method("cluster")).trains

    def fit_representer(self, ontology: Ontology, mentions: Sequence[Mention]) -> Batch:
        representer: Representer = self.method("represent")
        self.states["represent"], vectors = representer.fit(_sorted(ontology), mentions, self.services)
        return self.keyed(Batch(mentions, vectors))

    def represent(self, mentions: Sequence[Mention]) -> Batch:
        return self.keyed(Batch(mentions, self._vectors(mentions)))

    def keyed(self, batch: Batch) -> Batch:
        """With the keys that group its mentions: the representer's, or else the families of their triggers."""
        if not len(batch):
            return batch
        if keys := getattr(self.method("represent"), "keys", None):
            return replace(batch, keys=keys(self.states["represent"], batch, self.services))
        return replace(batch, keys=list(map(self.services.dictionary.family, batch.mentions)))

    def refined(self, batch: Batch) -> Batch:
        """With vectors in the space in which clusters are placed and mentions are stored."""
        return self.predict(batch).batch if self.own_space else batch

    def embed(self, mentions: Sequence[Mention]) -> Floats:
        return self.refined(self.represent(mentions)).vectors if self.own_space else self._vectors(mentions)

    def known(self, ontology: Ontology, examples: Batch) -> Known:
        glosses = None if self.own_space else getattr(self.method("represent"), "glosses", None)
        embed_glosses = glosses and (lambda texts: glosses(self.states["represent"], texts, self.services))
        return Known(_sorted(ontology), examples, self.embed, self.states, embed_glosses)

    def fit(self, known: Known, pile: Batch, count: int | None) -> Prediction:
        """Fit the stages that type mentions, for `count` new types or as many as seem to be missing."""
        for stage in ("sort", "cluster", "classify"):
            self.states.pop(stage, None)
        if not self.run.all_new and known.usable.any():
            sorter: Sorter = self.method("sort")
            self.states["sort"] = sorter.fit(known, pile, self.services)
        prediction = self._sort(pile)
        pool = pile if prediction.sorting is None else pile.take(np.flatnonzero(~prediction.sorting.is_known))
        if len(pool):
            clusterer: Clusterer = self.method("cluster")
            self.states["cluster"] = clusterer.fit(known, pool, count and min(count, len(pool)), self.services)
        prediction = self._cluster(prediction)
        self.own_space = prediction.batch is not pile
        if not self.run.recipe.has("classify"):
            return prediction
        classifier: Classifier = self.method("classify")
        state = classifier.fit(known, pile, prediction.labels(len(known.types)), prediction.clusters, self.services)
        self.states["classify"] = state | {FIRST_CLUSTER: np.array(len(known.types))}
        return self.predict(pile)

    def predict(self, batch: Batch) -> Prediction:
        if (state := self.states.get("classify")) is None:
            return self._cluster(self._sort(batch))
        classifier: Classifier = self.method("classify")
        probabilities = classifier.apply(state, batch, self.services)
        return Prediction.of_classifier(batch, self.run.all_new, probabilities, int(state[FIRST_CLUSTER].item()))

    def place(self, known: Known, clusters: Sequence[Batch]) -> list[Placement]:
        placer: Placer = self.method("place")
        return placer.apply(self.states["place"], known, clusters, self.services)

    def describe(self, known: Known, clusters: Sequence[Batch], new_parents: bool) -> list[Finding]:
        """Place, name and define the clusters. Any new parents that they need come after them."""
        self.states["place"] = self.method("place").fit(known, self.services)
        clusters, placements = list(clusters), self.place(known, clusters)
        branches: dict[int, list[int]] = {}
        for number, placement in enumerate(placements):
            if new_parents and placement.branch is not None:
                branches.setdefault(placement.branch, []).append(number)
        for numbers in branches.values():
            clusters.append(Batch.join([clusters[number] for number in numbers]))
            parent = mode(placements[number].parent for number in numbers)
            confidence = fmean(placements[number].confidence for number in numbers)
            placements.append(Placement(parent, confidence, children=tuple(numbers)))
        findings = self.name(known, clusters, placements, self.run.recipe)
        # A new parent without a telling name helps only in a tree that has no other parents.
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

    def _vectors(self, mentions: Sequence[Mention]) -> Floats:
        representer: Representer = self.method("represent")
        return representer.apply(self.states["represent"], mentions, self.services)

    def _sort(self, batch: Batch) -> Prediction:
        state = self.states.get("sort")
        sorting = None if state is None else self.method("sort").apply(state, batch, self.services)
        return Prediction(batch, self.run.all_new, sorting)

    def _cluster(self, sorted_: Prediction) -> Prediction:
        if (state := self.states.get("cluster")) is None:
            return sorted_
        membership = self.method("cluster").apply(state, sorted_.batch, self.services)
        batch = sorted_.batch if membership.vectors is None else replace(sorted_.batch, vectors=membership.vectors)
        return replace(sorted_, batch=batch, membership=membership)


def _sorted(ontology: Ontology) -> Ontology:
    """The stages see types by id, so that the order of the input changes nothing."""
    return Ontology(ontology[id] for id in sorted(ontology))
