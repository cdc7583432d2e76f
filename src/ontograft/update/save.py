"""Saves a project whose input has changed."""

from msgspec.structs import replace

from ontograft.curation.snapshot import Snapshot
from ontograft.stages.pipeline import Pipeline
from ontograft.store import tables


def save(before: Snapshot, after: Snapshot, pipeline: Pipeline) -> None:
    """All but the mentions, which are in the database already."""
    db, services = after.db, pipeline.services
    llm = services.llm_address.public_name if services.llm_address else after.facts.run.llm
    run = replace(after.facts.run, manifest=services.manifest, llm=llm)
    tables.put_fact(db, "facts", replace(after.facts, run=run, generation=after.facts.generation + 1))
    if after.trees is not before.trees:
        tables.put_trees(db, after.trees)
    tables.rewrite(db, "drafts", after.drafts)
    # Only forgetting changes earlier entries.
    if after.log[: len(before.log)] == before.log:
        tables.append(db, "log", after.log[len(before.log) :])
    else:
        tables.rewrite(db, "log", after.log)
    tables.put_groups(db, after.groups)
    saved = tables.concepts(db)
    tables.put_concepts(db, {key: c for key, c in services.kept_concepts.items() if saved.get(key) != c})
    after.store.put_states(pipeline.states)
