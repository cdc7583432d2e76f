"""Passages whose frozen states are ready, and their pooled vectors under a last block."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ontograft._util.cache import digest
from ontograft.arrays import Floats, Ints
from ontograft.nn.bert import Bert, Passage
from ontograft.nn.block import LastBlock, Padded
from ontograft.nn.device import array, mixed_precision, tensor

TEXTS_PER_GROUP = 32
TEXTS_PER_PASS = 256


class Corpus:
    def __init__(self, bert: Bert, passages: Sequence[Passage], parts: int) -> None:
        self.bert = bert
        self.parts = parts
        self.identity = digest(bert.fingerprint, passages)
        bert.prepare(passages)
        self._passages = passages
        self._lengths = np.array([len(passage.ids) for passage in passages], np.int64)
        self._sizes = np.array([[len(part) for part in p.parts] for p in passages], np.int64).reshape(-1, parts)
        self._queries = self._sizes.sum(axis=1)
        self._positions = np.zeros((len(passages), self._queries.max(initial=0)), np.int64)
        for row, passage in enumerate(passages):
            self._positions[row, : self._queries[row]] = sum(passage.parts, ())

    def __len__(self) -> int:
        return len(self._passages)

    def pool(self, block: LastBlock, rows: Ints) -> Tensor:
        """For each row, the maximum state of each of its parts, side by side. A repeated row is computed once."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        # Rows of similar length share a group, so that little is padding.
        order = np.lexsort((self._lengths[distinct], self._queries[distinct] > 1))
        distinct = distinct[order]
        groups = [self._padded(chunk) for chunk in np.array_split(distinct, -(-len(distinct) // TEXTS_PER_GROUP))]
        with mixed_precision():
            states = block(groups)
        sizes = self._sizes[distinct].ravel()
        positions = torch.arange(len(states), device=states.device)
        pooled = functional.embedding_bag(positions, states.float(), tensor(sizes.cumsum() - sizes), mode="max")
        return pooled.view(len(distinct), -1).index_select(0, tensor(order.argsort()[inverse]))

    @torch.no_grad()
    def pool_all(self, block: LastBlock, first: int = 0) -> Tensor:
        """The rows from `first` on."""
        pooled = torch.empty(len(self), self.parts * self.bert.width, device=block.key.device)
        by_length = first + self._lengths[first:].argsort(kind="stable")
        for start in range(0, len(by_length), TEXTS_PER_PASS):
            rows = by_length[start : start + TEXTS_PER_PASS]
            pooled[tensor(rows)] = self.pool(block, rows)
        return pooled[first:]

    def untrained(self) -> Floats:
        return array(self.pool_all(self.bert.last_block()))

    def _padded(self, rows: Ints) -> Padded:
        lengths, queries = self._lengths[rows], self._queries[rows]
        return Padded(
            self.bert.states([self._passages[row] for row in rows], int(lengths.max())),
            tensor(np.arange(lengths.max()) < lengths[:, None]),
            tensor(self._positions[rows, : queries.max()]),
            tensor(np.arange(queries.max()) < queries[:, None]),
        )
