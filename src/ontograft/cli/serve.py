"""The command that types text for other programs."""

import os
from typing import Annotated

import typer

from ontograft._util.progress import log
from ontograft.cli import options


def serve(
    folder: options.ProjectFolder,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs ONTOGRAFT_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes a free one.")] = 8000,
    encoder: options.Encoder = None,
) -> None:
    """Type text over HTTP. The service only reads the project, and takes up its changes."""
    from ontograft.web.service import TOKEN_VARIABLE, TypingServer

    server = TypingServer(folder, host, port, os.environ.get(TOKEN_VARIABLE), encoder=encoder)
    print(server.url, flush=True)
    log.info("POST to %sassign, which %sopenapi.json describes. Press Ctrl+C to stop.", server.url, server.url)
    server.run()
