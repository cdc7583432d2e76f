"""The encoder's reading of a whole record, joined with the main components of its TF-IDF."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct
from scipy import sparse

from ontograft.arrays import Floats, State, principal_axes, unit
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Unit
from ontograft.model.similarities import Similarities
from ontograft.stages import _terms
from ontograft.stages.cluster._ensemble import spherical_kmeans
from ontograft.stages.data import Batch
from ontograft.stages.services import Services

TERM_COMPONENTS = 100
RECORDS_A_KEY, MOST_KEYS = 8, 400


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)
    similarities: ClassVar[Similarities] = Similarities(same_group=-1, twins=0.85, same_type=0.8, maybe_same=0.65)

    term_weight: Annotated[float, Meta(ge=0)] = 0.7
    dimensions: Annotated[int, Meta(ge=2)] = 160

    def fit(self, ontology: Ontology, mentions: Sequence[Mention], services: Services) -> tuple[State, Floats]:
        rng = np.random.default_rng(services.seed)
        texts = [mention.text for mention in mentions]
        # The terms take one core, so they are fitted while the encoder keeps the others busy.
        with ThreadPoolExecutor(1) as background:
            fitting = background.submit(_fit_terms, texts, rng)
            states, (state, terms) = services.encoder.records(texts), fitting.result()
        state["state_centre"], state["term_centre"] = (
            states.mean(axis=0),
            (terms @ state["term_axes"].astype(np.float32)).mean(axis=0),
        )
        joined = self._join(state, states, terms)
        state["axes"] = principal_axes(joined, np.ones(len(joined), np.float32), self.dimensions)
        vectors = unit(joined @ state["axes"])
        keys = spherical_kmeans(
            vectors, np.ones(len(vectors), np.float32), min(1 + len(vectors) // RECORDS_A_KEY, MOST_KEYS), rng
        )
        state["key_centres"] = unit(np.array([vectors[keys == key].sum(axis=0) for key in np.unique(keys)]))
        return state, vectors

    def apply(self, state: State, mentions: Sequence[Mention], services: Services) -> Floats:
        texts = [mention.text for mention in mentions]
        return unit(self._join(state, services.encoder.records(texts), _terms.tfidf(state, texts)) @ state["axes"])

    def keys(self, state: State, batch: Batch, services: Services) -> list[str]:
        """The number of the nearest of a few hundred centroids."""
        return [str(key) for key in (batch.vectors @ state["key_centres"].T).argmax(axis=1)]

    def _join(self, state: State, states: Floats, terms: sparse.csr_array) -> Floats:
        components = terms @ state["term_axes"].astype(np.float32) - state["term_centre"]
        return np.hstack([unit(states - state["state_centre"]), np.float32(self.term_weight) * unit(components)])


def _fit_terms(texts: Sequence[str], rng: np.random.Generator) -> tuple[State, sparse.csr_array]:
    state = _terms.fit_vocabulary(texts)
    terms = _terms.tfidf(state, texts)
    return state | {"term_axes": _main_components(terms, rng).astype(np.float16)}, terms


def _main_components(terms: sparse.csr_array, rng: np.random.Generator) -> Floats:
    """A basis of the leading right singular vectors, by subspace iteration."""
    basis = rng.standard_normal((terms.shape[0], min(TERM_COMPONENTS, *terms.shape)), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(terms @ (terms.T @ basis))[0]
    axes: Floats = np.linalg.qr(terms.T @ basis)[0]
    return axes
