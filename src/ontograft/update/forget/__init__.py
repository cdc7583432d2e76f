"""Removes documents from a project, with all that was derived from their words."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ontograft._util import cache
from ontograft._util.cache import forgetting
from ontograft.arrays import Floats, State, by_blocks, unit
from ontograft.curation.snapshot import Snapshot
from ontograft.model.log import Forgotten
from ontograft.stages.pipeline import Pipeline
from ontograft.store import documents, mentions, tables
from ontograft.store.mentions import Stored
from ontograft.update.forget.drafts import redescribed
from ontograft.update.forget.quotations import scrubbed_log, scrubbed_trees
from ontograft.update.forget.selection import select
from ontograft.update.forget.vanished import Vanished
from ontograft.update.remove import without
from ontograft.update.save import save
from ontograft.views import Removal

MOST_SHOWN = 5


class Erasure(NamedTuple):
    """`uncached` has the texts that the caches must lose."""

    snapshot: Snapshot
    removal: Removal
    uncached: set[str]


def forget(
    before: Snapshot, pipeline: Pipeline, names: Sequence[str], note: str, who: str | None, dry_run: bool
) -> Removal:
    """With `dry_run` the database alone is touched, and the caller rolls that back."""
    stored = documents.read(before.db)
    chosen, gone = select(before, stored, names)
    snapshot, removal, uncached = erase(before, pipeline, gone, [*names, *chosen])
    # A copy held its shared sentences through its original. Adding it again must bring them back.
    copies = {name: d for name, d in stored.items() if d.original in chosen and name not in chosen}
    in_originals = sum(stored[name].shared for name in chosen if stored[name].original not in (None, *chosen))
    if not dry_run:
        digests = (stored[name].digest for name in chosen)
        forgetting.forget([*uncached, *(one.mention.text for one in gone), *filter(None, digests)])
        unfolded = {name: replace(copy, digest="", original=None, shared=0) for name, copy in copies.items()}
        documents.write(before.db, dict.fromkeys(chosen) | unfolded)
        save(before, snapshot.logged(Forgotten(len(gone)), note, who), pipeline)
    return replace(removal, documents=tuple(chosen), copies=tuple(copies), elsewhere=removal.elsewhere + in_originals)


def erase(
    before: Snapshot, pipeline: Pipeline, gone: Sequence[Stored], names: Sequence[str], arriving: Iterable[str] = ()
) -> Erasure:
    """Delete mentions, and their words wherever else those are. `arriving` has texts that are about to be added."""
    traces = unit(mentions.vectors(before.db, (stored.row for stored in gone)))
    snapshot, arriving = without(before, gone), list(arriving)
    vanished = Vanished(
        [stored.mention for stored in gone], names, lambda: chain(mentions.texts(before.db), arriving), before
    )
    if gone:
        emptied = [group for group in snapshot.groups.changed if not snapshot.groups[group].size]
        traces = np.concatenate([traces, before.typed.directions[emptied]])
        for stage, state in pipeline.states.items():
            pipeline.states[stage] = _blanked(state, traces, before.similarities.duplicate)
        _drop_terms(pipeline.states, vanished)
        snapshot = snapshot.but(facts=replace(snapshot.facts, model=replace(snapshot.facts.model, fitted_on=0)))
    for stored in gone:
        for key in (stored.mention.id, cache.digest(*stored.mention.span)):
            pipeline.services.kept_concepts.pop(key, None)
            tables.delete_concept(snapshot.db, key)

    snapshot, withdrawn, reworded = redescribed(snapshot, pipeline, vanished, gone)
    snapshot, scrubbed = scrubbed_log(snapshot, vanished)
    snapshot, undefined, descriptions = scrubbed_trees(snapshot, pipeline, vanished)
    removal = Removal(
        len(gone),
        withdrawn,
        reworded,
        scrubbed,
        len(vanished.texts - vanished.unique_texts),
        examples=tuple(dict.fromkeys(stored.mention.text for stored in gone))[:MOST_SHOWN],
        undefined=undefined,
        master_dropped=before.trees[-1].source != snapshot.trees[-1].source,
    )
    return Erasure(snapshot, removal, vanished.unique_texts | descriptions)


def _drop_terms(states: dict[str, State], vanished: Vanished) -> None:
    """A vocabulary holds hashes of words, which a guess would confirm. Those of the vanished ones go."""
    if not (stages := [stage for stage, state in states.items() if "terms" in state]):
        return
    from ontograft.stages._terms import hashes

    dropped = {term for text in vanished.unique_texts for term in hashes(text).tolist()}
    dropped.intersection_update(np.concatenate([states[stage]["terms"] for stage in stages]).tolist())
    for text in vanished.remaining():
        if not dropped:
            return
        dropped.difference_update(hashes(text).tolist())
    for stage in stages:
        terms = states[stage]["terms"]
        # A column that repeats its neighbour's term is never found, and the other columns keep their places.
        states[stage] = states[stage] | {"terms": np.maximum.accumulate(terms * ~np.isin(terms, list(dropped)))}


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
