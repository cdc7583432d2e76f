"""A project as one read-only HTML file, drawn by the review page's own scripts."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

import msgspec

from ontograft.report import snapshot

STATIC = Path(__file__).parent / "static"
STYLE_SHEETS = ("theme.css", "shell.css", "views.css")

# For the page as well. Trusted Types make the browser refuse any string as markup.
LOCKED_DOWN = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

_START = 'import "report/report.js";'
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ontograft report</title>
<link rel="icon" href="{icon}">
<style>{style}</style>
</head>
<body>
<noscript>This report is drawn by a script. Save the file, and open it in a browser.</noscript>
<script type="application/json" id="snapshot">{data}</script>
<script type="importmap">{modules}</script>
<script type="module">{start}</script>
</body>
</html>
"""


def write(
    project: snapshot.Viewable,
    stream: BinaryIO,
    *,
    accepted: bool = False,
    additions: bool = False,
    text: bool = True,
    quoting: snapshot.Quoting = set,
) -> None:
    """Write the report. The same project gives the same bytes.

    Without `text`, the definitions that `quoting` picks out are left out as well. By default that is all of them.
    """
    content = snapshot.take(project, accepted=accepted, additions=additions, text=text, quoting=quoting)
    # In JSON a "<" can only be part of a string, where its escape cannot end the element.
    data = msgspec.json.encode(content).decode().replace("<", "\\u003c")
    style = "".join(map(_read, STYLE_SHEETS))
    modules = _import_map()
    scripts = f"{_digest(modules)} {_digest(_START)} data:"
    policy = f"{LOCKED_DOWN}; img-src data:; style-src {_digest(style)}; script-src {scripts}"
    icon = _data_url("image/svg+xml", _read("icon.svg"))
    stream.write(_PAGE.format(policy=policy, icon=icon, style=style, data=data, modules=modules, start=_START).encode())


def _import_map() -> str:
    """Every script as a data URL. Those have no folder, so they import each other by name."""
    sources = {path.name: _read(path.name).replace(' from "./', ' from "report/') for path in STATIC.glob("*.js")}
    imports = {f"report/{name}": _data_url("text/javascript", sources[name]) for name in sorted(sources)}
    return msgspec.json.encode({"imports": imports}).decode()


def _data_url(media_type: str, content: str) -> str:
    return f"data:{media_type};base64,{b64encode(content.encode()).decode()}"


def _read(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
