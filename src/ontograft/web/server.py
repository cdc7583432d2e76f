"""Runs an application on a socket, and the review page on the loopback address."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from ontograft._util.files import PathLike
from ontograft._util.progress import log
from ontograft.errors import InputError
from ontograft.web.guard import Guard
from ontograft.web.routes import application
from ontograft.web.shared_project import SharedProject

HOST = "127.0.0.1"


class Server:
    """Listens from the start, so `url` may be opened before `run` is called. Port 0 takes a free one."""

    def __init__(self, app: ASGIApp, host: str, port: int) -> None:
        self._socket = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}/"
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,  # every path of the page holds the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until an interrupt or `stop`."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


class ReviewServer(Server):
    def __init__(self, folder: PathLike, port: int = 0, **load_options: Any) -> None:
        token = secrets.token_urlsafe(24)
        super().__init__(Guard(application(SharedProject(Path(folder), load_options)), token), HOST, port)
        self.url += f"{token}/"


def serve(folder: PathLike, port: int = 0, open_browser: bool = True, **load_options: Any) -> None:
    """Print the page's address, and serve it until interrupted. Further keywords are those of `ontograft.load`."""
    server = ReviewServer(folder, port, **load_options)
    print(server.url, flush=True)
    log.info("Each decision is saved at once. Press Ctrl+C to stop.")
    if open_browser:
        # A browser in the terminal does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise InputError(f"There is no port {port}.", "Give --port a number up to 65535, or leave it out.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = f"Port {port} cannot be used on {host}: {(error.strerror or '').partition(' (')[0]}."
        raise InputError(cause, "Give --port another, or leave it out.") from None
    # Connections inherit this. Without it each small answer waits 40 ms for the browser's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
