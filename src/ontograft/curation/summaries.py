"""A log entry in words. The log holds ids, so that no name in it outlives the text that it came from."""

from collections.abc import Mapping

from ontograft._util.progress import counted
from ontograft.curation.tree import Tree
from ontograft.model.log import Entry

_WORDS = {
    "accept": "Accepted {type}",
    "reject": "Rejected {type}",
    "defer": "Deferred {type}",
    "rename": "Renamed {type} to {text}",
    "define": "Defined {type}",
    "move": "Moved {type} under {target}",
    "merge": "Merged {type} into {target}",
    "split": "Split {created} from {type}",
    "create": "Created {type} under {target}",
    "retype": "Gave {mentions} the type {type}",
    "retire": "Retired {type}",
    "follow": "Moved {mentions}, as suggested",
    "keep": "Left {type} as it is",
    "check": "Spot-checked {type}",
    "reviewed": "Ended a review",
    "master": "Took in a newer master tree",
    "add": "Added {mentions}",
    "forget": "Forgot {mentions}",
}


def summary(entry: Entry, tree: Tree, earlier: Mapping[int, str]) -> str:
    """With the names that the types had just before it."""

    def name(id: str | None) -> str:
        return tree.types[id].name if id in tree.types else "none"

    if entry.kind in ("undo", "redo"):
        return f"{entry.kind.capitalize()}: {earlier[entry.counts[0]]}"
    words = _WORDS[entry.kind].format(
        type=name(entry.type),
        target=name(entry.target),
        text=entry.text,
        created=name(next(iter(entry.created), None)),
        mentions=counted(entry.counts[0] if entry.counts else 0, "mention"),
    )
    if entry.kind == "retype" and entry.type is None:
        return words.replace("the type none", "no type")
    if entry.kind == "retire" and entry.target:
        return f"{words}, replaced by {name(entry.target)}"
    if entry.kind == "check":
        return f"{words}: {entry.counts[0]} of {sum(entry.counts)} right"
    return (
        f"{words}, with {counted(len(entry.created), 'proposal')}" if entry.kind == "add" and entry.created else words
    )
