"""Makes an int8 ONNX graph of a BERT that is published as safetensors alone. It needs no torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import SafetensorError, safe_open

from ontograft.arrays import Floats
from ontograft.encoders.graphs import PROJECTIONS, BertGraph
from ontograft.encoders.hub import unloadable
from ontograft.errors import InputError

# Seven bits, because a processor without VNNI saturates when it multiplies by all eight.
WEIGHT_RANGE, TABLE_RANGE = 63, 127


def graph_of(weights: Path, config: Path) -> bytes:
    try:
        settings = json.loads(config.read_bytes())
        if settings.get("model_type") != "bert" or settings.get("hidden_act") != "gelu":
            cause = f"The encoder is a {settings.get('model_type')} model without an ONNX file."
            raise InputError(cause, "Give --encoder a BERT, or a model with onnx/model.onnx.", str(config))
        with safe_open(weights, "numpy") as tensors:
            return _Quantised(tensors, settings).whole()
    except (ValueError, KeyError, SafetensorError) as error:
        raise unloadable(weights.name, str(weights.parent), error) from error


class _Quantised(BertGraph):
    def __init__(self, tensors: Any, settings: dict[str, Any]) -> None:
        super().__init__(settings["num_hidden_layers"], settings["num_attention_heads"], settings["layer_norm_eps"])
        self.tensors = tensors
        self.keys = {_plain(key): key for key in tensors.keys()}  # noqa: SIM118 (not a dictionary)

    def weight(self, name: str) -> Floats:
        return np.asarray(self.tensors.get_tensor(self.keys[name]), np.float32)

    def matrix(self, name: str) -> tuple[Any, Floats]:
        integers, scales = _quantised(self.weight(f"{name}.weight"), WEIGHT_RANGE)
        return integers.T, scales[:, 0]

    def embeddings(self) -> tuple[str, Floats]:
        table, scales = _quantised(self.weight("embeddings.word_embeddings.weight"), TABLE_RANGE)
        rows = self.node("Cast", self.node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self.node("Mul", rows, self.node("Gather", scales, "input_ids"))
        positions = self.weight("embeddings.position_embeddings.weight")
        return words, positions + self.weight("embeddings.token_type_embeddings.weight")[0]

    def attended(self, states: str, name: str) -> str:
        parts = [self.linear(states, name + part) for part in PROJECTIONS]
        return self.fused("MultiHeadAttention", *parts, num_heads=self.heads)


def _plain(key: str) -> str:
    return key.removeprefix("bert.").replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")


def _quantised(matrix: Floats, top: int) -> tuple[Any, Floats]:
    """Integers, and a scale for each row."""
    scales = np.maximum(matrix.max(axis=1, keepdims=True), -matrix.min(axis=1, keepdims=True)).clip(1e-9) / top
    scaled = matrix / scales
    return scaled.round(out=scaled).astype(np.int8), scales
