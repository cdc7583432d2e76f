"""A sentence encoder on onnxruntime."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import onnxruntime
from joblib import cpu_count
from tokenizers import Tokenizer

from ontograft.arrays import Floats, Ints, unit
from ontograft.encoders.hub import MULTILINGUAL_ENCODER, model_file
from ontograft.encoders.windows import Window, special_ids, windows
from ontograft.errors import InputError
from ontograft.files import resource_folder, whole
from ontograft.mention import Mention
from ontograft.progress import track

WINDOW = 128
BATCH = 32
# Later stages ask again for mentions that were encoded at the start.
REMEMBERED = 50_000
GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"

Item = TypeVar("Item")


class Pieces(NamedTuple):
    """A text's word pieces: where each starts and ends, the number of its word, and its state."""

    offsets: Ints
    words: Sequence[int | None]
    states: Floats


class Encoder:
    """Runs one text at a time, on a thread for each core.

    An int8 model scales its activations over all that it is given, so in a batch a text's vector would depend on
    the other texts.
    """

    def __init__(self, model: str, download: bool = True) -> None:
        graph, self.fingerprint = _graph(model, download)
        vocabulary = model_file(model, "tokenizer.json", download=download)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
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

    def read(self, texts: Sequence[str]) -> list[Pieces]:
        """The state of every piece. A text longer than the window is read a window at a time."""
        opening, closing = special_ids(self.tokenizer)
        found: dict[int, Pieces] = {}

        def fill(row: int) -> None:
            pieces = self.tokenizer.encode(texts[row], add_special_tokens=False)
            parts = [pieces.ids[first : first + WINDOW] for first in range(0, len(pieces) + 1, WINDOW)]
            states = [self._states([*opening, *ids, *closing])[len(opening) :][: len(ids)] for ids in parts]
            found[row] = Pieces(np.array(pieces.offsets, int).reshape(-1, 2), pieces.word_ids, np.concatenate(states))

        _in_parallel(fill, range(len(texts)), "Encoding sentences")
        return [found[row] for row in range(len(texts))]

    def remember(self, mention: Mention, pieces: Pieces) -> None:
        """Spare `triggers` the mention's text, which `read` has seen, unless it needs a window of its own."""
        inside = (pieces.offsets[:, 1] > mention.start) & (pieces.offsets[:, 0] < mention.end)
        if inside.any() and len(inside) <= WINDOW:
            self._remembered[mention.text, mention.start, mention.end] = unit(pieces.states[inside].mean(axis=0))

    def _states(self, ids: list[int]) -> Floats:
        pieces = np.array([ids], np.int64)
        feed = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states


def _graph(model: str, download: bool) -> tuple[Path, str]:
    """The model's ONNX file, made from its weights if it has none, and a fingerprint of what was published."""
    # The multilingual model's own ONNX file is not int8, and as large as its weights.
    candidates = (WEIGHTS,) if model == MULTILINGUAL_ENCODER else (*GRAPHS, WEIGHTS)
    path = model_file(model, *candidates, download=download)
    with path.open("rb") as stream:
        fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    if path.name != WEIGHTS:
        return path, fingerprint
    converted = resource_folder() / f"encoder-{fingerprint}.onnx"
    if not converted.exists():
        from ontograft.encoders.conversion import graph_of

        with whole(converted) as draft:
            draft.write_bytes(graph_of(path, model_file(model, "config.json", download=download)))
    return converted, fingerprint


def _in_parallel(work: Callable[[Item], None], items: Iterable[Item], description: str) -> None:
    def do_all(some: list[Item]) -> None:
        for item in some:
            work(item)

    waiting = list(items)
    if batches := [waiting[first : first + BATCH] for first in range(0, len(waiting), BATCH)]:
        with ThreadPoolExecutor(cpu_count()) as pool:
            for _ in track(pool.map(do_all, batches), description, len(batches), "batches"):
                pass
