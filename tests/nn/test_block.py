"""The cached, pruned and folded forms against all of BERT as transformers runs it."""

import numpy as np
import pytest
import torch
from transformers import AutoModel

from ontograft._util.cache.folder import clear, usage
from ontograft.nn import block as blocks
from ontograft.nn.bert import Passage
from ontograft.nn.block import LastBlock, Padded
from ontograft.nn.corpus import Corpus
from ontograft.nn.device import device
from tests.nn.small import SMALL_BERT, small_bert

TEXTS = ["Troops opened fire on the crowd at dawn.", "She quit.", "The river burst its banks and flooded the old town."]
PARTS = [((2, 3), (5,)), ((2,), (1,)), ((3,), (7, 8, 9, 10))]


@pytest.fixture(scope="module")
def passages():
    return [Passage(tuple(small_bert().tokenizer.encode(t).ids), p) for t, p in zip(TEXTS, PARTS, strict=True)]


@pytest.fixture(scope="module")
def plain():
    return AutoModel.from_pretrained(SMALL_BERT).double().eval()


@pytest.mark.parametrize("fold", [0, 1], ids=["projected", "folded"])
def test_outputs_and_gradients_equal_the_full_blocks(plain, passages, fold, monkeypatch):
    monkeypatch.setattr(blocks, "FOLD_BELOW_QUERIES_PER_TOKEN", fold)
    pad = torch.nn.utils.rnn.pad_sequence
    ids = pad([torch.tensor(passage.ids) for passage in passages], batch_first=True)
    positions = pad([torch.tensor(sum(passage.parts, ())) for passage in passages], batch_first=True)
    layer = plain.encoder.layer[-1]
    block = LastBlock(layer)
    plain.zero_grad()
    *_, before, after = plain(ids, attention_mask=ids > 0, output_hidden_states=True).hidden_states
    expected = torch.cat([states[list(sum(p.parts, ()))] for states, p in zip(after, passages, strict=True)])
    whole = Padded(before.detach(), ids > 0, positions, positions > 0)
    actual = block([Padded(*(part[rows] for part in whole)) for rows in (slice(2), slice(2, 3))])
    torch.testing.assert_close(actual, expected)

    direction = torch.randn_like(actual)
    for outputs in (actual, expected):
        (outputs * direction).sum().backward()
    attention = layer.attention
    twins = [attention.self.query, attention.self.value, attention.output, layer.intermediate, layer.output]
    plain_weights = [attention.self.key.weight, *(weight for twin in twins for weight in twin.parameters())]
    for block_weight, plain_weight in zip(block.parameters(), plain_weights, strict=True):
        torch.testing.assert_close(block_weight.grad, plain_weight.grad)
    assert attention.self.key.bias.grad.abs().max() < 1e-9


def test_cached_states_give_the_full_models_pooled_vectors(plain, passages):
    with torch.no_grad():
        states = [plain(torch.tensor([passage.ids])).last_hidden_state[0] for passage in passages]
    expected = [
        torch.cat([text[list(part)].amax(0) for part in p.parts]) for text, p in zip(states, passages, strict=True)
    ]
    corpus, rows = Corpus(small_bert(), passages, 2), [2, 0, 2, 1]
    actual = corpus.pool(small_bert().last_block(), np.array(rows)).cpu()
    # The bound allows for bfloat16.
    assert (actual - torch.stack(expected)[rows]).norm(dim=1).max() < 0.03 * expected[0].norm()
    assert np.allclose(corpus.untrained()[rows], actual.detach(), atol=0.05)


def test_the_frozen_blocks_run_once_for_a_text(passages, monkeypatch):
    first = Corpus(small_bert(), passages, 2).untrained()
    monkeypatch.setattr(small_bert(), "_frozen", None)
    assert np.array_equal(Corpus(small_bert(), passages, 2).untrained(), first)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_is_used_where_there_is_one(passages):
    assert device().type == "cuda"
    assert Corpus(small_bert(), passages, 2).pool_all(small_bert().last_block()).is_cuda


def test_states_that_the_cache_cannot_hold_are_computed_again(passages, cache_folder, monkeypatch):
    corpus = Corpus(small_bert(), passages, 2)
    kept = corpus.untrained()
    clear()
    monkeypatch.setenv("ONTOGRAFT_CACHE_LIMIT", "0")
    np.testing.assert_allclose(corpus.untrained(), kept, atol=0.1)
    assert usage().size == 0
