"""Carries out an action: plans it, checks its result, and saves it."""

from collections.abc import Sequence

import numpy as np

from ontograft import actions
from ontograft._util.progress import counted
from ontograft.curation import suggestions
from ontograft.curation.planning import plan
from ontograft.curation.snapshot import Snapshot, reviewer
from ontograft.curation.tree import lies_under
from ontograft.errors import ConflictError, InputError
from ontograft.formats.fields import checked_text
from ontograft.model import log
from ontograft.model.groups import LABELLED
from ontograft.stages.pipeline import Pipeline
from ontograft.store import mentions, tables
from ontograft.views import Decision, Outcome

_LOOK_AGAIN = "Nothing was saved. Look again, and decide anew."


def decide(
    before: Snapshot,
    action: actions.Action,
    pipeline: Pipeline,
    note: str,
    who: str | None,
    seen: int | None,
    preview: Outcome | None = None,
) -> tuple[Snapshot, Outcome]:
    """`seen` is the revision that the curator was looking at, and `preview` the result that they were shown."""
    note, who = checked_text(note, "note"), reviewer(who and checked_text(who, "curator's name"))
    unseen = [] if seen is None else before.log[max(seen, 0) :]
    for other in reversed(unseen):
        # These actions mean "the last one", which has to be the one that was on view.
        if isinstance(action, actions.Follow) or (isinstance(action, actions.Undo | actions.Redo) and other.who == who):
            raise _conflict(before, other)
    try:
        planned, entry = plan(before, action, pipeline, who)
    except InputError as error:
        if unseen:
            raise ConflictError(f"{_conflict(before, unseen[-1]).cause} {error.cause}", error.remedy) from None
        raise
    after = planned.logged(entry, note, who)
    entry = after.log[-1]
    if isinstance(entry, log.Undone | log.Redone):
        _check_nothing_builds_on(before, entry)
    for other in unseen:
        if isinstance(entry, log.Undoable) and _outdates(after, other, entry):
            raise _conflict(before, other)
    _check_tree(before, after)
    outcome = _outcome(planned, after)
    if preview and (preview.decision.summary, preview.effect) != (outcome.decision.summary, outcome.effect):
        raise ConflictError("The project has changed, so the result would differ from the preview.", _LOOK_AGAIN)
    return after, outcome


def save(before: Snapshot, after: Snapshot) -> None:
    db = after.db
    tables.append(db, "log", after.log[len(before.log) :])
    tables.append(db, "drafts", after.drafts[len(before.drafts) :])
    tables.put_groups(db, after.groups)
    if before.loaded_index is not None and after.groups is not before.groups:
        mentions.move(db, before.index, after.index)


def decisions(snapshot: Snapshot, entries: Sequence[log.Entry]) -> list[Decision]:
    curation = snapshot.curation
    return [
        Decision(
            *(entry.number, entry.when, entry.who, entry.kind, curation.summaries[entry.number], entry.note),
            undone=isinstance(entry, log.Undoable) and entry.number not in curation.stacks.in_force,
        )
        for entry in entries
    ]


def _outcome(before: Snapshot, after: Snapshot) -> Outcome:
    """Found by comparing the two states, so that it cannot differ from what is saved."""
    entry = after.log[-1]
    old, new = (np.array(state.curation.ids, object)[state.curation.types] for state in (before, after))
    moved = after.sizes * (old != new)
    labelled = moved * (after.kinds == LABELLED)
    total, relabelled, dropped = int(moved.sum()), int(labelled.sum()), int(labelled[after.curation.types == 0].sum())
    effects = [
        total and f"{counted(total, after.noun)} moved{f', {relabelled:,} of them labelled' * bool(relabelled)}.",
        dropped and f"{counted(dropped, 'label')} dropped.",
        *_branches_moved(before, after),
    ]
    return Outcome(
        decision=decisions(after, [entry])[0],
        moved=total,
        created=next(iter(log.new_types(entry)), None),
        would_move=() if isinstance(entry, log.Undone) else suggestions.listed(after, entry.who),
        labelled=relabelled,
        effect=" ".join(effect for effect in effects if effect),
    )


def _branches_moved(before: Snapshot, after: Snapshot) -> list[str]:
    """For each type that gets children, how many types come with them."""
    ontology, earlier = after.ontology, before.ontology
    gains: dict[str | None, set[str]] = {}
    for id, type_ in ontology.items():
        if id in earlier and earlier[id].parent != type_.parent:
            gains.setdefault(type_.parent, set()).update(ontology.descend(id))
    if isinstance(entry := after.log[-1], log.Moved) and gains == {entry.parent: {entry.type}}:
        return []
    return [f"{counted(len(ids), 'type')} moved under {after.name(parent)}." for parent, ids in gains.items()]


def _outdates(snapshot: Snapshot, unseen: log.Entry, entry: log.Undoable) -> bool:
    """Whether something that the curator has not seen changes what their decision does."""
    if isinstance(unseen, log.InputChange):
        return isinstance(unseen, log.MasterTaken) or isinstance(entry, log.Ending | log.Split | log.Reviewed)
    footprints = snapshot.curation.footprints
    earlier = footprints[unseen.decision if isinstance(unseen, log.Undone | log.Redone) else unseen.number]
    return earlier.affects(footprints[entry.number], snapshot.groups)


def _check_nothing_builds_on(snapshot: Snapshot, entry: log.Undone | log.Redone) -> None:
    curation, footprints = snapshot.curation, snapshot.curation.footprints
    for number, later in sorted(curation.stacks.in_force.items(), reverse=True):
        if number > entry.decision and footprints[entry.decision].affects(footprints[number], snapshot.groups):
            cause = f"A later decision concerns the same thing. {later.who}: {curation.summaries[number]}."
            raise InputError(cause, f"Undo that one, number {number}, first. Or make a new decision.")


def _conflict(snapshot: Snapshot, other: log.Entry) -> ConflictError:
    cause = f"The project has changed meanwhile. {other.who}: {snapshot.curation.summaries[other.number]}."
    return ConflictError(cause, _LOOK_AGAIN)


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
        renamed = earlier is None or earlier.deprecated or earlier.name != type_.name
        name_is_given = id in after.trees[-1] and after.trees[-1][id].name == type_.name
        if renamed and not name_is_given and not type_.deprecated and len(ontology.named(type_.name)) > 1:
            raise InputError(f"Two types would be called {type_.name!r}.", "Rename the one that has the name now.")
