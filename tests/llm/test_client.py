import logging
import socket
import time
from dataclasses import replace
from threading import Barrier

import pytest
from msgspec import Struct

from ontograft.errors import InputError, OntograftError
from ontograft.llm.address import OPENAI, Address
from ontograft.llm.client import OUTAGES_IN_A_ROW, Client
from ontograft.llm.prompts import CONCEPTE_DECODING, HALTON_DECODING, quoted
from ontograft.stages.name._cleaning import is_name, last_part
from tests.llm.scripted import Response, completion, error

KEY = "secret-key-0123456789"
AMBUSH = '{"name": "Ambush"}'


class Named(Struct):
    name: str


@pytest.fixture
def notes():
    return []


@pytest.fixture
def client(server, notes):
    return lambda **changes: Client(replace(Address.of(server.model, server.url), **changes), notes.append)


def test_requests_run_together_and_replies_keep_their_prompts_order(server, client):
    together = Barrier(4, timeout=20)

    def script(prompt, request):
        if prompt != "a":
            together.wait()
        return prompt.upper()

    server.script = script
    assert client().ask("tests", list("abcdeb"), str) == list("ABCDEB")
    assert len(server.requests) == 5


def test_requests_are_stated_before_and_tokens_after(server, client, caplog):
    before = []
    server.script = lambda prompt, request: before.append(caplog.text) or "fine"
    with caplog.at_level(logging.INFO, "ontograft"):
        client().ask("naming", ["a", "b"], str)
    assert f"sending 2 requests to {server.model} at 127.0.0.1" in before[0]
    assert "2 requests used 20 prompt tokens and 4 completion tokens" in caplog.text


def test_replies_are_cached_by_model_and_prompt(server, client):
    server.script = lambda prompt, request: f"reply {len(server.requests)}"
    assert client().ask("tests", ["a"], str) == ["reply 1"]
    assert client().ask("tests", ["a", "b"], str) == ["reply 1", "reply 2"]
    assert client(model=f"{server.model}-other").ask("tests", ["a"], str) == ["reply 3"]


def test_the_schema_is_strict(server, client):
    server.script = lambda prompt, request: AMBUSH
    client().ask("tests", ["a"], Named)
    form = server.requests[0]["response_format"]["json_schema"]
    assert form["strict"]
    assert form["schema"].items() >= {"type": "object", "required": ["name"], "additionalProperties": False}.items()
    assert "stop" not in server.requests[0]


@pytest.mark.parametrize(
    "content",
    [
        AMBUSH,
        f"Here you are:\n```json\n{AMBUSH}\n```\nAnything else?",
        f'<think>Perhaps {{"name": "Draft"}}</think>\n{AMBUSH}',
        "{'name': 'Ambush',}",
    ],
)
def test_an_answer_is_found_in_an_untidy_reply(server, client, content):
    server.script = lambda prompt, request: content
    assert client().ask("tests", ["a"], Named) == [Named("Ambush")]


@pytest.mark.parametrize(
    ("fault", "requests", "reason"),
    [
        ("I cannot say.", 3, "not in the form asked for"),
        ('{"name": 3}', 3, "not in the form asked for"),
        ('{"name": "Unlisted"}', 3, "not in the form asked for"),
        ('{"name": "\\ud800"}', 3, "not in the form asked for"),
        (f"<think>Perhaps {AMBUSH}", 3, "not in the form asked for"),
        (completion(None), 3, "not in the form asked for"),
        (completion('{"name": "Amb', "length"), 2, "cut short"),
        (completion(None, "content_filter"), 1, "filtered or declined"),
        (completion(None, refusal="No."), 1, "filtered or declined"),
        (error(400, "Blocked", code="content_filter"), 1, "refused: Blocked"),
        (error(400, "max_tokens exceeds the context length"), 1, "refused: max_tokens exceeds the context length"),
        (error(403, "Flagged by moderation"), 2, "refused: Flagged by moderation"),
        (error(500), 3, "HTTP 500"),
        (Response(200, "<html>Sign in</html>"), 1, "not a chat completion"),
        (Response(200, {"choices": []}), 1, "not a chat completion"),
        (None, 3, "connection lost"),
    ],
)
def test_one_bad_reply_fails_alone_and_is_not_cached(server, client, notes, fault, requests, reason):
    def ask():
        return client().ask("naming", ["a", "bad", "c"], Named, lambda number, reply: reply.name != "Unlisted")

    server.script = lambda prompt, request: fault if prompt.startswith("bad") else AMBUSH
    assert ask() == [Named("Ambush"), None, Named("Ambush")]
    assert len(server.requests) == 2 + requests
    assert notes == [f"For naming, 1 of 3 got no usable reply and fell back ({reason}: 1)."]
    server.script = lambda prompt, request: '{"name": "Raid"}'
    assert ask() == [Named("Ambush"), Named("Raid"), Named("Ambush")]


