"""Write the graph that runs the default encoder, and print which bytes of the published file are its weights.

    python tools/fuse_encoder.py

The published graph spells attention out in some thirty operators a layer, which onnxruntime cannot fuse once they are
quantised. This one has the same arithmetic in the same order, and so the same states. It holds no weights: protobuf
joins messages that are concatenated, so the published ones are appended when it is loaded.
"""

import numpy as np
import onnx

from ontograft.encoders.conversion import FUSED, BertGraph
from ontograft.encoders.hub import DEFAULT_ENCODER, model_file
from ontograft.encoders.network import FUSED_GRAPH, GRAPHS

SETTINGS = {"num_hidden_layers": 6, "num_attention_heads": 12, "layer_norm_eps": 1e-12}
LINEAR_MAPS = [f"attention.self.{part}" for part in ("query", "key", "value")]
LINEAR_MAPS += ["attention.output.dense", "intermediate.dense", "output.dense"]


class FusedGraph(BertGraph):
    """Refers to the weights by their names in the published graph."""

    def __init__(self, published: onnx.GraphProto) -> None:
        super().__init__({}, SETTINGS)
        matrices = [node.input[1] for node in published.node if node.op_type == "MatMulInteger"]
        layers = range(SETTINGS["num_hidden_layers"])
        names = [f"encoder.layer.{layer}.{name}" for layer in layers for name in LINEAR_MAPS]
        self.matrices = dict(zip(names, matrices, strict=True))

    def weight(self, name: str) -> str:
        return name

    def embeddings(self) -> str:
        def table(kind: str, operator: str, *rows: object) -> str:
            name = f"embeddings.{kind}_embeddings.weight"
            chosen = self.node(operator, f"{name}_quantized", *rows)
            return self.node("DequantizeLinear", chosen, f"{name}_scale", f"{name}_zero_point")

        words = self.node("Add", table("word", "Gather", "input_ids"), table("token_type", "Gather", np.array(0)))
        positions = table("position", "Slice", np.array([0]), self.node("Shape", "input_ids", start=1))
        return self.normalised(words, positions, "embeddings.")

    def attention(self, states: str, names: list[str]) -> str:
        columns = zip(*map(self.parameters, names), strict=True)
        matrix, scales, bias = (self.node("Concat", *parts, axis=-1) for parts in columns)
        integers = self.node("DynamicQuantizeLinear", states)
        scale, zero = f"{integers}_scale", f"{integers}_zero"
        self.nodes[-1].output.extend([scale, zero])
        heads = SETTINGS["num_attention_heads"]
        return self.node("QAttention", integers, matrix, bias, scale, scales, "", zero, domain=FUSED, num_heads=heads)

    def linear(self, states: str, name: str) -> str:
        matrix, scales, bias = self.parameters(name)
        return self.node("DynamicQuantizeMatMul", states, matrix, scales, "", bias, domain=FUSED)

    def parameters(self, name: str) -> tuple[str, str, str]:
        return self.matrices[name], self.matrices[name].replace("quantized", "scale"), f"{name}.bias"


def main() -> None:
    content = model_file(DEFAULT_ENCODER, GRAPHS[0]).read_bytes()
    published = onnx.load_from_string(content).graph
    only_weights = onnx.GraphProto(initializer=published.initializer)
    weights = only_weights.SerializeToString()
    header = onnx.ModelProto(graph=only_weights).SerializeToString().removesuffix(weights)
    FUSED_GRAPH.write_bytes(FusedGraph(published).serialised() + header)
    print(slice(start := content.index(weights), start + len(weights)))


if __name__ == "__main__":
    main()
