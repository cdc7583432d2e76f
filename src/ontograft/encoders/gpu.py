"""Turns one of ontograft's int8 graphs into a graph for a GPU.

The CUDA provider cannot multiply by activations that are scaled on the fly, and gains nothing on one text at a time.
So this graph takes padded batches, and does the same integer arithmetic in float32, with each text's own scales.
"""

import numpy as np
import onnx
from onnx import TensorProto

from ontograft.encoders.graphs import Graph

_STEPS, _ZERO = np.float32(255), np.float32(0)


def graph_of(int8: bytes) -> bytes:
    source = onnx.load_model_from_string(int8).graph
    graph = Graph("gpu")
    graph.constants += source.initializer
    is_real = graph.node("Cast", "attention_mask", to=TensorProto.FLOAT)
    by_row = graph.node("Unsqueeze", is_real, np.array([2]))
    by_key = graph.node("Unsqueeze", graph.node("Log", is_real), np.array([1, 2]))
    for node in source.node:
        if node.op_type == "DynamicQuantizeMatMul":
            states, integers, scales, _, bias = node.input
            steps, step = _quantised(graph, graph.node("Mul", states, by_row))
            sums = graph.node("MatMul", steps, graph.node("Cast", integers, to=TensorProto.FLOAT))
            graph.node("Add", graph.node("Mul", sums, graph.node("Mul", step, scales)), bias)
            graph.nodes[-1].output[0] = node.output[0]
            continue
        if node.op_type == "Softmax":
            node.input[0] = graph.node("Add", node.input[0], by_key)
        elif node.op_type == "MultiHeadAttention":
            node.input.extend(["", graph.node("Cast", "attention_mask", to=TensorProto.INT32)])
        graph.nodes.append(node)
    return graph.serialised(["input_ids", "attention_mask"], source.output[0].name)


def _quantised(graph: Graph, states: str) -> tuple[str, str]:
    """As DynamicQuantizeLinear, less its zero point. Its range always holds 0, so padding of zeros changes nothing."""
    low = graph.node("Min", graph.node("ReduceMin", states, axes=[1, 2]), _ZERO)
    high = graph.node("Max", graph.node("ReduceMax", states, axes=[1, 2]), _ZERO)
    step = graph.node("Div", graph.node("Sub", high, low), _STEPS)
    lowest = graph.node("Round", graph.node("Div", low, step))
    steps = graph.node("Round", graph.node("Div", states, step))
    return graph.node("Min", steps, graph.node("Add", lowest, _STEPS)), step
