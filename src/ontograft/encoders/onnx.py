"""A sentence encoder on onnxruntime."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import onnxruntime
from joblib import cpu_count
from tokenizers import Tokenizer

from ontograft.arrays import Floats, unit
from ontograft.encoders.hub import model_file
from ontograft.encoders.windows import Window, windows
from ontograft.errors import InputError
from ontograft.mention import Mention
from ontograft.progress import track

WINDOW = 128
BATCH = 32
# Later stages ask again for mentions that were encoded at the start.
REMEMBERED = 50_000
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

Item = TypeVar("Item")


class Encoder:
    """Runs one text at a time, on a thread for each core.

    An int8 model scales its activations over all that it is given, so in a batch a text's vector would depend on
    the other texts.
    """

    def __init__(self, model: str, download: bool = True) -> None:
        graph = model_file(model, *GRAPHS, download=download).read_bytes()
        self.fingerprint = hashlib.sha256(graph).hexdigest()[:16]
        vocabulary = model_file(model, "tokenizer.json", download=download)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            self.tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:  # Neither library has a narrower base class for its errors.
            remedy = f"Delete {vocabulary.parent} and fetch the model again."
            raise InputError(f"The encoder {model!r} cannot be loaded ({error}).", remedy) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._remembered: dict[tuple[str, int, int], Floats] = {}
        self.width = self._states(self.tokenizer.encode("a").ids).shape[1]

    def embed(self, texts: Sequence[str], description: str = "Encoding words") -> Floats:
        """A unit vector for each text."""
        vectors = np.empty((len(texts), self.width), np.float32)

        def fill(row: int) -> None:
            vectors[row] = self._states(self.tokenizer.encode(texts[row]).ids[:WINDOW]).mean(axis=0)

        _in_parallel(fill, range(len(texts)), description)
        return unit(vectors)

    def triggers(self, mentions: Sequence[Mention]) -> Floats:
        """For each mention, the mean state of its trigger's pieces, as a unit vector."""
        spans = [(mention.text, mention.start, mention.end) for mention in mentions]
        unseen = [row for row, span in enumerate(spans) if span not in self._remembered]
        vectors = np.empty((len(mentions), self.width), np.float32)

        def fill(window: Window) -> None:
            states = self._states(window.ids)
            for position, first, end in window.triggers:
                vectors[unseen[position]] = unit(states[first:end].mean(axis=0))

        _in_parallel(fill, windows(self.tokenizer, [mentions[row] for row in unseen], WINDOW), "Encoding sentences")
        for row, span in enumerate(spans):
            if span in self._remembered:
                vectors[row] = self._remembered[span]
            elif len(self._remembered) < REMEMBERED:
                self._remembered[span] = vectors[row].copy()
        return vectors

    def _states(self, ids: list[int]) -> Floats:
        pieces = np.array([ids], np.int64)
        feed = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states


def _in_parallel(work: Callable[[Item], None], items: Iterable[Item], description: str) -> None:
    def do_all(some: list[Item]) -> None:
        for item in some:
            work(item)

    waiting = list(items)
    if batches := [waiting[first : first + BATCH] for first in range(0, len(waiting), BATCH)]:
        with ThreadPoolExecutor(cpu_count()) as pool:
            for _ in track(pool.map(do_all, batches), description, len(batches), "batches"):
                pass
