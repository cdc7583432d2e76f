"""Stored mentions as a reader sees them."""

import re
from collections.abc import Sequence

import msgspec

from ontograft.arrays import Ints
from ontograft.curation.predictor import Predictor
from ontograft.curation.snapshot import Snapshot
from ontograft.model.mention import Mention
from ontograft.store.mentions import Stored
from ontograft.views import Excerpt

# Characters shown on each side of a trigger, or of a record's most telling phrase.
CONTEXT = {"trigger": 200, "record": 500}


def excerpts(snapshot: Snapshot, stored: Sequence[Stored]) -> list[Excerpt]:
    curation, context, shown = snapshot.curation, CONTEXT[snapshot.run.recipe.unit], []
    phrases: list[tuple[str, ...]] = [()] * len(stored)
    if snapshot.of_records:
        codes = curation.types[[one.group for one in stored]]
        phrases = Predictor(snapshot, snapshot.pipeline).evidence([one.mention for one in stored], codes)
    ids, answers = snapshot.mention_ids(stored), snapshot.answers(stored)
    for one, id, answer, highlights in zip(stored, ids, answers, phrases, strict=True):
        mention = _centred_on(one.mention, highlights[0]) if highlights else one.mention
        state = one.labelled, bool(curation.decided[one.group])
        origin = mention.document, mention.date, mention.source, mention.modality
        shown.append(Excerpt(id, *mention.excerpt(context), *answer, *state, *origin, highlights))
    return shown


def excerpts_at(snapshot: Snapshot, positions: Ints) -> tuple[Excerpt, ...]:
    return tuple(excerpts(snapshot, snapshot.stored(positions)))


def _centred_on(record: Mention, phrase: str) -> Mention:
    whole_word = re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", record.text)
    start = whole_word.start() if whole_word else record.text.index(phrase)
    return msgspec.structs.replace(record, start=start, end=start + len(phrase))
