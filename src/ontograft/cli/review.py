"""The command that opens the curator's page."""

from typing import Annotated

import typer

from ontograft.cli import options


def review(
    folder: options.ProjectFolder,
    port: Annotated[int, typer.Option(metavar="N", help="The port on 127.0.0.1. 0 takes a free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    encoder: options.Encoder = None,
) -> None:
    """Review the proposals in your browser."""
    from ontograft.web import serve

    serve(folder, port, open_browser=not no_browser, encoder=encoder)
