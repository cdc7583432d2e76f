"""The client against `transformers serve` with a small instruct model."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from msgspec import Struct

from ontograft.llm.address import Address
from ontograft.llm.client import Client
from ontograft.llm.prompts import Decoding

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Capital(Struct):
    capital: str


@pytest.fixture
def url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host=127.0.0.1", f"--port={port}"]
    log = tmp_path / "server.log"
    with log.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=stream) as process:
        try:
            deadline = time.monotonic() + 600
            while not _listening(port):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_server_answers_in_text_and_in_json(url):
    notes = []
    client = Client(Address(MODEL, url, ""), notes.append)
    client.check()
    decoding = Decoding(limit=32, top_k=20, presence_penalty=1.5)
    (plain,) = client.ask("tests", ["What is the capital of France? Answer in one sentence."], str, decoding=decoding)
    assert "Paris" in plain
    prompt = 'Reply with JSON only.\nItaly: {"capital": "Rome"}\nSpain: {"capital": "Madrid"}\nFrance:'
    (reply,) = client.ask("tests", [prompt], Capital, decoding=decoding)
    # So small a model keeps to the form, but not to the facts.
    assert (reply.capital.isalpha(), notes) == (True, [])
