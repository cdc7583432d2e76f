from collections import Counter

import numpy as np
import pytest
from scipy import sparse

import ontograft
from ontograft.arrays import unit
from ontograft.lexicon.word_classes import gerund, verb_of, word_class
from ontograft.model.mention import Mention
from ontograft.model.ontology import EventType, Ontology
from ontograft.stages import _terms
from ontograft.stages.classify import linear
from ontograft.stages.classify._ridge import Features
from ontograft.stages.cluster import self_trained
from ontograft.stages.data import NO_GUIDE, Answers, Batch, Known, Placement
from ontograft.stages.define import typical_words
from ontograft.stages.feedback import similar_records
from ontograft.stages.name import phrase
from ontograft.stages.sort import coverage
from ontograft.stages.teaching import most_informative
from ontograft.stages.typed_groups import TypedGroups

CENTRES = np.eye(8, 32, dtype=np.float32)
WORDS = ["anchor", "bridge", "candle", "dragon", "engine", "forest", "garden", "harbour"]
TREE = Ontology([*(EventType(word, word, "root") for word in WORDS[:5]), EventType("root", "root")])


def records(sizes, seed, labelled=False, noise=0.1):
    """So many records around each centre, whose ids start with their type."""
    types = np.repeat(np.arange(len(sizes)), sizes)
    vectors = unit(CENTRES[types] + noise * np.random.default_rng(seed).standard_normal((len(types), 32), np.float32))
    mentions = [
        Mention(f"{type_}:{row}", f"report {seed} {row}", 0, 0, WORDS[type_] if labelled else None)
        for row, type_ in enumerate(types)
    ]
    return Batch(mentions, vectors), types


def known(sizes, **options):
    return Known(TREE, records(sizes, 0, labelled=True, **options)[0], lambda names: np.zeros((len(names), 32), "f4"))


def texts(*sentences):
    return Batch([Mention(text, text, 0, 0) for text in sentences], np.zeros((len(sentences), 2), np.float32))


@pytest.mark.parametrize(
    ("labels", "pile"),
    [
        ([40] * 5, [60] * 5 + [50, 40]),
        ([40] * 5, [60] * 5),
        ([60, 60, 45, 35, 30], [60] * 5),
        ([40] * 5, [0] * 5 + [50, 40]),
    ],
    ids=["fair", "nothing missing", "unfair labels", "only new types"],
)
def test_the_records_that_no_label_accounts_for_are_new(labels, pile, services):
    batch, types = records(pile, 1)
    sorter = coverage.Method()
    sorting = sorter.apply(sorter.fit(known(labels), batch, services), batch, services)
    assert sorting.is_known.tolist() == (types < 5).tolist()
    assert sorting.types[types < 5].tolist() == types[types < 5].tolist()


@pytest.mark.parametrize("sizes", [[70], [60, 25, 40]])
def test_the_number_of_types_is_found(sizes, services):
    pool, types = records([0] * 5 + sizes, 2)
    clusterer = self_trained.Method()
    membership = clusterer.apply(clusterer.fit(known([30] * 5), pool, None, services), pool, services)
    assert sorted(Counter(zip(types, membership.scores.argmax(axis=1), strict=True)).values()) == sorted(sizes)


def test_ridge_regression_agrees_with_the_closed_form():
    rng = np.random.default_rng(0)
    terms, vectors, targets = (rng.standard_normal((30, width), np.float32) / 5 for width in (6, 4, 3))
    joined = np.hstack([terms, vectors])
    expected = np.linalg.solve(joined.T @ joined + np.eye(10), joined.T @ targets)
    assert Features(sparse.csr_array(terms), vectors).fit(targets, 1) == pytest.approx(expected, abs=1e-4)


def test_probabilities_do_not_promise_more_than_they_keep(services):
    classifier, (pile, types) = linear.Method(), records([200] * 5, 3, noise=0.5)
    state = classifier.fit(known([80] * 5, noise=0.5), pile, np.zeros(len(pile), int), 0, services)
    probabilities = classifier.apply(state, pile, services)
    accuracy = (probabilities.argmax(axis=1) == types).mean()
    assert 0.6 < accuracy < 0.9
    assert accuracy - 0.15 < probabilities.max(axis=1).mean() < accuracy + 0.02


def test_a_record_is_not_scored_by_a_model_that_learnt_it(services):
    rng = np.random.default_rng(0)
    mentions = [Mention(str(row), f"report {row}", 0, 0) for row in range(120)]
    pile, labels = Batch(mentions, unit(rng.standard_normal((120, 300), np.float32))), 6 + rng.integers(0, 2, 120)
    without_labels = Known(TREE, pile.take(np.arange(0)), lambda names: np.zeros((len(names), 300), np.float32))
    classifier = linear.Method()
    probabilities = classifier.apply(classifier.fit(without_labels, pile, labels, 2, services), pile, services)
    assert (probabilities.argmax(axis=1) == labels).mean() < 0.65


