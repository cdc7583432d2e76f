"""The papers' loss terms, as functions of plain tensors."""

import torch
from torch import Tensor
from torch.nn import functional

EPSILON = 1e-16


def divergence(p: Tensor, q: Tensor) -> Tensor:
    """KL(p||q) along the last axis."""
    return (p * ((p + EPSILON).log() - (q + EPSILON).log())).sum(dim=-1)


def pairwise(logits: Tensor, groups: Tensor, margin: float, as_printed: bool = False) -> Tensor:
    """Pulls together the predictions for one group's members, and pushes all others `margin` apart.

    HALTON prints one hinge on the symmetric divergence. The released code has one for each direction, and holds each
    direction's target still.
    """
    p = logits.softmax(dim=1)
    target = p if as_printed else p.detach()
    apart = (target * (target + EPSILON).log()).sum(dim=1, keepdim=True) - target @ (p + EPSILON).log().T
    if as_printed:
        apart = apart + apart.T
    terms = torch.where(groups[:, None] == groups, apart, (margin - apart).relu())
    return terms.mean() if as_printed else 2 * terms.mean()


def neighbourhood(views: Tensor, related: Tensor, temperature: float) -> Tensor:
    """Contrastive loss of B mentions followed by their B second views. `related` is B x B and marks the positives."""
    itself = torch.eye(len(views), dtype=torch.bool, device=views.device)
    positive = (related | itself[: len(related), : len(related)]).repeat(2, 2) & ~itself
    views = functional.normalize(views)
    likelihood = (views @ views.T / temperature).masked_fill(itself, -torch.inf).log_softmax(dim=1)
    return -(likelihood.masked_fill(~positive, 0).sum(dim=1) / positive.sum(dim=1)).mean()


def path_margin(triples: Tensor, margins: Tensor) -> Tensor:
    anchors, positives, negatives = torch.unbind(triples)
    return ((anchors * (negatives - positives)).sum(dim=1) + margins).relu().sum()


def known_centre(codes: Tensor, centres: Tensor, labels: Tensor) -> Tensor:
    return 0.5 * (codes - centres[labels]).square().sum(dim=1).mean()


def new_centre(codes: Tensor, centres: Tensor, labels: Tensor) -> Tensor:
    """As `known_centre`, but a mention counts as much as it favours its own centre over the others."""
    distances = (codes[:, None] - centres).square().sum(dim=2)
    weights = functional.normalize((1 + distances) ** -2, p=1, eps=EPSILON**2)
    return 0.5 * (weights * distances).gather(1, labels[:, None]).mean()


def cosine_distance(vectors: Tensor, targets: Tensor) -> Tensor:
    """One value for each row."""
    return 1 - functional.cosine_similarity(vectors, targets)


def edges(logits: Tensor, parents: Tensor, real: bool) -> Tensor:
    """Binary cross-entropy of edges that are all real or all false: the mean within each parent, summed."""
    each = functional.softplus(-logits if real else logits)
    return (each / parents.bincount()[parents]).sum()


def known_lead(shares: Tensor, known: int) -> Tensor:
    """By how much the best of the first `known` types leads the best new one, in mentions that should be new."""
    return (shares[:, :known].amax(dim=1) - shares[:, known:].amax(dim=1)).relu().mean()


def quantisation(vectors: Tensor, codes: Tensor) -> Tensor:
    return functional.mse_loss(codes, vectors.detach()) + functional.mse_loss(vectors, codes.detach())


def gaussian_prior(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL from the standard normal, as a mean over mentions."""
    return 0.5 * (mean.square() + log_variance.exp() - 1 - log_variance).sum(dim=1).mean()


def sharpened(shares: Tensor) -> Tensor:
    """The target of self-training: squared shares, with large clusters held back."""
    return functional.normalize(shares.square() / shares.sum(dim=0).clamp(min=EPSILON), p=1)


def consistency(first: Tensor, second: Tensor) -> Tensor:
    """Each view's logits learn from the other's."""
    p, q = first.softmax(dim=1), second.softmax(dim=1)
    return 0.5 * (divergence(p.detach(), q) + divergence(q.detach(), p)).mean()
