"""One linear classifier on TF-IDF and the vectors, with probabilities calibrated on held-out records."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct
from scipy import sparse
from scipy.optimize import minimize_scalar

from ontograft.arrays import Floats, Ints, State, softmax
from ontograft.model.mention import Mention
from ontograft.model.recipe import Unit
from ontograft.stages import _terms
from ontograft.stages.data import Batch, Known
from ontograft.stages.services import Services

STEPS, FOLDS, MOST_SPANS = 20, 3, 5


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

    penalty: Annotated[float, Meta(gt=0)] = 1.0

    def fit(self, known: Known, pile: Batch, labels: Ints, clusters: int, services: Services) -> State:
        taught = np.flatnonzero(labels >= (len(known.types) if len(known.examples) else 0))
        records = Batch.join([known.examples, pile.take(taught)])
        classes, targets = np.unique(np.append(known.labels, labels[taught]), return_inverse=True)
        state = _terms.fit_vocabulary([mention.text for mention in (*known.examples.mentions, *pile.mentions)])
        features, wanted = _features(state, records), np.eye(len(classes), dtype=np.float32)[targets]
        scores, folds = np.zeros_like(wanted), np.arange(len(targets)) % FOLDS
        for fold in range(FOLDS):
            scores[folds == fold] = features[folds == fold] @ _ridge(
                features[folds != fold], wanted[folds != fold], self.penalty
            )
        scale = minimize_scalar(lambda s: -np.log(softmax(s * scores)[wanted > 0]).sum(), bounds=(1, 30)).x
        weights = (scale * _ridge(features, wanted, self.penalty)).astype(np.float16)
        return state | {"weights": weights, "classes": classes, "label_count": np.array(len(known.types) + clusters)}

    def apply(self, state: State, batch: Batch, services: Services) -> Floats:
        probabilities = np.zeros((len(batch), state["label_count"].item()), np.float32)
        if len(state["classes"]):
            probabilities[:, state["classes"]] = softmax(_features(state, batch) @ state["weights"].astype(np.float32))
        return probabilities

    def explain(
        self, state: State, mentions: Sequence[Mention], labels: Ints, services: Services
    ) -> list[list[tuple[int, int]]]:
        spans = []
        for mention, label in zip(mentions, labels.tolist(), strict=True):
            words = [word.span() for word in _terms.WORD.finditer(mention.text)]
            columns = _terms.columns(state, _terms.hashes(mention.text)[: len(words)])
            support = state["weights"][columns][:, state["classes"] == label].sum(axis=1) * (columns >= 0)
            spans.append(
                sorted(words[row] for row in np.argsort(-support)[:MOST_SPANS] if support[row] > support.max() / 3 > 0)
            )
        return spans


def _features(vocabulary: State, batch: Batch) -> sparse.csr_array:
    terms = _terms.tfidf(vocabulary, [mention.text for mention in batch.mentions])
    return sparse.hstack([terms, sparse.csr_array(batch.vectors.astype(np.float32))], format="csr")


def _ridge(features: sparse.csr_array, wanted: Floats, penalty: float) -> Floats:
    """Ridge regression for all columns at once, by conjugate gradients on the dual."""
    duals, residual, direction = np.zeros_like(wanted), wanted.copy(), wanted.copy()
    for _ in range(STEPS):
        pushed, before = features @ (features.T @ direction) + penalty * direction, (residual**2).sum(axis=0)
        step = before / (direction * pushed).sum(axis=0).clip(1e-20)
        duals += step * direction
        residual -= step * pushed
        direction = residual + (residual**2).sum(axis=0) / before.clip(1e-20) * direction
    weights: Floats = features.T @ duals
    return weights
