"""Which decisions are in force, and what each reviewer can undo and redo."""

from collections.abc import Sequence

from ontograft.model import log


class Stacks:
    """`in_force` has the decisions that are not undone, by number."""

    def __init__(self, entries: Sequence[log.Entry]) -> None:
        self.in_force: dict[int, log.Undoable] = {}
        # Each reviewer's undone decisions, until their next one.
        self._undone: dict[str, list[int]] = {}
        decisions: dict[int, log.Undoable] = {}
        for entry in entries:
            if isinstance(entry, log.Undone):
                del self.in_force[entry.decision]
                self._undone.setdefault(entry.who, []).append(entry.decision)
            elif isinstance(entry, log.Redone):
                self.in_force[entry.decision] = decisions[entry.decision]
                self._undone = {who: [n for n in stack if n != entry.decision] for who, stack in self._undone.items()}
            elif isinstance(entry, log.Undoable):
                self.in_force[entry.number] = decisions[entry.number] = entry
                self._undone.pop(entry.who, None)

    def last(self, who: str | None = None) -> log.Undoable | None:
        """The latest decision in force: this reviewer's, or anybody's."""
        numbers = [number for number, entry in self.in_force.items() if who in (None, entry.who)]
        return self.in_force[max(numbers)] if numbers else None

    def last_undone(self, who: str) -> int | None:
        return next(reversed(self._undone.get(who, [])), None)
