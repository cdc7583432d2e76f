"""Sends one request, in the form that this server takes. No one form suits all, so it is learnt from refusals."""

import re
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
import openai

from ontograft.errors import InputError, OntograftError
from ontograft.llm.address import OPENAI, Address
from ontograft.llm.prompts import Decoding

Messages = list[dict[str, str]]

_LIMITS = ("max_tokens", "max_completion_tokens")
# OpenAI's own service refuses these. The last two switch reasoning off in vLLM, llama.cpp and Ollama.
_EXTENSIONS = ("top_k", "chat_template_kwargs", "reasoning_effort")
# Reasoning counts towards the limit of tokens.
ROOM_FOR_REASONING = 4000
_ABOUT_THE_TEXT = re.compile(r"content.?(filter|policy)|context.?(length|size|window)|too long", re.IGNORECASE)
_PLAIN_HEADER = re.compile("host$|accept|connection$|content-|user-agent$|x-stainless-")


class Unanswered(Exception):
    """This request got no answer, for the reason given. `outage` says that others are likely to fare the same."""

    def __init__(self, reason: str, outage: bool = False) -> None:
        super().__init__(reason)
        self.outage = outage


class RateLimited(Unanswered):
    """The same request may succeed later."""


class Answer(NamedTuple):
    content: str
    cut_short: bool


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        """Parts of other types hold reasoning."""
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type in ("text", "output_text"))
        return self.content or ""


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Server:
    """Threads may share it. The library retries timeouts, lost connections, 429 and 5xx twice."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._refused = {"max_tokens", *_EXTENSIONS} if address.url == OPENAI else set()
        self._accepted = set(_LIMITS)
        self._reached = False
        self._lock = Lock()
        self.requests = self.tokens_in = self.tokens_out = 0
        try:
            http = openai.DefaultHttpxClient(
                # Text goes to the server that the user named: not where that redirects, nor to a proxy if it is local.
                follow_redirects=False,
                trust_env=urlsplit(address.url).hostname not in ("localhost", "127.0.0.1", "::1"),
                event_hooks={"request": [self._own_headers]},
            )
        except ValueError as error:
            raise InputError(f"The proxy cannot be used ({error}).", "Check HTTPS_PROXY and ALL_PROXY.") from None
        key = address.key or "none"
        self._api = openai.OpenAI(api_key=key, base_url=address.url, timeout=address.timeout, http_client=http)

    def check(self) -> None:
        """Stop now if the key is refused. No text is sent."""
        try:
            self._api.with_options(max_retries=0, timeout=10).models.with_raw_response.list()
        except openai.AuthenticationError as error:
            self._stop_if_hopeless(error)
        except openai.APIError:
            pass  # Not every server lists its models, and cached replies need no server.

    def complete(self, messages: Messages, schema: dict[str, Any] | None, decoding: Decoding) -> Answer:
        """After a refusal that names nothing, the request is tried without all that the server has not yet taken."""
        on_trial: set[str] = set()
        while True:
            parameters = _parameters(schema, decoding, self._refused | on_trial)
            try:
                answer = self._send(messages, parameters)
            except openai.APIStatusError as error:
                if error.status_code == 403 and self._takes_other_text(parameters):
                    raise Unanswered(f"refused: {self._words(error)}") from None
                self._stop_if_hopeless(error)
                if error.status_code == 429:
                    raise RateLimited("HTTP 429", outage=True) from None
                if _ABOUT_THE_TEXT.search(str(error.body)):
                    raise Unanswered(f"refused: {self._words(error)}") from None
                if blamed := _blamed(error, parameters):
                    with self._lock:
                        self._refused = self._refused | blamed
                elif error.status_code not in (400, 422):
                    raise Unanswered(f"HTTP {error.status_code}", outage=True) from None
                elif unproven := parameters.keys() - self._accepted:
                    on_trial = unproven
                else:
                    raise Unanswered(f"refused: {self._words(error)}") from None
            except openai.APITimeoutError:
                raise Unanswered("timed out", outage=True) from None
            except openai.APIConnectionError as error:
                if self._reached or type(error.__cause__).__name__ != "ConnectError":
                    raise Unanswered("connection lost", outage=True) from None
                cause = f"The LLM server at {self._address.host} cannot be reached."
                raise OntograftError(cause, "Start it, or correct --llm-url.") from None
            else:
                with self._lock:
                    self._refused = self._refused | on_trial
                    self._accepted = self._accepted | parameters.keys()
                return answer

    def _takes_other_text(self, parameters: dict[str, Any]) -> bool:
        """Moderation and a key without rights both answer 403. A harmless request tells which it was."""
        try:
            self._send([{"role": "user", "content": "Reply with an empty JSON object."}], parameters)
        except (openai.APIError, Unanswered) as error:
            return not isinstance(error, openai.PermissionDeniedError | openai.AuthenticationError)
        return True

    def _send(self, messages: Any, parameters: dict[str, Any]) -> Answer:
        with self._lock:
            self.requests += 1
        create = self._api.chat.completions.with_raw_response.create
        body = create(model=self._address.model, messages=messages, extra_body=parameters).content
        self._reached = True
        try:
            completion = msgspec.json.decode(body, type=_Completion)
            choice = completion.choices[0]
        except (ValueError, IndexError):
            raise Unanswered("not a chat completion", outage=True) from None
        if completion.usage:
            with self._lock:
                self.tokens_in += completion.usage.prompt_tokens or 0
                self.tokens_out += completion.usage.completion_tokens or 0
        if choice.finish_reason == "content_filter" or choice.message.refusal:
            raise Unanswered("filtered or declined")
        return Answer(self._without_key(choice.message.text), choice.finish_reason == "length")

    def _stop_if_hopeless(self, error: openai.APIStatusError) -> None:
        said = f"The LLM server at {self._address.host} answered {error.status_code}: {self._words(error)}"
        if error.status_code in (401, 403):
            raise InputError(said, "Set ONTOGRAFT_LLM_KEY to a key that it accepts.") from None
        if error.status_code in (404, 405) or error.response.is_redirect:
            raise InputError(said, "Check the model's name in --llm, and --llm-url, which often ends in /v1.") from None
        if error.status_code == 402 or error.code == "insufficient_quota":
            raise OntograftError(said, "Add credit and run again: the replies so far are cached.") from None

    def _words(self, error: openai.APIStatusError) -> str:
        """What the server said, made fit for a terminal and a project."""
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        if error.status_code == 401:
            return "the key was refused."  # Servers tend to quote a part of it.
        printable = "".join(char if char.isprintable() else " " for char in self._without_key(str(said or "")))
        return " ".join(printable.split())[:200].rstrip(".") + "."

    def _without_key(self, text: str) -> str:
        return text.replace(self._address.key, "[key]") if len(self._address.key) >= 8 else text

    def _own_headers(self, request: Any) -> None:
        """The library adds headers from OPENAI_ variables, which are meant for OpenAI alone."""
        if self._address.url != OPENAI:
            for name in [name for name in request.headers if not _PLAIN_HEADER.match(name)]:
                del request.headers[name]
            if self._address.key:
                request.headers["Authorization"] = f"Bearer {self._address.key}"


def _parameters(schema: dict[str, Any] | None, decoding: Decoding, refused: set[str]) -> dict[str, Any]:
    wanted: dict[str, Any] = {
        name: getattr(decoding, name) for name in ("temperature", "top_p", "top_k", "presence_penalty")
    }
    wanted |= {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
    if "max_tokens" in refused:
        # The models that refuse it all reason first.
        wanted["max_completion_tokens"] = decoding.limit + ROOM_FOR_REASONING
    else:
        wanted["max_tokens"] = decoding.limit
    if schema is not None and "json_schema" not in refused:
        strict = {"name": "reply", "schema": schema, "strict": True}
        wanted["response_format"] = {"type": "json_schema", "json_schema": strict}
    elif schema is not None and "json_object" not in refused:
        wanted["response_format"] = {"type": "json_object"}
    return {name: value for name, value in wanted.items() if value is not None and name not in refused}


def _blamed(error: openai.APIStatusError, parameters: dict[str, Any]) -> set[str]:
    """Which of the parameters that were sent the server objects to."""
    if error.status_code not in (400, 422, 500):
        return set()
    form = parameters.get("response_format", {}).get("type")
    for said in (error.param or "", str(error.body)):
        # Ollama has its own word for the reasoning effort.
        words = set(re.findall(r"\w+", said.replace("think value", "reasoning_effort")))
        if named := {form if name == "response_format" else name for name in words & {*parameters, form}}:
            return named
    return set()
