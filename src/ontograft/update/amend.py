"""Changes what a project holds already: the edited text, labels, dates and names that an `add` brings."""

from itertools import chain

import numpy as np

from ontograft._util.cache import forgetting
from ontograft._util.progress import counted
from ontograft.curation.snapshot import Snapshot
from ontograft.formats.dates import Dates
from ontograft.model.log import Forgotten
from ontograft.model.mention import Mention
from ontograft.stages.pipeline import Pipeline
from ontograft.store import documents, mentions
from ontograft.update.forget import erase
from ontograft.update.identity import Difference
from ontograft.update.inputs import Inputs
from ontograft.update.remove import without


def amend(
    before: Snapshot, pipeline: Pipeline, inputs: Inputs, new: Difference, note: str, who: str | None
) -> Snapshot:
    """The same snapshot if nothing changes."""
    db, services = before.db, pipeline.services
    undated, days = _late_dates(before, inputs, is_repeated=bool(new.repeated))
    leaving = {*new.superseded, *new.relabelled}
    amended = {row: mention for row, mention in (undated | new.amended).items() if row not in leaving}
    if not (amended or leaving or new.documents.saved or new.record_files):
        return before
    if undated:
        services.note(f"The dates of {counted(len(undated), before.noun)} that came earlier are now in use.")
    mentions.amend(db, amended, days | inputs.days)
    snapshot = without(before.but(loaded_index=None), mentions.at(db, new.relabelled))
    if new.superseded:
        arriving = (mention.text for mention in chain(new.pile, new.labelled))
        snapshot, removal, uncached = erase(snapshot, pipeline, mentions.at(db, new.superseded), (), arriving)
        forgetting.forget(uncached)
        snapshot = snapshot.logged(Forgotten(removal.mentions), note, who)
        services.note(f"Edited text replaced {counted(removal.mentions, before.noun)} of its earlier version.")
    documents.write(db, new.documents.saved)
    documents.write_record_files(db, new.record_files.items())
    return snapshot


def _late_dates(snapshot: Snapshot, inputs: Inputs, is_repeated: bool) -> tuple[dict[int, Mention], dict[str, int]]:
    """The stored mentions whose dates could not be read when they came and now can, and the days of those dates."""
    if snapshot.is_new or not (inputs.date_order or (is_repeated and inputs.days)):
        return {}, {}
    rows = snapshot.index.row[np.flatnonzero(snapshot.index.day == 0)]
    undated = [stored for stored in mentions.at(snapshot.db, rows) if stored.mention.date]
    dates = Dates()
    for stored in undated if inputs.date_order else ():
        dates.notice(stored.mention.date or "", f"{snapshot.noun} {stored.mention.id!r}")
    days = dates.days(inputs.date_order, lambda *_: None) | inputs.days
    return {stored.row: stored.mention for stored in undated if stored.mention.date in days}, days
