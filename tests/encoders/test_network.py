import numpy as np

from ontograft.arrays import unit
from ontograft.encoders.hub import DEFAULT_ENCODER, model_file
from ontograft.encoders.network import _Session


def test_the_lean_graph_gives_the_published_graphs_states(services, example):
    texts = [services.encoder.tokenizer.encode(mention["text"]).ids for mention in example.pile[:24]]
    published = _Session(model_file(DEFAULT_ENCODER, "onnx/model_quantized.onnx"))
    expected, states = (
        np.concatenate([*s]) for s in (map(published.states, texts), services.encoder.network.states(texts))
    )
    assert (unit(states) * unit(expected)).sum(axis=1).mean() > 0.999
