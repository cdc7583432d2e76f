"""The read-only service that types text over HTTP."""

import io
import ipaddress
import secrets
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import msgspec
from joblib import cpu_count
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ontograft._util import cache
from ontograft._util.files import PathLike
from ontograft.errors import InputError, OntograftError
from ontograft.project import Project
from ontograft.web.server import HOST, Server
from ontograft.web.service_schema import LARGEST_BODY, AssignRequest, Failure, Health, Input, description
from ontograft.web.shared_project import SharedProject

TOKEN_VARIABLE = "ONTOGRAFT_TOKEN"
SHORTEST_TOKEN = 16


class TypingServer(Server):
    """Listens from the start, and answers once `run` is called. Further keywords are those of `ontograft.load`."""

    def __init__(
        self, folder: PathLike, host: str = HOST, port: int = 0, token: str | None = None, **load_options: Any
    ) -> None:
        remedy = f"Set {TOKEN_VARIABLE} to a secret of {SHORTEST_TOKEN} or more characters, which clients then send."
        if not token and not _is_loopback(host):
            raise InputError(f"Other machines can reach {host!r}, so the service needs a token.", remedy)
        if token and len(token) < SHORTEST_TOKEN:
            raise InputError("The token is short enough to guess.", remedy)
        super().__init__(_application(_Service(Path(folder), load_options), token), host, port)


class _Service:
    def __init__(self, folder: Path, load_options: dict[str, Any]) -> None:
        self._shared = SharedProject(folder, load_options)
        # A model that cannot be loaded stops the start, and the first client waits for none.
        run = self._current().run
        can_detect = run.recipe.unit == "record" or run.language == "en"
        self._answers(AssignRequest([Input("It began.") if can_detect else Input("a", start=0, end=1)]))

    def assign(self, request: AssignRequest) -> bytes:
        with cache.without_writing():
            return self._answers(request)

    def health(self) -> bytes:
        project = self._current()
        return msgspec.json.encode(Health("ok", project.run.recipe.unit, project.identity, project.revision))

    def _answers(self, request: AssignRequest) -> bytes:
        project = self._current()
        rows = [msgspec.to_builtins(row) for row in request.inputs]
        if project.run.recipe.unit == "trigger":
            # The answers for raw text lead back to it by `document`.
            rows = [{"id": str(n)} | row if row.keys() == {"text"} else row for n, row in enumerate(rows)]
        project.assign_to(rows, lines := io.BytesIO(), nearest=request.nearest, columns={"text": "text"})
        return b'{"answers":[%s]}' % b",".join(lines.getvalue().splitlines())

    def _current(self) -> Project:
        try:
            return self._shared.current()
        except InputError as error:
            # It is not the request that is wrong.
            raise OntograftError(error.cause, error.remedy) from None


def _application(service: _Service, token: str | None) -> Starlette:
    # More threads than cores would only make every request slower.
    workers = anyio.CapacityLimiter(cpu_count())
    openapi = msgspec.json.encode(description(version("ontograft"), needs_token=bool(token)))

    async def assign(request: Request) -> Response:
        _check_access(request, token)
        asked = msgspec.json.decode(await _body(request), type=AssignRequest)
        return _json(await anyio.to_thread.run_sync(service.assign, asked, limiter=workers))

    def health(request: Request) -> Response:
        return _json(service.health())

    def failure(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return _json(msgspec.json.encode(Failure(error.detail)), error.status_code, error.headers)
        status = 503 if isinstance(error, OntograftError) and not isinstance(error, InputError) else 400
        return _json(msgspec.json.encode(Failure(str(error))), status)

    routes = [
        Route("/assign", assign, methods=["POST"]),
        Route("/health", health),
        Route("/openapi.json", lambda request: _json(openapi)),
    ]
    failures = (HTTPException, OntograftError, msgspec.DecodeError, UnicodeDecodeError)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(failures, failure))


def _check_access(request: Request, token: str | None) -> None:
    if token:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode("latin-1"), token.encode()):
            raise HTTPException(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
    # A browser sends an origin with every POST, also where a site has pointed its own name at this machine.
    elif "origin" in request.headers:
        raise HTTPException(403, f"Web pages may use the service only with a token. Set {TOKEN_VARIABLE}.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise HTTPException(413, f"The request is over the limit of {LARGEST_BODY:,} bytes. Send it in parts.")
    return bytes(body)


def _json(content: bytes, status: int = 200, headers: Any = None) -> Response:
    return Response(content, status, headers, "application/json")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
