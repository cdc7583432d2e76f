"""The default encoder's published graph, written again with fewer nodes. It gives the same states, bit for bit."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from ontograft.arrays import Floats
from ontograft.encoders.graphs import PROJECTIONS, BertGraph

LAYERS, HEADS, HEAD_WIDTH, EPSILON = 6, 12, 32, 1e-12


def graph_of(published: Path) -> bytes:
    return _Lean(onnx.load_model_from_string(published.read_bytes()).graph).whole()


class _Lean(BertGraph):
    def __init__(self, graph: Any) -> None:
        super().__init__(LAYERS, HEADS, EPSILON)
        self.arrays = {constant.name: numpy_helper.to_array(constant) for constant in graph.initializer}
        # The matrices have lost their names, but the nodes that use them have not.
        self.matrices = {
            ".".join(node.name.split("/")[1:-1]): node.input[1].removesuffix("_quantized")
            for node in graph.node
            if node.op_type == "MatMulInteger"
        }

    def weight(self, name: str) -> Floats:
        return self.arrays[name]

    def matrix(self, name: str) -> tuple[Any, Floats]:
        return self.arrays[f"{self.matrices[name]}_quantized"], self.arrays[f"{self.matrices[name]}_scale"]

    def embeddings(self) -> tuple[str, Floats]:
        (table, *scaling), positions, kinds = (
            [
                self.arrays[f"embeddings.{name}_embeddings.weight_{part}"]
                for part in ("quantized", "scale", "zero_point")
            ]
            for name in ("word", "position", "token_type")
        )
        words = self.node("DequantizeLinear", self.node("Gather", table, "input_ids"), *scaling)
        return self.node("Add", words, _floats(*kinds)[0]), _floats(*positions)

    def attended(self, states: str, name: str) -> str:
        """The fused attention node is no faster, and rounds in another way."""
        joined = self.linear(states, *(name + part for part in PROJECTIONS))
        by_head = self.node("Reshape", joined, np.array([0, 0, -1, HEAD_WIDTH]))
        query = self.node("Split", self.node("Transpose", by_head, perm=[0, 2, 1, 3]), axis=1)
        key, value = f"{query}key", f"{query}value"
        self.nodes[-1].output.extend([key, value])
        shares = self.node("Softmax", self.fused("FusedMatMul", query, key, transB=1, alpha=HEAD_WIDTH**-0.5))
        by_piece = self.node("Transpose", self.node("MatMul", shares, value), perm=[0, 2, 1, 3])
        return self.node("Reshape", by_piece, np.array([0, 0, -1]))


def _floats(integers: Any, scale: Floats, zero: Any) -> Floats:
    values: Floats = (integers.astype(np.float32) - np.float32(zero)) * scale
    return values
