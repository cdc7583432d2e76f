"""The first download, behind proxies on loopback."""

import os
import socket
import threading

import huggingface_hub
import pytest

from ontograft import InputError, OntograftError
from ontograft.encoders.hub import model_file
from ontograft.llm.address import Address
from ontograft.llm.server import Server


@pytest.fixture
def proxy(tmp_path, monkeypatch):
    """Sets a variable to a proxy that gives one reply to each connection. Returns what the proxy receives."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    # The client pauses between its tries.
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    listener, received = socket.create_server(("127.0.0.1", 0)), []

    def answer(reply):
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            with connection:
                received.append(connection.recv(4096))
                connection.sendall(reply)

    def start(variable, scheme, reply=b""):
        threading.Thread(target=answer, args=[reply], daemon=True).start()
        monkeypatch.setenv(variable, f"{scheme}://ann:hunter2@127.0.0.1:{listener.getsockname()[1]}")
        huggingface_hub.close_session()
        return received

    with listener:
        yield start
    huggingface_hub.close_session()


def refusal():
    with pytest.raises(OntograftError, match=r"could not be downloaded.*HTTPS_PROXY or ALL_PROXY") as refused:
        model_file("someone/encoder", "tokenizer.json")
    assert "hunter2" not in str(refused.value)
    return str(refused.value)


def test_a_proxy_that_wants_a_password_is_explained(proxy):
    proxy("HTTPS_PROXY", "http", b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
    assert "407 Proxy Authentication Required" in refusal()


def test_a_socks_proxy_is_used_and_its_refusal_is_explained(proxy):
    received = proxy("ALL_PROXY", "socks5", b"\x05\xff")
    refusal()
    assert received[0].startswith(b"\x05")


def test_a_proxy_of_an_unknown_kind_is_explained(proxy):
    proxy("ALL_PROXY", "socks4")
    assert "socks4" in refusal()
    with pytest.raises(InputError, match=r"proxy cannot be used.*socks4"):
        Server(Address("model", "http://127.0.0.2:1/v1", ""))
