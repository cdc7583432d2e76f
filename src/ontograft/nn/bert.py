"""A pretrained BERT, cut before its last block. What the frozen part makes of a text is computed once and cached."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ontograft._util.cache import Cache, Entry, digest
from ontograft._util.progress import track
from ontograft.errors import InputError
from ontograft.nn import pretrained
from ontograft.nn.block import LastBlock
from ontograft.nn.device import device, mixed_precision, working_dtype

MARKERS = 5
TOKENS_PER_PASS = 1536
TEXTS_PER_LOOKUP = 256
ARCHITECTURES = ("bert", "roberta", "xlm-roberta")


class Passage(NamedTuple):
    """The piece ids that BERT reads for a mention, and for each part of its vector the positions that are pooled."""

    ids: tuple[int, ...]
    parts: tuple[tuple[int, ...], ...]


class Bert:
    """`markers` are ids past the vocabulary, with fixed random embeddings. No text can produce them."""

    def __init__(self, name: str, download: bool = True, revision: str | None = None) -> None:
        model, tokenizer = pretrained.load("AutoModel", name, download, revision)
        if model.config.model_type not in ARCHITECTURES:
            remedy = f"Give --encoder a model of one of these kinds: {', '.join(ARCHITECTURES)}."
            raise InputError(f"{name!r} is a {model.config.model_type} model, and this recipe trains a BERT.", remedy)
        self.name, self.revision = name, revision
        self.width: int = model.config.hidden_size
        self.longest: int = model.config.max_position_embeddings - 2
        self.mask: int = tokenizer.mask_token_id
        self.tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text stays text

        weights = hashlib.sha256()
        for _, weight in sorted(model.named_parameters()):
            weights.update(weight.contiguous().numpy().data)
        self.fingerprint = weights.hexdigest()[:16]
        # The library's own form of a tokenizer differs between its releases, so this goes by what the tokenizer does.
        self.tokenizer_fingerprint = digest(self.tokenizer.get_vocab(), self.tokenizer.encode("Été a-b 雨").ids)[:16]

        words = model.embeddings.word_embeddings.weight
        self.markers = range(len(words), len(words) + MARKERS)
        added = torch.randn(MARKERS, self.width, generator=torch.Generator().manual_seed(0))
        words = torch.cat([words, added * model.config.initializer_range])
        model.embeddings.word_embeddings = nn.Embedding.from_pretrained(words)  # type: ignore[no-untyped-call]
        self._last = model.encoder.layer.pop(-1)
        model.pooler = None
        for module in model.modules():
            if isinstance(module, nn.Linear):
                module.to(working_dtype())
        self._frozen = model.to(device())
        self._stored = torch.bfloat16 if working_dtype() == torch.bfloat16 else torch.float16
        self._cache = Cache(f"states-{self.fingerprint}-{str(self._stored).removeprefix('torch.')}")

    def last_block(self) -> LastBlock:
        """A fresh copy, with the pretrained weights."""
        return LastBlock(self._last).to(device())

    def prepare(self, passages: Sequence[Passage]) -> None:
        """Run the frozen blocks on what the cache lacks."""
        by_length = sorted({passage.ids for passage in passages}, key=lambda ids: (len(ids), ids))
        for first in track(range(0, len(by_length), TEXTS_PER_LOOKUP), "Running the frozen blocks", unit="batches"):
            self._frozen_states(by_length[first : first + TEXTS_PER_LOOKUP])

    def states(self, passages: Sequence[Passage], length: int) -> Tensor:
        """The last block's input, padded with zeros to `length` tokens."""
        size = length * self.width * self._stored.itemsize
        raw = bytearray(size * len(passages))
        for row, stored in enumerate(self._frozen_states([passage.ids for passage in passages])):
            raw[row * size : row * size + len(stored)] = stored
        states = torch.frombuffer(raw, dtype=self._stored).view(len(passages), length, self.width)
        return states.to(device(), working_dtype())

    def _frozen_states(self, texts: Sequence[tuple[int, ...]]) -> list[bytes]:
        keys = [digest(ids).encode() for ids in texts]

        def run(missing: list[int]) -> Iterator[Entry]:
            # Texts of one length need no padding.
            for length, same in groupby(missing, lambda row: len(texts[row])):
                waiting, size = list(same), max(1, TOKENS_PER_PASS // length)
                for rows in (waiting[first : first + size] for first in range(0, len(waiting), size)):
                    with torch.no_grad(), mixed_precision():
                        states = self._frozen(torch.tensor([texts[row] for row in rows], device=device()))
                    raw = states.last_hidden_state.to("cpu", self._stored).view(torch.int16).numpy()
                    yield from ((keys[row], state.tobytes()) for row, state in zip(rows, raw, strict=True))

        return self._cache.through(keys, run)
