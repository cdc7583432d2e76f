"""Makes an empty project. `expand` is an `add` to it."""

import secrets

from ontograft.model.ontology import Ontology
from ontograft.model.recipe import Run
from ontograft.model.state import Facts, Model
from ontograft.store import tables
from ontograft.store.store import Store


def create(run: Run, tree: Ontology) -> Store:
    facts = Facts(secrets.token_hex(8), run, Model((), (), 0), tree.last_number(run.prefix, run.base_iri), batches=0)
    store = Store.blank()
    with store.changing():
        tables.put_fact(store.db, "facts", facts)
        tables.put_trees(store.db, [tree])
        store.put_states({})
    return store
