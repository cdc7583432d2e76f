"""Tiny trees with vectors that are chosen by hand, and short trainings on the bundled example."""

import numpy as np
import pytest

import ontograft
from ontograft.llm.address import Address
from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology
from ontograft.nn.bert import Bert
from ontograft.stages.data import Batch, Known
from ontograft.stages.services import Services
from tests.llm.scripted import server  # noqa: F401
from tests.nn.small import SMALL_BERT, small_bert

PARENTS = {"Event": None, "Conflict": "Event", "Attack": "Conflict", "Protest": "Conflict", "Trade": "Event"}


def batch_of(*rows):
    """From (trigger, vector) or (trigger, vector, type)."""
    mentions = [
        Mention(f"{words}-{number}", f"They {words} there.", 5, 5 + len(words), *type_)
        for number, (words, _, *type_) in enumerate(rows)
    ]
    return Batch(mentions, np.array([row[1] for row in rows], np.float32))


@pytest.fixture(autouse=True)
def _small_bert_is_loaded_once(monkeypatch):
    """Training changes a copy of its last block alone. Any other BERT is loaded as usual."""
    loaded, load = small_bert(), Bert.__init__

    def load_or_reuse(bert, name, *arguments):
        return vars(bert).update(vars(loaded)) if name == SMALL_BERT else load(bert, name, *arguments)

    monkeypatch.setattr(Bert, "__init__", load_or_reuse)


@pytest.fixture
def batch():
    return batch_of


@pytest.fixture
def known():
    """Attack has three mentions along x, Protest one along y, and Trade one along z. So do their names."""
    names = {"event": [1, 1, 1], "conflict": [1, 1, 0], "attack": [1, 0, 0], "protest": [0, 1, 0], "trade": [0, 0, 1]}
    attacks = [("hit", [1, 0, 0], "Attack"), ("bombed", [4, 0, 0], "Attack"), ("shot", [1, 0, 0], "Attack")]
    examples = batch_of(*attacks, ("marched", [0, 1, 0], "Protest"), ("sold", [0, 0, 5], "Trade"))
    tree = Ontology(EventType(id, id, parent) for id, parent in PARENTS.items())
    return Known(tree, examples, lambda mentions: np.array([names[m.trigger] for m in mentions], np.float32))


@pytest.fixture
def with_llm(server):  # noqa: F811
    return Services(llm_address=Address.of(server.model, server.url))


@pytest.fixture(scope="session")
def pool(example):
    """Some of the example's mentions of new types."""
    return [m for m in example.pile if example.gold["types"].get(m["id"]) in example.gold["new"]][::4]


@pytest.fixture(scope="session")
def grow(example, pool):
    def run(method, settings=(), pile=pool, **changes):
        options = {"labelled": example.labelled[::4], "new_types": 4, "all_new": True, "encoder": SMALL_BERT} | changes
        return ontograft.expand(
            pile, ontology=example.tree, method=method, settings={"epochs": 2, **dict(settings)}, **options
        )

    return run
