"""BERT's last block, computed only at the positions that are pooled."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

# Folding costs a product for each query, head and token, and projecting costs one for each token.
FOLD_BELOW_QUERIES_PER_TOKEN = 0.15


class Padded(NamedTuple):
    """Texts of about one length. `real` marks their tokens, and `asked` those of their `positions` that count."""

    states: Tensor  # text, token, width
    real: Tensor  # text, token
    positions: Tensor  # text, query
    asked: Tensor  # text, query


class LastBlock(nn.Module):
    """A trainable copy of a `BertLayer`, without dropout. Its input is frozen, so no gradient is computed for that."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        layer = deepcopy(layer).requires_grad_(True)
        attention = layer.attention.self
        self.heads: int = attention.num_attention_heads
        self.query, self.value = attention.query, attention.value
        # The key's bias adds the same to all of a query's scores, which the softmax takes away again.
        self.key = attention.key.weight
        self.mix, self.mix_norm = layer.attention.output.dense, layer.attention.output.LayerNorm
        self.widen, self.activation = layer.intermediate.dense, layer.intermediate.intermediate_act_fn
        self.narrow, self.narrow_norm = layer.output.dense, layer.output.LayerNorm

    def forward(self, groups: Sequence[Padded]) -> Tensor:
        """A row for each asked position, text by text."""
        counts = [int(group.asked.sum()) for group in groups]
        fold = sum(counts) < FOLD_BELOW_QUERIES_PER_TOKEN * sum(group.real.numel() for group in groups)
        inputs = torch.cat([g.states[g.asked.nonzero()[:, 0], g.positions[g.asked]] for g in groups])
        queries = self.query(inputs).unflatten(1, (self.heads, -1))
        queries = queries * queries.shape[2] ** -0.5
        context = (self._attend_folded if fold else self._attend)(queries, groups, counts)
        mixed = self.mix_norm(self.mix(context.flatten(1)) + inputs.to(self.key.dtype))
        outputs: Tensor = self.narrow_norm(self.narrow(self.activation(self.widen(mixed))) + mixed)
        return outputs

    def _attend(self, queries: Tensor, groups: Sequence[Padded], counts: list[int]) -> Tensor:
        key, value = self.key.to(queries.dtype), self.value.weight.to(queries.dtype)
        contexts = []
        for group, group_queries in zip(groups, torch.split(queries, counts), strict=True):
            keys, values = (torch.unflatten(group.states @ w.T, 2, (self.heads, -1)) for w in (key, value))
            # On a CPU, the backward pass of torch's fused attention takes three times as long as that of this form.
            scores = _pad(group_queries, group.asked).transpose(1, 2) @ keys.permute(0, 2, 3, 1)
            weights = scores.masked_fill(~group.real[:, None, None], -torch.inf).softmax(dim=3)
            contexts.append(_unpad((weights @ values.transpose(1, 2)).transpose(1, 2), group.asked))
        return self._with_value_bias(torch.cat(contexts))

    def _attend_folded(self, queries: Tensor, groups: Sequence[Padded], counts: list[int]) -> Tensor:
        """No token is projected: q.(Kx) is (K'q).x, and a weighted sum of Vx is V times the weighted sum of x."""
        key, value = (weight.unflatten(0, (self.heads, -1)) for weight in (self.key, self.value.weight))
        probes = torch.einsum("qhd,hdw->qhw", queries, key)
        sums = []
        for group, group_probes in zip(groups, torch.split(probes, counts), strict=True):
            scores = _pad(group_probes, group.asked).flatten(1, 2) @ group.states.mT
            weights = scores.masked_fill(~group.real[:, None], -torch.inf).softmax(dim=2)
            sums.append(_unpad(torch.unflatten(weights @ group.states, 1, (-1, self.heads)), group.asked))
        return self._with_value_bias(torch.einsum("qhw,hdw->qhd", torch.cat(sums), value))

    def _with_value_bias(self, context: Tensor) -> Tensor:
        """Attention weights sum to 1, so the bias can be added once, after them."""
        bias: Tensor = self.value.bias
        return context + bias.to(context.dtype).view(self.heads, -1)


def _pad(rows: Tensor, asked: Tensor) -> Tensor:
    if len(rows) < asked.numel():
        rows = rows.new_zeros(asked.numel(), *rows.shape[1:]).index_copy_(0, asked.flatten().nonzero()[:, 0], rows)
    return torch.unflatten(rows, 0, asked.shape)


def _unpad(padded: Tensor, asked: Tensor) -> Tensor:
    rows = padded.flatten(0, 1)
    return rows if asked.all() else rows.index_select(0, asked.flatten().nonzero()[:, 0])
