"""What a decision touches, from which follows whether two decisions can be made or undone independently."""

from dataclasses import dataclass

from ontograft._util.graphs import reachable
from ontograft.curation.tree import Tree
from ontograft.model import log
from ontograft.model.groups import Groups


@dataclass(frozen=True)
class Footprint:
    """`subjects` are the types and questions that it decides on, and `groups` those that it moves.

    `whole` are the types that it makes, ends or divides, with all that they hold. `used` are those that it refers to,
    or to or from which it takes mentions or children.
    """

    subjects: frozenset[str]
    whole: frozenset[str]
    used: frozenset[str]
    groups: tuple[int, ...]

    @classmethod
    def of(cls, entry: log.Undoable, tree: Tree, sources: set[str | None]) -> "Footprint":
        """`tree` is as it was before the decision, and `sources` had the mentions that it moves."""
        named = log.named_types(entry)
        subjects, whole, parents = set(), set(log.new_types(entry)), set()
        if isinstance(entry, log.TypeEdit):
            subjects.add(entry.type)
            if isinstance(entry, log.Ending) or not tree.in_use(entry.type):
                whole.add(entry.type)
            if isinstance(entry, log.Moved | log.Ending):
                parents.add(tree.types[entry.type].parent)
        elif isinstance(entry, log.Split | log.Created) and entry.source:
            whole.add(entry.source)
        elif isinstance(entry, log.Kept):
            subjects = {entry.key, *named} if entry.key.startswith("conflict:") else {entry.key}
        used = frozenset(id for id in named | sources | parents if id)
        return cls(frozenset(subjects), frozenset(whole), used, entry.groups if isinstance(entry, log.Transfer) else ())

    def affects(self, later: "Footprint", groups: Groups) -> bool:
        if self.subjects & later.subjects or self.whole & later.used or later.whole & self.used:
            return True
        return not set(reachable(later.groups, lambda group: [groups[group].follows])).isdisjoint(self.groups)
