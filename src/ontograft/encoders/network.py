"""An encoder's ONNX graph: where it comes from, and the session that runs it."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from ontograft.arrays import Floats
from ontograft.encoders.hub import MULTILINGUAL_ENCODER, checked_file, model_file, unloadable
from ontograft.encoders.resources import built

GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"

_starting = Lock()


class Network:
    """`fingerprint` is that of the published file. The session starts when a text has to be encoded."""

    def __init__(self, model: str, download: bool) -> None:
        # The multilingual model's own ONNX file is not int8, and as large as its weights.
        candidates = (WEIGHTS,) if model == MULTILINGUAL_ENCODER else (*GRAPHS, WEIGHTS)
        published, self.fingerprint = checked_file(model, *candidates, download=download)

        def convert(draft: Path) -> None:
            from ontograft.encoders.conversion import graph_of

            draft.write_bytes(graph_of(published, model_file(model, "config.json", download=download)))

        self._model, self._folder = model, str(published.parent)
        self._graph: Path | bytes = published
        if published.name == WEIGHTS:
            self._graph = built(f"encoder-{self.fingerprint}.onnx", convert)
        self._session: Any = None

    def __getstate__(self) -> dict[str, object]:
        graph = self._graph if isinstance(self._graph, bytes) else self._graph.read_bytes()
        return vars(self) | {"_graph": graph, "_session": None, "_folder": "its files"}

    def states(self, ids: Sequence[int]) -> Floats:
        if self._session is None:
            self._start()
        pieces = np.array([ids], np.int64)
        feed = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states

    def _start(self) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with _starting:
            if self._session is None:
                try:
                    session = onnxruntime.InferenceSession(self._graph, options, providers=["CPUExecutionProvider"])
                except Exception as error:  # The library has no narrower base class for its errors.
                    raise unloadable(self._model, self._folder, error) from error
                self._inputs = [given.name for given in session.get_inputs()]
                self._session = session
