"""A log entry in words. The log holds ids, so that no name in it outlives the text that it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ontograft._util.progress import counted
from ontograft.curation.tree import Tree
from ontograft.model import log
from ontograft.model.groups import Groups
from ontograft.model.recipe import NOUNS, Unit


@dataclass(frozen=True)
class Summariser:
    """Uses the names that the tree has when it is called. `earlier` has the summaries so far, by entry."""

    tree: Tree
    groups: Groups
    unit: Unit
    earlier: Mapping[int, str]

    def summary(self, entry: log.Entry) -> str:
        name = self._name
        match entry:
            case log.Accepted(id) | log.Rejected(id) | log.Deferred(id) | log.Defined(id) | log.Retired(id, None):
                return f"{type(entry).__name__} {name(id)}"
            case log.Renamed(id, new_name):
                return f"Renamed {name(id)} to {new_name}"
            case log.Moved(id, parent):
                return f"Moved {name(id)} under {name(parent)}"
            case log.Merged(id, successor):
                return f"Merged {name(id)} into {name(successor)}"
            case log.Retired(id, replacement):
                return f"Retired {name(id)}, replaced by {name(replacement)}"
            case log.Split(id, _, source):
                return f"Split {name(id)} from {name(source)}"
            case log.Created(id, _, parent):
                return f"Created {name(id)} under {name(parent)}"
            case log.Retyped(target, groups, count):
                word = self._shared_word(groups)
                result = f"the type {name(target)}" if target else "no type"
                return f"Gave {self._counted(count)}{word and f' of {word}'} {result}"
            case log.Followed(_, _, count):
                return f"Moved {self._counted(count)}, as suggested"
            case log.Kept():
                return self._kept(entry)
            case log.Checked(id, right, wrong):
                return f"Spot-checked {name(id)}: {right} of {right + wrong} right"
            case log.Reviewed():
                return "Ended a review"
            case log.Undone(decision) | log.Redone(decision):
                return f"{entry.kind.capitalize()}: {self.earlier[decision]}"
            case log.Added(count, _, proposals):
                with_proposals = f", with {counted(len(proposals), 'proposal')}" if proposals else ""
                return f"Added {self._counted(count)}{with_proposals}"
            case log.MasterTaken():
                return "Took in a newer master tree"
            case _:
                return f"Forgot {self._counted(entry.mentions)}"

    def _kept(self, entry: log.Kept) -> str:
        """The key of a question about a word has the word's group in the middle."""
        kind, _, rest = entry.key.partition(":")
        group = rest.partition(":")[0]
        if group.startswith("row-"):
            return f"Left a record as {self._name(entry.type)}"
        if kind not in ("word", "label") or not group.isdecimal() or int(group) >= len(self.groups):
            return f"Left {self._name(entry.type)} as it is" if entry.type else f"Left a {NOUNS[self.unit]} untyped"
        subject = self._shared_word([int(group)]) or f"some {NOUNS[self.unit]}s"
        return f"Left {subject} as {self._name(entry.type)}" if entry.type else f"Left {subject} without a type"

    def _shared_word(self, groups: Iterable[int]) -> str:
        keys = {self.groups[group].key for group in groups}
        return f"“{keys.pop()}”" if self.unit == "trigger" and len(keys) == 1 and all(keys) else ""

    def _counted(self, count: int) -> str:
        return counted(count, NOUNS[self.unit])

    def _name(self, id: str | None) -> str:
        return self.tree.types[id].name if id in self.tree.types else "a withdrawn type"
