"""ConceptE's linker: a trained score of child and parent, followed down from the root. Needs the `train` extra."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ontograft.arrays import Floats, State
from ontograft.nn import linker
from ontograft.stages.data import Batch, Known, Placement
from ontograft.stages.place._descent import descend
from ontograft.stages.place._name_vectors import name_vectors
from ontograft.stages.services import Services


class Method(linker.Settings, frozen=True):
    def fit(self, known: Known, services: Services) -> State:
        names = name_vectors(known, services, opening=True)
        return {"names": names} | linker.fit(
            _tree(known, names), known.examples.vectors, known.labels, services.seed, self
        )

    def apply(self, state: State, known: Known, clusters: Sequence[Batch], services: Services) -> list[Placement]:
        weights = dict(state)
        tree, members = _tree(known, weights.pop("names")), [cluster.vectors for cluster in clusters]
        scores = linker.predict(weights, tree, known.examples.vectors, known.labels, members, self)
        if not self.link:
            return [descend(known, cosines, cosines) for cosines in scores]
        # Training never shows the root as a false parent, so its own logit would beat every child's.
        for logits in scores:
            logits[known.types.index(known.ontology.root)] = 0
        return [descend(known, logits, expit(logits)) for logits in scores]


def _tree(known: Known, names: Floats) -> linker.Tree:
    numbers: dict[str | None, int] = {None: -1, **{id: number for number, id in enumerate(known.types)}}
    return linker.Tree(np.array([numbers[type_.parent] for type_ in known.ontology.values()]), names)
