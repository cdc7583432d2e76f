"""A project as one read-only HTML file, drawn by the review page's own scripts."""

import re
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

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ontograft report</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{style}</style>
</head>
<body>
<noscript>This report is drawn by a script. Save the file, and open it in a browser.</noscript>
<script type="application/json" id="snapshot">{data}</script>
<script type="module">{script}</script>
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
    script = _bundle("report.js", set())
    policy = f"{LOCKED_DOWN}; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}"
    icon = b64encode(_read("icon.svg").encode()).decode()
    stream.write(_PAGE.format(policy=policy, icon=icon, style=style, data=data, script=script).encode())


def _bundle(name: str, done: set[str]) -> str:
    """A module after those that it imports. Each keeps a scope of its own, and shares only what it exports."""
    if name in done:
        return ""
    done.add(name)
    source = _read(name)
    imported = "".join(_bundle(other, done) for other in _IMPORT.findall(source))
    exports = ", ".join(export for _, export in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub("", source))
    return f"{imported}const {{ {exports} }} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"


def _read(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