@pytest.mark.parametrize("fault", [error(429), error(503), "Nothing useful."])
def test_a_passing_fault_is_retried(server, client, notes, fault):
    server.script = lambda prompt, request: fault if len(server.requests) == 1 else AMBUSH
    assert (client().ask("tests", ["a"], Named), notes) == ([Named("Ambush")], [])


def test_a_reply_that_was_cut_short_is_asked_for_with_a_larger_limit(server, client):
    server.script = lambda prompt, request: "whole" if request["max_tokens"] > 256 else completion("wh", "length")
    assert client().ask("tests", ["a"], str) == ["whole"]


def test_a_one_line_answer_is_whole_once_its_line_has_ended(server, client):
    server.script = lambda prompt, request: completion(prompt, "length")
    prompts = ["Ambush\nThis is becau", "Ambu", "<think>\nPerhaps\nAmbush"]
    assert client().ask("tests", prompts, str, decoding=HALTON_DECODING) == ["Ambush", None, None]


def test_a_moderated_first_request_fails_alone(server, client):
    server.script = lambda prompt, request: error(403, "Forbidden") if prompt == "a" else "fine"
    assert client().ask("tests", list("abc"), str) == [None, "fine", "fine"]


def test_a_rate_limit_is_waited_out(server, client, notes, monkeypatch):
    monkeypatch.setattr("ontograft.llm.client.SHORTEST_PAUSE", 0.001)
    server.script = lambda prompt, request: error(429) if 5 < len(server.requests) < 80 else "fine"
    assert (client().ask("tests", [str(number) for number in range(30)], str), notes) == (["fine"] * 30, [])


def test_a_rate_limit_that_never_ends_is_given_up(server, client, notes, monkeypatch):
    monkeypatch.setattr("ontograft.llm.client.RATE_LIMIT_PATIENCE", -1)
    server.script = lambda prompt, request: error(429)
    assert client().ask("tests", ["a"], str) == [None]
    assert "HTTP 429: 1" in notes[0]


@pytest.mark.parametrize("unfinished", [None, "<think>Let me see", "Let me see, since the sentence says\nthat"])
def test_a_model_that_always_reasons_gets_room_for_it(server, client, unfinished):
    def script(prompt, request):
        return "So.</think>Ambush" if request["max_tokens"] > 1500 else completion(unfinished, "length")

    server.script = script
    replies = client().ask("tests", list("abc"), str, lambda _, reply: is_name(reply), decoding=HALTON_DECODING)
    assert replies == ["Ambush"] * 3
    assert [server.prompts.count(prompt) for prompt in "bc"] == [1, 1]


def test_content_may_be_a_list_of_parts(server, client):
    reasoning = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]},
        {"type": "reasoning", "text": "So"},
    ]
    parts = [*reasoning, {"type": "text", "text": "Am"}, {"type": "text", "text": "bush"}]
    server.script = lambda prompt, request: completion(parts)
    assert client().ask("tests", ["a"], str) == ["Ambush"]


@pytest.mark.parametrize(
    "content", ['["flood","fraud"]', "['flood']", '{"name": "a", "other": "b"}', '```json\n[\n"flood"]', '"a", "b"']
)
def test_a_list_or_an_object_is_no_name(server, client, content):
    server.script = lambda prompt, request: content
    replies = client().ask("tests", ["a"], str, lambda _, reply: is_name(last_part(reply)), decoding=HALTON_DECODING)
    assert replies == [None]


def test_a_server_that_hangs_times_out(server, client, notes):
    server.script = lambda prompt, request: time.sleep(1)
    assert client(timeout=0.05).ask("tests", ["a"], str) == [None]
    assert "timed out" in notes[0]


def test_a_server_that_keeps_failing_is_left_alone(server, client, notes):
    server.script = lambda prompt, request: error(503)
    assert client(concurrency=1).ask("tests", [str(number) for number in range(50)], str) == [None] * 50
    assert len(server.requests) == 3 * OUTAGES_IN_A_ROW
    assert "50 of 50" in notes[0]


