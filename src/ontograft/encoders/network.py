"""An encoder's ONNX graph: where it comes from, and the session that runs it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from ontograft._util.progress import log
from ontograft._util.workers import batched
from ontograft.arrays import Floats, unit
from ontograft.encoders.hub import (
    DEFAULT_FINGERPRINT,
    MULTILINGUAL_ENCODER,
    checked_file,
    model_file,
    revision_of,
    unloadable,
)
from ontograft.encoders.resources import built

GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
TEXTS_A_GPU_PASS = 64
# Two processors agree far better than this on a text's states, and a graph that has gone wrong far worse.
LEAST_AGREEMENT = 0.99

Ids = Sequence[int]

_starting = Lock()


class Network:
    """`fingerprint` is that of the published file. The session starts when a text has to be encoded."""

    def __init__(self, model: str, download: bool, revision: str | None = None) -> None:
        # The multilingual model's own ONNX file is not int8, and as large as its weights.
        candidates = (WEIGHTS,) if model == MULTILINGUAL_ENCODER else (*GRAPHS, WEIGHTS)
        published, self.fingerprint = checked_file(model, *candidates, download=download, revision=revision)
        self.revision = revision_of(published)

        def write(draft: Path) -> None:
            from ontograft.encoders import conversion, lean

            if published.name == WEIGHTS:
                config = model_file(model, "config.json", download=download, revision=self.revision)
                draft.write_bytes(conversion.graph_of(published, config))
            else:
                draft.write_bytes(lean.graph_of(published))

        self._model, self._folder = model, str(published.parent)
        self._is_own = published.name == WEIGHTS or self.fingerprint == DEFAULT_FINGERPRINT
        self._suits_gpu = self._is_own or "quantized" not in published.name
        self._graph: Path | bytes = built(f"encoder-{self.fingerprint}.onnx", write) if self._is_own else published
        self._session: _Session | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_graph": self._content(), "_session": None, "_folder": "its files"}

    def states(self, texts: Sequence[Ids]) -> Iterator[Floats]:
        """Each text's states, which do not depend on the other texts."""
        with _starting:
            self._session = self._session or self._start(texts)
        return self._session.states(texts)

    def _content(self) -> bytes:
        return self._graph if isinstance(self._graph, bytes) else self._graph.read_bytes()

    def _start(self, sample: Sequence[Ids]) -> "_Session":
        import onnxruntime

        try:
            on_cpu = _Session(self._graph, [CPU], 1)
        except Exception as error:  # The library has no narrower base class for its errors.
            raise unloadable(self._model, self._folder, error) from error
        if self._suits_gpu and CUDA in onnxruntime.get_available_providers():
            try:
                return self._on_gpu(on_cpu, sample[:4])
            except Exception as error:
                log.warning("The GPU cannot be used (%s). Encoding on the processor.", str(error).partition("\n")[0])
        return on_cpu

    def _on_gpu(self, on_cpu: "_Session", sample: Sequence[Ids]) -> "_Session":
        """The provider is listed wherever onnxruntime-gpu is installed, even without a GPU or its libraries."""
        from ontograft.encoders import gpu

        graph = gpu.graph_of(self._content()) if self._is_own else self._graph
        session = _Session(graph, [(CUDA, {"use_tf32": 0}), CPU], TEXTS_A_GPU_PASS if self._is_own else 1)
        if CUDA not in session.providers:
            raise RuntimeError("the CUDA provider did not start")
        ours, theirs = (unit(np.concatenate([*own.states(sample)])) for own in (on_cpu, session))
        if not (ours * theirs).sum(axis=1).mean() >= LEAST_AGREEMENT:
            raise RuntimeError("its answers are not the processor's")
        log.info("Encoding on the GPU.")
        return session


class _Session:
    def __init__(self, graph: Path | bytes, providers: list[Any], texts_a_pass: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Its own fallback prints to standard output, where results go.
        self._session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
        self.providers: list[str] = self._session.get_providers()
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._texts_a_pass = texts_a_pass

    def states(self, texts: Sequence[Ids]) -> Iterator[Floats]:
        for some in batched(texts, self._texts_a_pass):
            ids, mask, kinds = np.zeros((3, len(some), max(map(len, some))), np.int64)
            for row, text in enumerate(some):
                ids[row, : len(text)], mask[row, : len(text)] = text, 1
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": kinds}
            padded = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
            yield from (states[: len(text)] for states, text in zip(padded, some, strict=True))