def test_a_decision_changes_the_answer_only_for_records_like_it(services):
    yes, no, one = np.ones(1, bool), np.zeros(1, bool), np.ones(1, int)
    groups = TypedGroups(CENTRES[:1], one, 0 * one, ["0"], 2 * one, one, yes, no, no, no, np.ones(3, bool))
    before = np.array([[0, 0.7, 0.3]] * 2)
    answers = Answers(np.array([1, 1]), before[:, 1], np.full(2, NO_GUIDE), before)
    after = similar_records.Method().apply(groups, Batch([None] * 2, CENTRES[:2]), answers, services)
    assert after.guides.tolist() == [0, NO_GUIDE]
    assert after.probabilities[0, 2] > 0.9
    assert after.probabilities[1] == pytest.approx(before[1], abs=0.01)


def test_the_rows_that_teach_most_are_unsure_and_unlike_each_other():
    batch, types = records([30, 10, 200], 4, noise=0.02)
    rows, gains = most_informative(batch.vectors, np.where(types < 2, 0.4, 0.99), 2)
    assert types[rows].tolist() == [0, 1]
    assert gains[0] > gains[1] > 0


def test_a_name_tells_what_happened_and_not_where_or_to_which_part(services):
    falls = [EventType("falls", "Falls", "root"), EventType("low", "Falls to lower level", "falls")]
    tree = Ontology([EventType("root", "root"), *falls])
    places = ["Denver", "Denver", "Denver", "Austin"]
    clusters = [
        texts(
            *(f"In {place}, worker {n} got an electrical shock in the left thumb." for n, place in enumerate(places))
        ),
        texts(*(f"Worker {n} tripped. Her knee was hurt." for n in range(4))),
        texts(*(f"Worker {n} was bitten by a dog." for n in range(4))),
    ]
    given = Known(tree, texts(), lambda names: np.zeros((len(names), 2), np.float32))
    placements = [Placement("root", 1), Placement("falls", 1), Placement("root", 1)]
    names = [naming.name for naming in phrase.Method().apply(given, clusters, placements, services)]
    assert names == ["Electrical shock", "Falls due to tripping", "Bitten by dog"]
    definitions = typical_words.Method().apply(given, clusters, placements, names, services)
    assert definitions[0] == "An event whose record tells of “electrical shock”."
    assert definitions[1].startswith("An event under Falls whose record tells of ")


def test_words_have_classes():
    words = ["explosions", "thumb", "forklift", "dehydration", "tripped", "lightning", "monday", "xqzv"]
    expected = ["event", "body", "thing", "state", "verb", "event", "circumstance", "unlisted"]
    assert list(map(word_class, words)) == expected
    assert [gerund(verb_of(word)) for word in ("slipped", "struck", "collided")] == [
        "slipping",
        "striking",
        "colliding",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [("Fell 3 m; hurt", ["Fell", "m", "hurt"]), ("火灾 x", ["火", "灾", "x"]), ("आग लगी", ["आग", "लगी"])],
)
def test_words_are_found_in_any_script(text, words):
    assert _terms.WORD.findall(text) == words


def test_a_long_record_is_read_to_its_end(services):
    opening = "The crew arrived and signed the log. " * 20
    flood, fire, water = services.encoder.records(
        [opening + "A flood came. " * 9, opening + "A fire began. " * 9, "Flood"]
    )
    assert flood @ water > fire @ water + 0.05


@pytest.mark.parametrize(
    "sheet", [["Rain."], ["Rain.", "Snow."], ["1", "2", "3", "?"], [f"Rain {n}." for n in range(30)]]
)
@pytest.mark.parametrize("labelled", [None, [{"text": "Heavy rain.", "type": "Rain"}]])
def test_the_smallest_piles_are_coded_without_error(sheet, labelled):
    project = ontograft.expand([{"text": text} for text in sheet], labelled=labelled, unit="record")
    assert all(0 <= answer.score <= 1 for answer in project.assign([{"text": "Rain fell."}]))
    assert sum(proposal.size for proposal in project.proposals if not proposal.children) <= len(sheet)


def test_the_default_encoder_skips_a_records_determiners_and_punctuation(services, encoded):
    services.encoder.records(["The the\u0301a\u0302tre roof fell (again), and 5 of her ANT farm burnt."])
    (ids,) = encoded
    assert services.encoder.tokenizer.decode(ids) == "theatre roof fell again and 5 of ant farm burnt"