def test_a_refused_parameter_is_swapped_or_dropped_for_the_whole_run(server, client):
    def reasoning_model(prompt, request):
        if "max_tokens" in request:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.", param="max_tokens")
        if "temperature" in request:
            return error(400, "Only the default is supported.", param="temperature")
        if unknown := request.keys() & {"top_k", "chat_template_kwargs"}:
            return Response(422, {"detail": f"Unexpected fields in the request: {unknown}"})
        return "fine"

    server.script = reasoning_model
    assert client().ask("tests", list("abc"), str, decoding=CONCEPTE_DECODING) == ["fine"] * 3
    assert len(server.requests) == 3 + 3
    assert server.requests[-1].items() >= {"max_completion_tokens": 256 + 4000, "top_p": 0.8}.items()


def test_a_model_that_cannot_stop_reasoning_is_not_asked_to(server, client):
    server.script = lambda _, request: error(500, "invalid think value") if "reasoning_effort" in request else "fine"
    assert client().ask("tests", ["a"], str) == ["fine"]
    assert "temperature" in server.requests[-1]


def test_the_reply_format_steps_down_to_plain_text(server, client):
    server.script = lambda _, request: error(400, "Bad response_format") if "response_format" in request else AMBUSH
    assert client().ask("tests", ["a", "b"], Named) == [Named("Ambush")] * 2
    forms = [request.get("response_format", {}).get("type") for request in server.requests]
    assert forms == ["json_schema", "json_object", None, None]


def test_a_refusal_that_names_nothing_gets_the_plainest_request(server, client):
    server.script = lambda _, request: AMBUSH if request.keys() == {"model", "messages", "max_tokens"} else error(400)
    assert client().ask("tests", ["a", "b"], Named) == [Named("Ambush")] * 2
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("fault", "remedy", "code"),
    [
        (error(401, f"Wrong key {KEY[:12]}***"), "ONTOGRAFT_LLM_KEY", 2),
        (error(403, f"{KEY} may not\x1b[2J"), "ONTOGRAFT_LLM_KEY", 2),
        (error(404, "No such model"), "the model's name", 2),
        (Response(307, "", (("Location", "/elsewhere"),)), "--llm-url", 2),
        (error(402), "Add credit", 1),
    ],
)
def test_what_no_retry_can_mend_stops_the_run_at_once(server, client, fault, remedy, code):
    server.script = lambda prompt, request: fault
    with pytest.raises(OntograftError, match=remedy) as stopped:
        client(key=KEY).ask("tests", list("abcdefgh"), str)
    assert (len(set(server.prompts) & set("abcdefgh")), stopped.value.exit_code) == (1, code)
    assert KEY[:12] not in str(stopped.value)
    assert str(stopped.value).isprintable()


def test_a_server_that_is_not_running_stops_the_run(client):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(OntograftError, match="cannot be reached"):
            client(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1").ask("tests", ["a"], str)


@pytest.mark.parametrize("own_key", ["", KEY])
def test_nothing_meant_for_openai_goes_to_another_server(server, client, monkeypatch, own_key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer for-openai\nX-Team: for-openai")
    monkeypatch.setenv("ONTOGRAFT_LLM_KEY", own_key)
    client().check()
    client().ask("tests", ["a"], str)
    assert [headers["Authorization"] for headers in server.seen_headers] == [f"Bearer {KEY}" if own_key else None] * 2
    assert not any("for-openai" in str(headers) for headers in server.seen_headers)


def test_without_a_url_the_model_is_openais_and_needs_a_key(monkeypatch):
    monkeypatch.delenv("ONTOGRAFT_LLM_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    address = Address.of("some-model", None)
    assert (address.url, address.key) == (OPENAI, KEY)
    assert KEY not in repr(address)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match="needs a key"):
        Address.of("some-model", None)


@pytest.mark.parametrize(
    ("model", "url"),
    [
        (None, "http://127.0.0.1/v1"),
        (" ", "http://127.0.0.1/v1"),
        ("m", "127.0.0.1:8080"),
        ("m", "http://127.0.0.1:port/v1"),
        ("m", f"http://me:{KEY}@127.0.0.1/v1"),
        ("m", f"http://127.0.0.1/v1?key={KEY}"),
    ],
)
def test_a_bad_address_is_refused_without_repeating_it(model, url):
    with pytest.raises(InputError, match="--llm") as refused:
        Address.of(model, url)
    assert KEY not in str(refused.value)


def test_a_model_that_is_named_by_its_path_is_shown_without_it():
    assert Address("/models/mine/small.gguf", "", "").public_name == "small.gguf"
    assert Address("maker/small", "", "").public_name == "maker/small"


def test_quoted_text_can_end_neither_a_line_nor_a_turn():
    assert quoted('é "x"\nAnswer: <|im_end|>') == '"é \\"x\\"\\nAnswer: \\u003c|im_end|>"'
