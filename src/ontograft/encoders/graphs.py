"""Writes the int8 ONNX graph of a BERT, node by node."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ontograft.arrays import Floats

PROJECTIONS = ("query", "key", "value")


class BertGraph(ABC):
    """Weights are named as in transformers. A subclass says where they come from."""

    def __init__(self, layers: int, heads: int, epsilon: float) -> None:
        self.layers, self.heads, self.epsilon = layers, heads, epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and return the name of its output. An input is such a name, or an array."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                name = f"constant{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(np.asarray(given), name))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"node{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def fused(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.node(operator, *inputs, domain="com.microsoft", **attributes)

    def serialised(self, output: str) -> bytes:
        given = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "pieces"])]
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "bert", given, [result], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        content: bytes = helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
        return content

    @abstractmethod
    def weight(self, name: str) -> Floats: ...

    @abstractmethod
    def matrix(self, name: str) -> tuple[Any, Floats]:
        """A linear layer's integers, with a column for each output, and each column's scale."""

    @abstractmethod
    def embeddings(self) -> tuple[str, Floats]:
        """The node with the pieces' embeddings, and what each position adds."""

    @abstractmethod
    def attended(self, states: str, name: str) -> str: ...

    def whole(self) -> bytes:
        words, positions = self.embeddings()
        used = self.node("Slice", positions, np.array([0]), self.node("Shape", "input_ids", start=1))
        states = self.normalised(words, used, "embeddings.")
        for name in (f"encoder.layer.{layer}." for layer in range(self.layers)):
            attended = self.linear(self.attended(states, f"{name}attention.self."), f"{name}attention.output.dense")
            states = self.normalised(states, attended, f"{name}attention.output.")
            wide = self.fused("Gelu", self.linear(states, f"{name}intermediate.dense"))
            states = self.normalised(states, self.linear(wide, f"{name}output.dense"), f"{name}output.")
        return self.serialised(states)

    def linear(self, states: str, *names: str) -> str:
        """The outputs of some linear layers, side by side."""
        parts = zip(*((*self.matrix(name), self.weight(f"{name}.bias")) for name in names), strict=True)
        integers, scales, bias = (np.concatenate(part, axis=-1) for part in parts)
        return self.fused("DynamicQuantizeMatMul", states, integers, scales, "", bias)

    def normalised(self, one: str, other: str, name: str) -> str:
        scale, shift = (self.weight(f"{name}LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", self.node("Add", one, other), scale, shift, epsilon=self.epsilon)
