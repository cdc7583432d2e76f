import sys
import tomllib
from pathlib import Path

import pytest

import ontograft
from ontograft._util import extras
from ontograft.encoders.hub import DEFAULT_ENCODER, model_file


@pytest.fixture
def plain_install(monkeypatch):
    for module in ("dask", "onnx", "openai", "pyarrow"):
        monkeypatch.setitem(sys.modules, module, None)


def assert_names_the_extra(result, extra):
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert f"needs the {extra} extra. Install it with: pip install 'ontograft[{extra}]'" in result.err


@pytest.mark.parametrize(
    ("options", "extra"),
    [(["--llm", "m", "--llm-url", "http://127.0.0.1:1/v1"], "llm"), (["--scheduler", "tcp://127.0.0.1:1"], "dask")],
)
def test_an_option_names_its_extra_before_any_work(cli, example, encoded, plain_install, tmp_path, options, extra):
    assert_names_the_extra(cli("expand", example.folder / "pile.jsonl", "--out", tmp_path / "p", *options), extra)
    assert (encoded, list(tmp_path.iterdir())) == ([], [])


def test_parquet_names_its_extra_before_any_work(cli, example, saved, encoded, plain_install, tmp_path):
    pile, table = example.folder / "pile.jsonl", tmp_path / "rows.parquet"
    assert_names_the_extra(cli("assign", saved, pile, "--out", table), "parquet")
    assert_names_the_extra(cli("export", saved, "--format", "parquet", "--out", table), "parquet")
    assert_names_the_extra(cli("convert", pile, "--to", "parquet", "--out", table), "parquet")
    assert (encoded, table.exists()) == ([], False)

    table.write_bytes(b"PAR1\0\0\0\0PAR1")
    with pytest.raises(ontograft.InputError, match=r"rows\.parquet: Parquet needs the parquet extra"):
        ontograft.expand(table)


def test_an_encoder_without_an_onnx_file_names_its_extra(cli, example, plain_install, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_HOME", str(tmp_path / "home"))
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    (tmp_path / "tokenizer.json").symlink_to(model_file(DEFAULT_ENCODER, "tokenizer.json"))
    result = cli("expand", example.folder / "pile.jsonl", "--encoder", tmp_path, "--out", tmp_path / "p")
    assert_names_the_extra(result, "languages")


def test_every_extra_that_an_error_names_is_declared():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    for extra, (_, modules) in extras._EXTRAS.items():
        assert all(module in " ".join(project["optional-dependencies"][extra]) for module in modules)
