"""Makes an int8 ONNX graph of a BERT that is published as safetensors alone.

An exporter would need torch, and would quantise in another way than the graph that saved projects were made with.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from ontograft.arrays import Floats
from ontograft.encoders.hub import unloadable
from ontograft.errors import InputError

# Seven bits, because a processor without VNNI saturates when it multiplies by all eight.
WEIGHT_RANGE, TABLE_RANGE = 63, 127
FUSED = "com.microsoft"


def graph_of(weights: Path, config: Path) -> bytes:
    try:
        settings = json.loads(config.read_bytes())
        if settings.get("model_type") != "bert" or settings.get("hidden_act") != "gelu":
            cause = f"The encoder is a {settings.get('model_type')} model without an ONNX file."
            raise InputError(cause, "Give --encoder a BERT, or a model with onnx/model.onnx.", str(config))
        with safe_open(weights, "numpy") as tensors:
            return BertGraph(tensors, settings).serialised()
    except (ValueError, KeyError, SafetensorError) as error:
        raise unloadable(weights.name, str(weights.parent), error) from error


class BertGraph:
    """Weights are named as in transformers. Each step adds its nodes, and returns the name of its output."""

    def __init__(self, tensors: Any, settings: dict[str, Any]) -> None:
        self.tensors, self.settings = tensors, settings
        self.keys = {_plain(key): key for key in tensors.keys()}  # noqa: SIM118 (not a dictionary)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def serialised(self) -> bytes:
        states = self.embeddings()
        for layer in range(self.settings["num_hidden_layers"]):
            states = self.layer(states, f"encoder.layer.{layer}.")
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "pieces"])
        result = helper.make_tensor_value_info(states, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "bert", [ids], [result], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        content: bytes = helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
        return content

    def embeddings(self) -> str:
        table, scales = _quantised(self.weight("embeddings.word_embeddings.weight"), TABLE_RANGE)
        rows = self.node("Cast", self.node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self.node("Mul", rows, self.node("Gather", scales, "input_ids"))
        positions = self.weight("embeddings.position_embeddings.weight")
        positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        used = self.node("Slice", positions, np.array([0]), self.node("Shape", "input_ids", start=1))
        return self.normalised(words, used, "embeddings.")

    def attention(self, states: str, names: list[str]) -> str:
        parts = [self.linear(states, name) for name in names]
        return self.node("MultiHeadAttention", *parts, domain=FUSED, num_heads=self.settings["num_attention_heads"])

    def layer(self, states: str, name: str) -> str:
        heads = self.attention(states, [f"{name}attention.self.{part}" for part in ("query", "key", "value")])
        states = self.normalised(
            states, self.linear(heads, f"{name}attention.output.dense"), f"{name}attention.output."
        )
        wide = self.node("Gelu", self.linear(states, f"{name}intermediate.dense"), domain=FUSED)
        return self.normalised(states, self.linear(wide, f"{name}output.dense"), f"{name}output.")

    def linear(self, states: str, name: str) -> str:
        integers, scales = _quantised(self.weight(f"{name}.weight"), WEIGHT_RANGE)
        bias = self.weight(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", states, integers.T, scales[:, 0], "", bias, domain=FUSED)

    def normalised(self, one: str, other: str, name: str) -> str:
        scale, shift = (self.weight(f"{name}LayerNorm.{part}") for part in ("weight", "bias"))
        summed = self.node("Add", one, other)
        return self.node("LayerNormalization", summed, scale, shift, epsilon=self.settings["layer_norm_eps"])

    def weight(self, name: str) -> Floats:
        return np.asarray(self.tensors.get_tensor(self.keys[name]), np.float32)

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is another node's output, or an array."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(np.asarray(given), f"constant{len(self.constants)}"))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"node{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])


def _plain(key: str) -> str:
    return key.removeprefix("bert.").replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")


def _quantised(matrix: Floats, top: int) -> tuple[Any, Floats]:
    """Integers, and a scale for each row."""
    scales = np.maximum(matrix.max(axis=1, keepdims=True), -matrix.min(axis=1, keepdims=True)).clip(1e-9) / top
    scaled = matrix / scales
    return scaled.round(out=scaled).astype(np.int8), scales
