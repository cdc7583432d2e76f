"""Turns a linear classifier's scores into probabilities that a person can rely on."""

import numpy as np

from ontograft.arrays import Floats, Ints, softmax

FACTORS, USUAL_FACTOR, PRIOR_STRENGTH = np.geomspace(2, 25, 40), 8.0, 4
# Held-out scores come from fewer labels and are smaller, and the best factor overall is too bold for the surest rows.
CAUTION = 0.8
# The quantile of the types' rates that is taken for that of a type without strangers, and the prior's records.
CLEAN_QUANTILE, PURITY_PRIOR = 0.4, 20


def factor(scores: Floats, targets: Ints) -> float:
    """Temperature scaling on held-out labels. With few of them, the factor stays near the usual one."""
    rows = np.arange(len(targets))
    losses = [-np.log(softmax(float(f) * scores)[rows, targets] + 1e-6).sum() if len(rows) else 0 for f in FACTORS]
    return CAUTION * float(FACTORS[(losses + PRIOR_STRENGTH * np.log(FACTORS / USUAL_FACTOR) ** 2).argmin()])


def purities(of_labels: Floats, of_pile: Floats, label_counts: Ints) -> Floats:
    """For each class, the share of the pile's sure answers that its held-out labels account for.

    The rest are taken for records of a missing type that resembles it, of which the labels can give no warning.
    """
    labelled, unlabelled = (np.bincount(p.argmax(axis=1), p.max(axis=1) ** 2, p.shape[1]) for p in (of_labels, of_pile))
    rate = np.quantile(
        unlabelled / (labelled + 1), CLEAN_QUANTILE, weights=np.sqrt(label_counts), method="inverted_cdf"
    )
    shares: Floats = np.minimum((rate * labelled + PURITY_PRIOR) / (unlabelled + PURITY_PRIOR), 1)
    return shares
