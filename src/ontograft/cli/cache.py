"""The command that shows and clears the cache."""

from typing import Annotated

import typer


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Remove all that was derived from your text.")] = False,
) -> None:
    """Show where encoded text is kept and how much there is, or clear it."""
    from rich.filesize import decimal

    from ontograft._util.cache.folder import clear as clear_cache
    from ontograft._util.cache.folder import usage

    if clear:
        clear_cache()
    folder, size, limit = usage()
    print(f"{folder}: {decimal(size)} of at most {decimal(limit)}")
