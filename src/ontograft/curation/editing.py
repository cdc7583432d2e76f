"""Carries out an action: plans it, checks its result, and saves it."""

from collections.abc import Sequence

import numpy as np

from ontograft import actions
from ontograft.curation import suggestions
from ontograft.curation.planning import checked_text, plan
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.tree import lies_under
from ontograft.errors import ConflictError, InputError
from ontograft.model import log
from ontograft.model.log import Entry
from ontograft.stages.pipeline import Pipeline
from ontograft.store import mentions, tables
from ontograft.views import Decision, Outcome

_ON_THE_LAST = ("undo", "redo", "follow")


def decide(
    before: Snapshot, action: actions.Action, pipeline: Pipeline, note: str, who: str | None, seen: int | None
) -> tuple[Snapshot, Outcome]:
    """`seen` is the revision that the curator was looking at."""
    note, who = checked_text(note, "note"), who and checked_text(who, "curator's name")
    later = [] if seen is None else before.log[max(seen, 0) :]
    if later and type(action).__name__.lower() in _ON_THE_LAST:
        raise _conflict(before, later[-1])
    planned, entry = plan(before, action, pipeline)
    for other in later:
        if _collide(planned, entry, other):
            raise _conflict(before, other)
    after = planned.logged(entry, note, who)
    _check_tree(before, after)
    old, new = (np.array(own.curation.ids, object)[own.curation.types] for own in (planned, after))
    would_move = () if isinstance(entry, log.Undone) else suggestions.listed(after)
    created = next(iter(log.new_types(entry)), None)
    return after, Outcome(decisions(after, after.log[-1:])[0], int(after.sizes[old != new].sum()), created, would_move)


def save(before: Snapshot, after: Snapshot) -> None:
    db = after.db
    tables.append(db, "log", after.log[len(before.log) :])
    tables.append(db, "drafts", after.drafts[len(before.drafts) :])
    tables.put_groups(db, after.groups)
    if before.loaded_index is not None and after.groups is not before.groups:
        mentions.move(db, before.index, after.index)


def decisions(snapshot: Snapshot, entries: Sequence[Entry]) -> list[Decision]:
    curation = snapshot.curation
    in_force = {entry.number for entry in curation.done}
    return [
        Decision(
            *(e.number, e.when, e.who, e.kind, curation.summaries[e.number], e.note),
            undone=e.number not in in_force and isinstance(e, log.Undoable),
        )
        for e in entries
    ]


def _collide(snapshot: Snapshot, entry: Entry, other: Entry) -> bool:
    """Whether a decision that the curator has not seen was about the same type or the same mentions."""
    if isinstance(other, log.Undone | log.Redone):
        other = snapshot.log[other.decision - 1]
    if isinstance(other, log.InputChange):
        return isinstance(other, log.MasterTaken) or isinstance(entry, log.Split | log.Reviewed)
    if isinstance(entry, log.Transfer) and isinstance(other, log.Transfer):
        leaders = (snapshot.groups[group].follows for group in entry.groups)
        if not {*entry.groups, *leaders}.isdisjoint(other.groups):
            return True
    return bool(_subjects(entry) & _subjects(other))


def _subjects(entry: Entry) -> set[str]:
    if isinstance(entry, log.Merged | log.Split):
        return log.named_types(entry)
    return {entry.type} if isinstance(entry, log.TypeEdit | log.Created) else set()


def _conflict(snapshot: Snapshot, other: Entry) -> ConflictError:
    cause = f"The project has changed meanwhile. {other.who}: {snapshot.curation.summaries[other.number]}."
    return ConflictError(cause, "Nothing was saved. Look again, and decide anew.")


def _check_tree(before: Snapshot, after: Snapshot) -> None:
    """What no single action's own checks can see, such as a name that was taken since the decision now undone."""
    try:
        ontology = after.ontology
    except InputError:
        raise InputError("That would make a cycle in the tree.", "Move one of the types elsewhere first.") from None
    for id, type_ in ontology.items():
        if type_ is (earlier := before.ontology.get(id)) or type_ == earlier:
            continue
        if any(lies_under(ontology, parent, id) for parent in type_.parents if parent in ontology):
            raise InputError(f"That would make a cycle through {type_.name}.", "Move it elsewhere first.")
        named_anew = earlier is None or earlier.deprecated or earlier.name != type_.name
        given_so = id in after.trees[-1] and after.trees[-1][id].name == type_.name
        if named_anew and not given_so and not type_.deprecated and len(ontology.named(type_.name)) > 1:
            raise InputError(f"Two types would be called {type_.name!r}.", "Rename the one that has the name now.")
