"""Takes the words of removed sentences out of the machine's names and definitions."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ontograft._util.wording import words
from ontograft.curation.drafting import described
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import trigger_counts
from ontograft.model import log
from ontograft.model.ontology import name_words
from ontograft.model.state import Draft
from ontograft.stages.pipeline import Pipeline
from ontograft.store.mentions import Stored
from ontograft.update.forget.vanished import STEM_LETTERS, Vanished


def redescribed(
    snapshot: Snapshot, pipeline: Pipeline, vanished: Vanished, gone: Sequence[Stored]
) -> tuple[Snapshot, tuple[str, ...], tuple[str, ...]]:
    """Withdraw the untouched proposals that have no mention left, and reword the drafts that use a vanished word."""
    curation, drafts, withdrawn, renamed = snapshot.curation, [], [], []
    spoken_of = {id for entry in snapshot.log for id in log.named_types(entry)}
    spoken_of |= {draft.parent for draft in snapshot.drafts} | curation.adopted | set(curation.recognised)
    had_them = {curation.ids[curation.group_codes[stored.group]] for stored in gone}
    # A name that the curator has typed or accepted is theirs, and stays.
    named = {e.type for e in curation.done if isinstance(e, log.Accepted)}
    named -= {e.type for e in curation.done if isinstance(e, log.Renamed)}
    splits = [entry for entry in snapshot.log if isinstance(entry, log.Split)]
    named |= {e.type for e in snapshot.log if isinstance(e, log.Created)} | {e.type for e in splits if e.named}
    by_participant = {split.type for split in splits if vanished.in_(" ".join(split.participants))}
    quotations = vanished.quotations(draft.definition or "" for draft in snapshot.drafts)
    for draft in snapshot.drafts:
        groups = snapshot.groups_of(draft.id, labelled=True)
        if not len(groups) and draft.id in had_them and draft.id not in spoken_of:
            withdrawn.append(draft.id)
            continue
        new_name = draft.id not in named and (draft.id in by_participant or _named_after(snapshot, draft, vanished))
        # A gloss is the dictionary's own text. A new parent's definition has none, and lists its children's names.
        quoted = " ".join(re.findall("“(.*?)”", draft.definition or ""))
        changed = draft
        has_words = vanished.in_(quoted) if quoted else vanished.shapes(draft.definition or "")
        if new_name or has_words or draft.definition in quotations:
            changed = _reworded(snapshot, pipeline, draft, new_name)
        renamed += [draft.id] if changed != draft else []
        drafts.append(changed)
    model = snapshot.facts.model
    model = replace(model, cluster_types=tuple(None if id in withdrawn else id for id in model.cluster_types))
    facts = replace(snapshot.facts, model=model, last_number=snapshot.last_number())
    return snapshot.but(drafts=drafts, facts=facts), tuple(withdrawn), tuple(renamed)


def _named_after(snapshot: Snapshot, draft: Draft, vanished: Vanished) -> bool:
    """Whether the name has a word that only a removed trigger gave it."""
    if not vanished.shapes(draft.name):
        return False
    triggers = trigger_counts(snapshot, snapshot.positions_of(draft.id, labelled=True))
    stems = {word[:STEM_LETTERS] for trigger, _ in triggers for word in words(trigger)}
    return any(vanished.shapes(word) for word in name_words(draft.name) if word.casefold()[:STEM_LETTERS] not in stems)


def _reworded(snapshot: Snapshot, pipeline: Pipeline, draft: Draft, new_name: bool) -> Draft:
    positions = snapshot.positions_of(draft.id, labelled=True)
    name, definition = f"Unnamed {draft.id.rpartition(':')[2].lstrip('0')}", None
    if len(positions):
        finding = described(snapshot, pipeline, positions, draft.parent)
        name, definition = finding.naming.name, finding.definition
    return replace(draft, name=name if new_name else draft.name, definition=definition)
