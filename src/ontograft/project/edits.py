"""The curator's decisions. `edit` takes any action, and the other methods are its short forms."""

from collections.abc import Iterable
from typing import Any, get_args

from ontograft import actions
from ontograft._util.blas import one_blas_thread
from ontograft.actions import SplitBy
from ontograft.curation import editing
from ontograft.errors import InputError, suggest
from ontograft.project.base import Base
from ontograft.views import Outcome


class EditMethods(Base):
    def edit(
        self,
        action: actions.Action,
        note: str = "",
        who: str | None = None,
        seen: int | None = None,
        dry_run: bool = False,
        preview: Outcome | None = None,
    ) -> Outcome:
        """Make a decision and log it. An impossible one raises `InputError`, and changes nothing.

        With `seen`, a `revision`, it is refused if someone has since decided on the same thing.
        With `preview`, a dry run's outcome, it is refused if it would now do anything else.
        """
        if dry_run:
            with self._reading() as snapshot, one_blas_thread():
                return editing.decide(snapshot, action, self.pipeline, note, who, seen)[1]
        refusal = None
        with self._changing() as snapshot:
            try:
                after, outcome = editing.decide(snapshot, action, self.pipeline, note, who, seen, preview)
            except InputError as error:
                refusal = error
            else:
                editing.save(snapshot, after)
                self._snapshot = after
        if refusal:
            raise refusal
        return outcome

    def accept(self, id: str, **options: Any) -> Outcome:
        return self.edit(actions.Accept(id), **options)

    def reject(self, id: str, **options: Any) -> Outcome:
        return self.edit(actions.Reject(id), **options)

    def defer(self, id: str, **options: Any) -> Outcome:
        return self.edit(actions.Defer(id), **options)

    def rename(self, id: str, name: str, **options: Any) -> Outcome:
        return self.edit(actions.Rename(id, name), **options)

    def define(self, id: str, text: str, **options: Any) -> Outcome:
        return self.edit(actions.Define(id, text), **options)

    def move(self, id: str, parent: str, swap: bool = False, **options: Any) -> Outcome:
        return self.edit(actions.Move(id, parent, swap), **options)

    def merge(self, id: str, into: str, **options: Any) -> Outcome:
        return self.edit(actions.Merge(id, into), **options)

    def split(
        self, id: str, by: SplitBy = "sense", parts: Iterable[str] = (), name: str | None = None, **options: Any
    ) -> Outcome:
        if by not in (ways := get_args(SplitBy)):
            raise InputError(f"A type cannot be split by {by!r}.", suggest(by, ways))
        return self.edit(actions.Split(id, by, _several(parts), name), **options)

    def create(
        self, name: str, parent: str, like: Iterable[str] = (), take: str | None = None, **options: Any
    ) -> Outcome:
        return self.edit(actions.Create(name, parent, _several(like), take), **options)

    def retype(self, mentions: Iterable[str], id: str | None, alike: bool = False, **options: Any) -> Outcome:
        return self.edit(actions.Retype(_several(mentions), id, alike), **options)

    def retire(self, id: str, replaced_by: str | None = None, **options: Any) -> Outcome:
        return self.edit(actions.Retire(id, replaced_by), **options)

    def follow(self, **options: Any) -> Outcome:
        return self.edit(actions.Follow(), **options)

    def keep(self, key: str, **options: Any) -> Outcome:
        return self.edit(actions.Keep(key), **options)

    def check(self, id: str, yes: Iterable[str] = (), no: Iterable[str] = (), **options: Any) -> Outcome:
        return self.edit(actions.Check(id, _several(yes), _several(no)), **options)

    def reviewed(self, **options: Any) -> Outcome:
        return self.edit(actions.Reviewed(), **options)

    def undo(self, decision: int | None = None, **options: Any) -> Outcome:
        return self.edit(actions.Undo(decision), **options)

    def redo(self, **options: Any) -> Outcome:
        return self.edit(actions.Redo(), **options)


def _several(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
