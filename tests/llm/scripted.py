"""An OpenAI-compatible server on loopback, whose answers a test decides."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

import pytest


class Response(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


def completion(content, finish="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return Response(200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}})


def error(status, message="No.", **fields):
    # The header keeps the library's pause between its retries short.
    return Response(status, {"error": {"message": message, **fields}}, (("retry-after-ms", "1"),))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen_headers.append(self.headers)
        self.respond(self.server.models)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.seen_headers.append(self.headers)
        answer = self.server.script(body["messages"][-1]["content"], body)
        if answer is not None:
            self.respond(answer if isinstance(answer, Response) else completion(answer))

    def respond(self, response):
        content = response.body.encode() if isinstance(response.body, str) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for header in [*response.headers, ("Content-Type", "application/json"), ("Content-Length", len(content))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class Scripted(ThreadingHTTPServer):
    """`script(prompt, request)` gives the reply's text, a `Response`, or None to hang up."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda prompt, request: "fine"
        self.models = Response(200, {"data": []})
        self.requests, self.seen_headers = [], []

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def handle_error(self, request, address):
        """A client that timed out has gone by the time its answer is written."""


@pytest.fixture
def server(request, monkeypatch):
    """`server.model` is new for each test, so that no test finds another's replies in the cache."""
    monkeypatch.delenv("ONTOGRAFT_LLM_KEY", raising=False)
    with Scripted() as scripted:
        scripted.model = f"model-{abs(hash(request.node.nodeid))}"
        Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.shutdown()
