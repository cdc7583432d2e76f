"""Removes documents from a project, with all that was derived from their words."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from ontograft._util import cache
from ontograft.arrays import Floats, State, by_blocks, unit
from ontograft.curation.planning import described
from ontograft.curation.snapshot import Snapshot
from ontograft.curation.splitting import trigger_counts
from ontograft.errors import InputError
from ontograft.model import log
from ontograft.model.ontology import name_words
from ontograft.model.state import Draft
from ontograft.stages.pipeline import Pipeline
from ontograft.store import mentions, tables
from ontograft.store.mentions import Stored
from ontograft.update.remove import without
from ontograft.update.save import save
from ontograft.views import Removal

REMOVED = "(removed: it quoted a forgotten document)"
# So many words in a row are a quotation. A definition is costly to lose, and shares short phrases with any text.
QUOTATION, QUOTATION_IN_DEFINITION = 4, 7
# A word is taken for a form of another if they start with this many of the same letters.
STEM = 5

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


def forget(before: Snapshot, pipeline: Pipeline, names: Sequence[str], note: str, who: str | None) -> Removal:
    gone = _named(before, names)
    texts = {stored.mention.text for stored in gone}
    # A sentence goes whole, with the mentions that were not named.
    places = {(stored.mention.text, stored.mention.document) for stored in gone}
    gone = [own for own in mentions.of_texts(before.db, texts) if (own.mention.text, own.mention.document) in places]
    cache.forget(texts)
    traces = unit(mentions.vectors(before.db, (stored.row for stored in gone)))
    snapshot = without(before, gone)
    emptied = [group for group in snapshot.groups.changed if not snapshot.groups[group].size]
    traces = np.concatenate([traces, before.typed.directions[emptied]])
    for stage, state in pipeline.states.items():
        pipeline.states[stage] = _blanked(state, traces, before.similarities.duplicate)

    vanished = _Vanished(gone, names, mentions.texts(snapshot.db))
    snapshot, withdrawn, renamed = _redescribed(snapshot, pipeline, vanished, gone)
    entries = [_scrubbed(entry, vanished) for entry in snapshot.log]
    notes = tuple(own for own in snapshot.facts.run.notes if not vanished.in_(own) and not vanished.quoted_by(own))
    model = replace(snapshot.facts.model, fitted_on=0)
    facts = replace(snapshot.facts, run=replace(snapshot.facts.run, notes=notes), model=model)
    for stored in gone:
        for key in (stored.mention.id, cache.digest(*stored.mention.span)):
            pipeline.services.kept_concepts.pop(key, None)
            tables.delete_concept(snapshot.db, key)
    scrubbed = sum(old != new for old, new in zip(snapshot.log, entries, strict=True))
    snapshot = snapshot.but(log=entries, facts=facts).logged(log.Forgotten(len(gone)), note, who)
    save(before, snapshot, pipeline)
    return Removal(len(gone), withdrawn, renamed, scrubbed, len(vanished.still_there))


def _named(snapshot: Snapshot, names: Sequence[str]) -> list[Stored]:
    """A name is a mention's id only if no document has it."""
    found = mentions.of_documents(snapshot.db, names)
    for name in sorted(set(names) - {stored.mention.document for stored in found}):
        try:
            found += snapshot.find_mentions([name])
        except InputError:
            remedy = "Give a document's name as `ontograft show DIR TYPE` prints it, or a mention's id."
            raise InputError(f"The project has no document or mention {name!r}.", remedy) from None
    return found


class _Vanished:
    """What the removed sentences said that no other does."""

    def __init__(self, gone: Sequence[Stored], names: Sequence[str], remaining: Iterable[str]) -> None:
        removed = {stored.mention.text for stored in gone}
        self._names = [re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-])") for name in names if len(name) > 3]
        self._runs = {run for text in removed for run in _runs(text, QUOTATION)}
        self._long_runs = {
            run
            for text in removed
            for run in _runs(text, max(QUOTATION, min(QUOTATION_IN_DEFINITION, len(_words(text)))))
        }
        self.words = {word for text in removed for word in _words(text)}
        self.still_there: set[str] = set()
        for text in remaining:
            self.words.difference_update(_words(text))
            if text in removed:
                self.still_there.add(text)
        self._stems = {word[:STEM] for own in gone for word in self.words.intersection(_words(own.mention.trigger))}

    def in_(self, text: str) -> bool:
        return any(word in self.words for word in _words(text))

    def shapes(self, name: str) -> bool:
        """Whether a name is made from one of the triggers."""
        return any(word.casefold()[:STEM] in self._stems for word in name_words(name))

    def quoted_by(self, text: str) -> bool:
        return not self._runs.isdisjoint(_runs(text, QUOTATION)) or any(name.search(text) for name in self._names)

    def quoted_at_length_by(self, text: str) -> bool:
        return any(self._long_runs & _runs(text, length) for length in range(QUOTATION, QUOTATION_IN_DEFINITION + 1))


