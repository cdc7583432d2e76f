"""An encoder's ONNX graph: where it comes from, and the session that runs it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock

import numpy as np

from ontograft._util.extras import require
from ontograft.arrays import Floats
from ontograft.encoders.hub import MULTILINGUAL_ENCODER, checked_file, model_file, revision_of, unloadable
from ontograft.encoders.resources import built

GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"
# The default encoder runs as a graph of fewer operators, which gives the same states. `tools/fuse_encoder.py` makes it.
# It ends where its weights would start, and they are these bytes of the published file.
FUSED_GRAPH = Path(__file__).with_name("fused_graph.bin")
FUSED_FINGERPRINT, FUSED_WEIGHTS = "afdb6f1a0e45b715", slice(158110, 22931578)

Ids = Sequence[int]

# By fingerprint, so that the projects of one process share them.
_sessions: dict[str, "_Session"] = {}
_starting = Lock()


class Network:
    """`fingerprint` is that of the published file. The session starts when a text has to be encoded."""

    def __init__(self, model: str, download: bool, revision: str | None = None) -> None:
        # The multilingual model's own ONNX file is not int8, and as large as its weights.
        candidates = (WEIGHTS,) if model == MULTILINGUAL_ENCODER else (*GRAPHS, WEIGHTS)
        published, self.fingerprint = checked_file(model, *candidates, download=download, revision=revision)
        self.revision = revision_of(published)

        def write(draft: Path) -> None:
            require("languages")
            from ontograft.encoders.conversion import graph_of

            config = model_file(model, "config.json", download=download, revision=self.revision)
            draft.write_bytes(graph_of(published, config))

        self._model, self._folder = model, str(published.parent)
        is_converted = published.name == WEIGHTS
        self._graph: Path | bytes = built(f"encoder-{self.fingerprint}.onnx", write) if is_converted else published

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_graph": self._content(), "_folder": "its files"}

    def states(self, texts: Sequence[Ids]) -> Iterator[Floats]:
        """Each text's states, which do not depend on the other texts."""
        with _starting:
            try:
                if self.fingerprint not in _sessions:
                    _sessions[self.fingerprint] = _Session(self._runnable())
            except Exception as error:  # The library has no narrower base class for its errors.
                raise unloadable(self._model, self._folder, error) from error
        return map(_sessions[self.fingerprint].states, texts)

    def _content(self) -> bytes:
        return self._graph if isinstance(self._graph, bytes) else self._graph.read_bytes()

    def _runnable(self) -> Path | bytes:
        if self.fingerprint != FUSED_FINGERPRINT:
            return self._graph
        return FUSED_GRAPH.read_bytes() + memoryview(self._content())[FUSED_WEIGHTS]


class _Session:
    def __init__(self, graph: Path | bytes) -> None:
        import onnxruntime

        # For a program that imported the library before ontograft could turn its telemetry off.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Errors alone: it would list each weight that the graph does not use.
        options.log_severity_level = 3
        # Its own fallback prints to standard output, where results go.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)
        # It keeps a copy of the graph for that fallback.
        self._session._model_bytes = None
        self._inputs = [given.name for given in self._session.get_inputs()]

    def states(self, text: Ids) -> Floats:
        ids = np.array([text], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states
