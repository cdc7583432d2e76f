import numpy as np
import onnxruntime
import pytest

from ontograft.arrays import unit
from ontograft.encoders import gpu, network
from ontograft.encoders.hub import DEFAULT_ENCODER, model_file
from ontograft.encoders.network import CPU, CUDA, Network, _Session

# The default encoder's weights, published as safetensors.
UNQUANTISED = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def texts(services, example):
    return [services.encoder.tokenizer.encode(mention["text"]).ids for mention in example.pile[:24]]


@pytest.fixture
def converted(tmp_path):
    for name in ("model.safetensors", "config.json"):
        (tmp_path / name).symlink_to(model_file(UNQUANTISED, name))
    return str(tmp_path)


def states(runner, texts):
    return np.concatenate([*runner.states(texts)])


def agreement(one, other):
    return (unit(one) * unit(other)).sum(axis=1).mean()


def test_the_lean_graph_gives_the_published_graphs_states(texts):
    published = _Session(model_file(DEFAULT_ENCODER, "onnx/model_quantized.onnx"), [CPU], 1)
    lean = _Session(Network(DEFAULT_ENCODER, True)._graph, [CPU], 1)
    assert agreement(states(lean, texts), states(published, texts)) > 0.999


@pytest.mark.parametrize("is_converted", [False, True])
def test_the_graph_for_a_gpu_gives_the_int8_states_in_padded_batches(texts, converted, is_converted):
    own = Network(converted if is_converted else DEFAULT_ENCODER, True)
    in_batches = _Session(gpu.graph_of(own._content()), [CPU], 64)
    assert agreement(states(in_batches, texts), states(own, texts)) > 0.998


@pytest.fixture
def listed_cuda(monkeypatch):
    """A stand-in for onnxruntime-gpu, whose CUDA sessions behave as the test says."""

    def install(behaviour):
        class Session(onnxruntime.InferenceSession):
            def __init__(self, graph, options, providers, **others):
                self.asked = providers != [CPU]
                if self.asked and behaviour == "raises":
                    raise RuntimeError("no driver")
                super().__init__(graph, options, providers=[CPU], **others)

            def get_providers(self):
                return [CUDA, CPU] if self.asked and behaviour != "ignored" else [CPU]

            def run(self, *arguments):
                (result,) = super().run(*arguments)
                return [result * np.nan if self.asked and behaviour == "wrong" else result]

        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
        monkeypatch.setattr(onnxruntime, "InferenceSession", Session)

    return install


@pytest.mark.parametrize("behaviour", ["raises", "ignored", "wrong"])
def test_a_gpu_that_is_listed_but_does_not_work_is_left_alone(texts, listed_cuda, behaviour, caplog):
    expected = states(_Session(Network(DEFAULT_ENCODER, True)._graph, [CPU], 1), texts)
    listed_cuda(behaviour)
    np.testing.assert_array_equal(states(Network(DEFAULT_ENCODER, True), texts), expected)
    assert "The GPU cannot be used" in caplog.text


def test_a_provider_that_works_gets_batches(texts, listed_cuda):
    listed_cuda("works")
    own = Network(DEFAULT_ENCODER, True)
    assert [len(text) for text in own.states(texts)] == list(map(len, texts))
    assert own._session._texts_a_pass == network.TEXTS_A_GPU_PASS


@pytest.mark.skipif(CUDA not in onnxruntime.get_available_providers(), reason="needs onnxruntime-gpu and a GPU")
def test_a_gpu_is_used_where_there_is_one(texts):
    own = Network(DEFAULT_ENCODER, True)
    assert agreement(states(own, texts), states(_Session(own._graph, [CPU], 1), texts)) > 0.998
    assert CUDA in own._session.providers
