"""Labels that are paths, such as `Conflict:Attack`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

Path = tuple[str, ...]

_SEPARATORS = ("->", ">", "→", "»", "::", ":", "\\", "|", "/", ".")
_IDENTIFIER = re.compile(r"\w+://.*|[A-Za-z]\w*:\d+")
# An abbreviation's dot, or that of a number before a name.
_DOT_IN_NAME = re.compile(r"\w\.[ )]|\.$|^[\d.]+ ")
_FILLER = re.compile(r"([.:/])n/a(\1n/a)*$", re.IGNORECASE)


def split_paths(labels: Sequence[str], are_paths: bool = False) -> tuple[str | None, list[Path]]:
    """The separator that the labels use, as they space it, and each label's parts.

    `are_paths` says that the labels are known to be paths, so that less evidence is needed.
    """
    labels = [without_filler(label) for label in labels]
    mark = _separator(labels, are_paths)
    if mark is None:
        return None, [(label,) for label in labels]
    spaced = f" {mark} " if any(f" {mark} " in label for label in labels) else mark
    # Where the separator is spaced, the same mark without spaces belongs to a name.
    splitter = spaced if mark in "/.:" else mark
    parts = (label.split(splitter) if _can_split(label, mark) else [label] for label in labels)
    return spaced, [tuple(filter(None, map(str.strip, path))) or (splitter.join(path),) for path in parts]


def spelling(name: str) -> str:
    """What stays when a name is typed twice: not its case, spacing or last full stop, nor the .0 of a number."""
    return re.sub(r"\.0?$", "", " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()))


def without_filler(label: str) -> str:
    """`n/a` pads a path to a fixed depth, and is no type."""
    return _FILLER.sub("", label) or label


def _can_split(label: str, mark: str) -> bool:
    return mark in label and not (mark == "." and _DOT_IN_NAME.search(label))


def _separator(labels: Sequence[str], are_paths: bool) -> str | None:
    if all(_IDENTIFIER.fullmatch(label) for label in labels):
        return None
    # DuEE's labels. Elsewhere a hyphen belongs to a name, as in Arrest-Jail.
    if all(label.count("-") == 1 and re.search("[\u4e00-\u9fff]", label) for label in labels):
        return "-"
    known = set(labels)
    for mark in _SEPARATORS:
        split = [label for label in labels if _can_split(label, mark)]
        tops = Counter(label.partition(mark)[0].strip() for label in split)
        shared = sum(count for top, count in tops.items() if count > 1 or top in known)
        # Names have these too, as in Fire/Explosion. They separate levels only where most first parts recur.
        if not are_paths and (mark == "/" or (mark == ":" and all(": " in label for label in split))):
            if 2 * shared > len(split):
                return mark
        elif shared or 2 * len(split) > len(labels) or (split and are_paths):
            return mark
    return None
