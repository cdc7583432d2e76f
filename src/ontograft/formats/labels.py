"""Labels that are paths, such as `Conflict:Attack`."""

import re
import unicodedata
from collections.abc import Sequence

Path = tuple[str, ...]

_SEPARATORS = ("->", ">", "→", "»", "::", ":", "\\", "|", "/", ".")
_IDENTIFIER = re.compile(r"\w+://.*|[A-Za-z]\w*:\d+")
_FILLER = re.compile(r"([.:/])n/a(\1n/a)*$", re.IGNORECASE)


def split_paths(labels: Sequence[str]) -> tuple[str | None, list[Path]]:
    """The separator that the labels use, as they space it, and each label's parts."""
    labels = [without_filler(label) for label in labels]
    mark = _separator(labels)
    if mark is None:
        return None, [(label,) for label in labels]
    spaced = f" {mark} " if any(f" {mark} " in label for label in labels) else mark
    # Where the separator is spaced, the same mark without spaces belongs to a name.
    splitter = spaced if mark in "/.:" else mark
    return spaced, [tuple(filter(None, map(str.strip, label.split(splitter)))) or (label,) for label in labels]


def spelling(name: str) -> str:
    """What stays when a name is typed twice: not its case, spacing or last full stop, nor the .0 of a number."""
    return re.sub(r"\.0?$", "", " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()))


def without_filler(label: str) -> str:
    """`n/a` pads a path to a fixed depth, and is no type."""
    return _FILLER.sub("", label) or label


def _separator(labels: Sequence[str]) -> str | None:
    if all(_IDENTIFIER.fullmatch(label) for label in labels):
        return None
    # DuEE's labels. Elsewhere a hyphen belongs to a name, as in Arrest-Jail.
    if all(label.count("-") == 1 and re.search("[\u4e00-\u9fff]", label) for label in labels):
        return "-"
    known = set(labels)
    for mark in _SEPARATORS:
        tops = [label.partition(mark)[0].strip() for label in labels if mark in label]
        if tops and (2 * len(tops) > len(labels) or known.intersection(tops) or len(set(tops)) < len(tops)):
            return mark
    return None
