"""Keeps other sites, and other users of the machine, away from the project."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontograft.report.html import LOCKED_DOWN

LARGEST_REQUEST = 2**20

# Any port, since a forwarded one may differ. Any other name could be a site's own, pointed at this machine.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_OWN_FILES = "; ".join(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect"))
_HEADERS = {
    "Content-Security-Policy": f"{LOCKED_DOWN}; {_OWN_FILES}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Serves `app` under /TOKEN/. A cookie would not do: browsers send it to every port of the machine."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.root = f"/{token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._objection(scope) or self.app)({**scope, "root_path": self.root}, receive, send_with_headers)

    def _objection(self, scope: Scope) -> ASGIApp | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        reads = scope["method"] in ("GET", "HEAD")
        root = "/".join(scope["path"].split("/")[:2])
        if not _LOOPBACK.fullmatch(host):
            return PlainTextResponse("This page is served to 127.0.0.1 only.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Other sites may not use this page.", 403)
        if not secrets.compare_digest(root.encode(errors="replace"), self.root.encode()):
            return PlainTextResponse("Open the whole address that `ontograft review` printed.", 403)
        if scope["path"] == self.root:
            return RedirectResponse(f"{self.root}/")
        if not reads and ("transfer-encoding" in headers or "content-length" not in headers):
            return PlainTextResponse("The request must state its length.", 411)
        if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return PlainTextResponse("The request is too large.", 413)
        return None