def _redescribed(
    snapshot: Snapshot, pipeline: Pipeline, vanished: _Vanished, gone: Sequence[Stored]
) -> tuple[Snapshot, tuple[str, ...], tuple[str, ...]]:
    """Withdraw the untouched proposals that have no mention left, and reword the drafts that use a vanished word."""
    curation, drafts, withdrawn, renamed = snapshot.curation, [], [], []
    spoken_of = {id for entry in snapshot.log for id in log.named_types(entry)}
    spoken_of |= {draft.parent for draft in snapshot.drafts} | curation.adopted | set(curation.recognised)
    had_them = {curation.ids[curation.owners[stored.group]] for stored in gone}
    # A name that the curator has typed or accepted is theirs, and stays.
    named = {e.type for e in curation.done if isinstance(e, log.Accepted)}
    named -= {e.type for e in curation.done if isinstance(e, log.Renamed)}
    splits = [entry for entry in snapshot.log if isinstance(entry, log.Split)]
    named |= {e.type for e in snapshot.log if isinstance(e, log.Created)} | {e.type for e in splits if e.named}
    by_participant = {split.type for split in splits if vanished.in_(" ".join(split.participants))}
    for draft in snapshot.drafts:
        groups = snapshot.groups_of(draft.id, labelled=True)
        if not len(groups) and draft.id in had_them and draft.id not in spoken_of:
            withdrawn.append(draft.id)
            continue
        new_name = draft.id not in named and (draft.id in by_participant or _named_after(snapshot, draft, vanished))
        # A gloss is the dictionary's own text. A new parent's definition has none, and lists its children's names.
        quoted = " ".join(re.findall("“(.*?)”", draft.definition or ""))
        changed = draft
        if new_name or (vanished.in_(quoted) if quoted else vanished.shapes(draft.definition or "")):
            changed = _reworded(snapshot, pipeline, draft, new_name)
        renamed += [draft.id] if changed != draft else []
        drafts.append(changed)
    model = snapshot.facts.model
    model = replace(model, cluster_types=tuple(None if id in withdrawn else id for id in model.cluster_types))
    facts = replace(snapshot.facts, model=model, last_number=snapshot.last_number())
    return snapshot.but(drafts=drafts, facts=facts), tuple(withdrawn), tuple(renamed)


def _named_after(snapshot: Snapshot, draft: Draft, vanished: _Vanished) -> bool:
    """Whether the name has a word that only a removed trigger gave it."""
    if not vanished.shapes(draft.name):
        return False
    triggers = trigger_counts(snapshot, snapshot.positions(snapshot.groups_of(draft.id, labelled=True)))
    stems = {word[:STEM] for trigger, _ in triggers for word in _words(trigger)}
    return any(vanished.shapes(word) for word in name_words(draft.name) if word.casefold()[:STEM] not in stems)


def _reworded(snapshot: Snapshot, pipeline: Pipeline, draft: Draft, new_name: bool) -> Draft:
    positions = snapshot.positions(snapshot.groups_of(draft.id, labelled=True))
    name, definition = f"Unnamed {draft.id.rpartition(':')[2].lstrip('0')}", None
    if len(positions):
        found = described(snapshot, pipeline, positions, draft.parent)
        name, definition = found.naming.name, found.definition
    return replace(draft, name=name if new_name else draft.name, definition=definition)


def _scrubbed(entry: log.Entry, vanished: _Vanished) -> log.Entry:
    if isinstance(entry, log.Defined) and vanished.quoted_at_length_by(entry.definition):
        entry = replace(entry, definition="")
    elif isinstance(entry, log.Split):
        entry = replace(entry, participants=tuple("" if vanished.in_(word) else word for word in entry.participants))
    return replace(entry, note=REMOVED) if vanished.quoted_by(entry.note) else entry


def _blanked(state: State, traces: Floats, duplicate: float) -> State:
    """Without the rows that are a removed mention's own vector. What remains are averages over other mentions too."""

    def nearest(block: Floats) -> Floats:
        similarities: Floats = (unit(block) @ traces.T).max(axis=1, initial=0)
        return similarities

    kept = dict(state)
    for key, array in state.items():
        if array.ndim == 2 and array.shape[1] == traces.shape[1] and array.dtype.kind == "f":
            kept[key] = array * (by_blocks(nearest, array, 200) < duplicate)[:, None]
    return kept


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _runs(text: str, length: int) -> set[tuple[str, ...]]:
    words = _words(text)
    return {tuple(words[first : first + length]) for first in range(len(words) - length + 1)}
