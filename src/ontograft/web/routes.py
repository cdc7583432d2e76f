"""The page's requests. Each is parsed, handed to the project, and answered in JSON."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ontograft.actions import Action, SplitBy
from ontograft.curation.snapshot import reviewer
from ontograft.errors import ConflictError, InputError, OntograftError
from ontograft.formats import MENTION_WRITERS, REPORTS, TREE_WRITERS
from ontograft.project import Project
from ontograft.report.html import STATIC
from ontograft.views import Outcome
from ontograft.web.shared_project import SharedProject

T = TypeVar("T")

# Not from `mimetypes`, whose answer for a script depends on the Windows registry.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FORMATS = {"reports": REPORTS, "tree": list(TREE_WRITERS), "mentions": list(MENTION_WRITERS)}


class _Query(Struct, forbid_unknown_fields=True):
    type: str = ""
    words: str = ""
    by: SplitBy = "sense"
    offset: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 50
    who: str | None = None
    ids: list[str] = []


class _Export(Struct, forbid_unknown_fields=True):
    format: str
    accepted: bool = False
    additions: bool = False
    text: bool = True


class _Edit(Struct, forbid_unknown_fields=True):
    """`identity` and `seen` are the project and the revision that the tab showed, and `preview` its dry run."""

    action: Action
    identity: str
    seen: int
    note: str = ""
    who: str | None = None
    dry_run: bool = False
    preview: Outcome | None = None

    def apply(self, project: Project) -> Outcome:
        if self.identity != project.identity:
            raise ConflictError("The folder now holds another project.")
        return project.edit(self.action, self.note, self.who, self.seen, self.dry_run, self.preview)


_READS: dict[str, Callable[[Project, _Query], object]] = {
    "revision": lambda project, _: {"identity": project.identity, "revision": project.revision},
    "overview": lambda project, query: {"identity": project.identity, "overview": project.overview(query.who)},
    "evidence": lambda project, query: project.evidence(query.type),
    "queue": lambda project, query: project.queue(limit=query.limit),
    "audit": lambda project, _: project.audit(),
    "excerpts": lambda project, query: project.excerpts(query.ids, missing_ok=True),
    "suggestions": lambda project, query: project.suggestions(query.who),
    "search": lambda project, query: project.matches(query.words, query.type or None, query.offset, query.limit),
    "leftovers": lambda project, query: project.leftover_page(query.offset, query.limit),
    "parts": lambda project, query: project.parts(query.type, query.by, query.words.replace(",", " ").split()),
    "map": lambda project, _: project.map(),
    "draw": lambda project, query: project.draw(query.type, who=query.who),
    "history": lambda project, query: project.history(limit=query.offset + query.limit)[query.offset :],
}


def application(shared: SharedProject) -> Starlette:
    # The page's own files build on those that it shares with the report.
    folders = {"": STATIC, "page/": Path(__file__).parent / "static"}
    files = {prefix + path.name: path for prefix, folder in folders.items() for path in folder.iterdir()}

    def file(request: Request) -> Response:
        path = files.get(request.path_params["name"] or "page/index.html")
        if path is None or path.suffix not in _MEDIA_TYPES:
            return Response(status_code=404)
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])

    async def about(request: Request) -> Response:
        """It does not wait for the project, so it also tells a tab that the server is there."""
        return _json({"name": shared.name, "formats": _FORMATS, "reviewer": reviewer(None)})

    async def read(request: Request) -> Response:
        """A query that may be too long for an address is posted."""
        view = _READS.get(request.path_params["name"])
        if view is None:
            return Response(status_code=404)
        body = await request.body()
        query = msgspec.json.decode(body, type=_Query) if body else _parsed(dict(request.query_params), _Query)
        return _json(await run_in_threadpool(shared.use, lambda project: view(project, query)))

    def export(request: Request) -> Response:
        asked = _parsed(dict(request.query_params), _Export)

        out = io.BytesIO()
        shared.current().export(asked.format, out, accepted=asked.accepted, additions=asked.additions, text=asked.text)
        return Response(out.getvalue(), media_type="application/octet-stream")

    async def edit(request: Request) -> Response:
        asked = msgspec.json.decode(await request.body(), type=_Edit)
        return _json(await run_in_threadpool(shared.use, asked.apply))

    routes = [
        Route("/api/about", about),
        Route("/api/export", export),
        Route("/api/edit", edit, methods=["POST"]),
        Route("/api/{name}", read, methods=["GET", "POST"]),
        Route("/{name:path}", file),
    ]
    statuses = {
        ConflictError: 409,
        InputError: 400,
        msgspec.DecodeError: 400,
        OntograftError: 500,
        OSError: 500,
    }
    return Starlette(routes=routes, exception_handlers={kind: _failure(code) for kind, code in statuses.items()})


def _parsed(fields: dict[str, object], kind: type[T]) -> T:
    return msgspec.convert(fields, kind, strict=False)


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _failure(status: int) -> Callable[[Request, Exception], Response]:
    return lambda _, error: _json({"error": str(error)}, status)
