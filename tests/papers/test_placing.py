from dataclasses import replace
from math import sqrt

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from ontograft.model.ontology import EventType, Ontology
from ontograft.stages._bert import phrase_vectors
from ontograft.stages.cluster.contrastive import path_margins
from ontograft.stages.place import greedy, linker, llms_prompt, type_similarity
from ontograft.stages.services import Services
from tests.nn.small import SMALL_BERT


def parents(method, known, clusters, services=None):
    services = services or Services()
    return [placed.parent for placed in method.apply(method.fit(known, services), known, clusters, services)]


def test_path_margins(known):
    margins = path_margins(known.ontology, ["Attack", "Protest", "Trade"])
    assert margins.tolist() == [[0, 4 / 2 - 1, 4 / 1 - 1], [1, 0, 3], [3, 3, 0]]


@pytest.mark.parametrize(
    ("similarity", "expected"),
    [
        # The cluster's mean unit vector is (0.3, 0.9, 0). The columns are Event, Conflict, Attack, Protest, Trade.
        ("pairs", [1.8 / 5, 1.8 / 4, 0.3, 0.9, 0]),
        ("depth-scaled", [1.8 / 5, 1.8 / 4 / sqrt(2), 0.3 / sqrt(3), 0.9 / sqrt(3), 0]),
        # Its mean is along (3, 5, 0). Conflict is (1, 0.5, 0), and Event is (0.5, 0.25, 2.5).
        ("prototype", np.array([2.75 / sqrt(6.5625), 5.5 / sqrt(1.25), 3, 5, 0]) / sqrt(34)),
    ],
)
def test_greedy_scores(known, batch, similarity, expected):
    scores = greedy.Method(similarity).scores(known, [batch(("a", [3, 4, 0]), ("b", [0, 1, 0]))])
    assert scores[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("similarity", "parent"), [("pairs", "Protest"), ("depth-scaled", "Event"), ("prototype", "Protest")]
)
def test_greedy_descent(known, batch, similarity, parent):
    assert parents(greedy.Method(similarity), known, [batch(("a", [3, 4, 0]), ("b", [0, 1, 0]))]) == [parent]


def test_descent_stops_where_no_child_is_clearly_better(known, batch):
    assert parents(greedy.Method(), known, [batch(("a", [1, 1.0001, 0]))]) == ["Conflict"]


def test_a_leaf_without_mentions_is_known_by_its_name(known, batch):
    fewer = replace(known, examples=known.examples.take(np.arange(4)))
    assert parents(greedy.Method(), fewer, [batch(("a", [0, 0, 1]))]) == ["Trade"]


@pytest.mark.parametrize(
    "method", [greedy.Method(), type_similarity.Method(), linker.Method(compose=False, link=False)]
)
def test_a_deprecated_type_is_never_a_parent(known, batch, method):
    types = [EventType(t.id, t.name, t.parent, deprecated=t.id == "Trade") for t in known.ontology.values()]
    cluster = [batch(("a", [0, 0, 1]))]
    assert parents(method, known, cluster) == ["Trade"]
    assert parents(method, replace(known, ontology=Ontology(types)), cluster) != ["Trade"]


@pytest.mark.parametrize(("conflict", "parent"), [(2.0, "Conflict"), (-0.5, "Event")])
def test_the_linker_leaves_the_root_for_any_likely_child(known, batch, monkeypatch, conflict, parent):
    logits = {"Event": 9.0, "Conflict": conflict, "Attack": 1.0, "Protest": -1.0, "Trade": -1.0}
    monkeypatch.setattr(linker.linker, "predict", lambda *_: [np.array([logits[id] for id in known.types])])
    assert parents(linker.Method(epochs=1), known, [batch(("a", [1, 0, 0]))]) == [parent]


def test_type_similarity_takes_the_nearest_name_but_never_the_roots(known, batch):
    clusters = [batch(("a", [1, 1, 1])), batch(("a", [0, 1, 0]), ("b", [0, 0, 3]))]
    assert parents(type_similarity.Method(), known, clusters) == ["Conflict", "Trade"]


def test_names_are_read_as_pretrained_bert_reads_them():
    inputs = AutoTokenizer.from_pretrained(SMALL_BERT)("cause change", return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(SMALL_BERT)(**inputs).last_hidden_state[0].numpy()
    services = Services(reader="bert", encoder_name=SMALL_BERT)
    for opening, expected in ((True, states[0]), (False, states[1:-1].mean(axis=0))):
        vector = phrase_vectors(["event", "cause change"], services, opening)[1]
        assert np.linalg.norm(vector - expected) < 0.03 * np.linalg.norm(expected)


def test_llms_prompt_takes_only_a_listed_type(known, batch, server, with_llm):
    answers = {"raided": ' "attack".\nBecause...', "sang": "Music"}
    server.script = lambda prompt, request: next(reply for word, reply in answers.items() if word in prompt)
    clusters = [batch(("raided", [2, 0, 0]), ("other", [1, 0, 0])), batch(("sang", [0, 0, 1]))]
    assert parents(llms_prompt.Method(), known, clusters, with_llm) == ["Attack", "Event"]
    assert '["Event", "Conflict", "Attack", "Protest", "Trade"]' in server.prompts[0]
    assert 'Trigger: "bombed"\nAnswer: "Conflict"' in server.prompts[0]
    assert "1 of 2 got no usable reply" in with_llm.notes[-1]
