"""A linear classifier on TF-IDF and the vectors, with probabilities calibrated on held-out labels.

It learns from the pile as well, and would be too sure of the records that it learnt from. So there is a model for each
of a few folds, and a record is always scored by the one that has not seen its fold of the pile.
"""

import zlib
from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct

from ontograft._util.workers import Threads
from ontograft.arrays import Floats, Ints, State, softmax
from ontograft.lexicon.word_classes import is_function_word
from ontograft.model.mention import Mention
from ontograft.model.recipe import Unit
from ontograft.stages import _terms
from ontograft.stages._neighbours import sample
from ontograft.stages.classify import _calibration as calibration
from ontograft.stages.classify._ridge import Features
from ontograft.stages.data import Batch, Known, as_mention
from ontograft.stages.grouping import fewest_mentions
from ontograft.stages.services import Services

FOLDS = 4
# A fit holds several copies of its weights, so many classes are fitted one fold at a time.
MOST_CLASSES_ON_THREADS = 200
VECTOR_WEIGHT = 0.7
# The pile is sampled at this many times the labels' rate, or as often as gives each class so many records.
OVER_LABELS, RECORDS_A_CLASS = 1.5, 100
ENOUGH_HELD_OUT = 2000
# No answer is surer than 1 less this doubt. The doubt falls with a type's labels, to half at so many.
DOUBT_WITHOUT_LABELS, LABELS_FOR_HALF = 0.3, 2
MOST_PHRASES, LEAST_SHARE_OF_BEST = 4, 0.35


class Method(Struct, frozen=True):
    units: ClassVar[tuple[Unit, ...]] = ("record",)

    penalty: Annotated[float, Meta(gt=0)] = 0.6

    def fit(self, known: Known, pile: Batch, labels: Ints, clusters: int, services: Services) -> State:
        rng = np.random.default_rng(services.seed)
        rows = _rows_to_learn(known, pile, labels, clusters, rng)
        # A type's name counts as one more of its records.
        named = np.union1d(known.labels, labels[(labels >= 0) & (labels < len(known.types))])
        names = [as_mention(known.ontology[known.types[number]]) for number in named]
        records = Batch.join([known.examples, pile.take(rows), Batch(names, known.described[named])])
        classes, targets = np.unique(np.concatenate([known.labels, labels[rows], named]), return_inverse=True)
        state = _terms.fit_vocabulary([m.text for m in (*known.examples.mentions, *pile.mentions, *names)])
        features, wanted = _features(state, records), np.eye(len(classes), dtype=np.float32)[targets]
        folds, positions = _folds(records.mentions, FOLDS), np.arange(len(records))
        is_labelled, is_name = positions < len(known.examples), positions >= len(records) - len(names)

        def fit_without(left_out: Ints) -> Floats:
            kept = np.setdiff1d(positions, left_out)
            return features.take(kept).fit(wanted[kept], self.penalty)

        def scores_of_fold(scored: Ints) -> Floats:
            return features.take(scored).scores(fit_without(positions[(folds == folds[scored[0]]) & ~is_name]))

        def model_of_fold(fold: int) -> Floats:
            return (factor * fit_without(positions[~is_labelled & ~is_name & (folds == fold)])).astype(np.float16)

        held_out: list[Ints] = []
        for fold in range(FOLDS):
            if sum(map(len, held_out)) < ENOUGH_HELD_OUT and (is_labelled & (folds == fold)).any():
                held_out.append(np.flatnonzero(is_labelled & (folds == fold)))
        map_folds = Threads().map if len(classes) <= MOST_CLASSES_ON_THREADS else map
        scores = list(map_folds(scores_of_fold, held_out))
        held_out_scores = np.concatenate([wanted[:0], *scores])
        factor = calibration.factor(held_out_scores, targets[np.concatenate([positions[:0], *held_out])])
        label_counts = np.bincount(targets[is_labelled], minlength=len(classes))
        state |= {
            "weights": np.stack([*map_folds(model_of_fold, range(FOLDS if len(rows) else 1))]),
            "classes": classes,
            "ceilings": (1 - DOUBT_WITHOUT_LABELS / (1 + label_counts / LABELS_FOR_HALF)).astype(np.float32),
            "label_count": np.array(len(known.types) + clusters),
        }
        if not clusters:
            return state
        of_pile = _shares(state, sample(pile, ENOUGH_HELD_OUT * 2, rng))
        if scores:
            purities = calibration.purities(softmax(factor * held_out_scores), of_pile, label_counts)
            state["ceilings"] = np.maximum(state["ceilings"] * purities, 1 - DOUBT_WITHOUT_LABELS).astype(np.float32)
        # Where nothing was sorted, the whole pile is new, and no record can go to a known type.
        if "sort" not in known.states:
            return state
        # A cluster is no type if its records, when held out, nearly all go elsewhere.
        won = np.bincount(of_pile.argmax(axis=1), minlength=len(classes)) * pile.size / len(of_pile)
        given = np.bincount(labels + 1, pile.counts, state["label_count"].item() + 1)[classes + 1]
        kept = (classes < len(known.types)) | (won >= np.minimum(fewest_mentions(pile.size), given / 2))
        return state | {key: np.ascontiguousarray(state[key][..., kept]) for key in ("weights", "classes", "ceilings")}

    def apply(self, state: State, batch: Batch, services: Services) -> Floats:
        # The class of no type is -1, which is the last column.
        probabilities = np.zeros((len(batch), state["label_count"].item() + 1), np.float32)
        if len(state["classes"]):
            probabilities[:, state["classes"]] = np.minimum(_shares(state, batch), state["ceilings"])
        return probabilities[:, :-1]

    def explain(
        self, state: State, mentions: Sequence[Mention], labels: Ints, services: Services
    ) -> list[list[tuple[int, int]]]:
        spans: list[list[tuple[int, int]]] = [[] for _ in mentions]
        for column in np.flatnonzero(np.isin(state["classes"], labels)):
            weights = state["weights"][:, : len(state["idf"]), column].mean(axis=0, dtype=np.float32)
            support = np.append(weights * state["idf"], 0)
            for row in np.flatnonzero(labels == state["classes"][column]).tolist():
                text = mentions[row].text
                spans[row] = _phrases(text, support[_terms.columns(state, _terms.hashes(text))], services.language)
        return spans


def _rows_to_learn(known: Known, pile: Batch, labels: Ints, clusters: int, rng: np.random.Generator) -> Ints:
    """The pile's rows to learn from: clusters in proportion to the labels, and known types where labels are few."""
    is_known, counts = (labels >= 0) & (labels < len(known.types)), pile.counts
    labelling_rate = len(known.examples) / max(counts[is_known].sum(), 1)
    enough = RECORDS_A_CLASS * (len(np.unique(labels[is_known])) + clusters) / max(pile.size, 1)
    rate = min(1, max(OVER_LABELS * labelling_rate, enough))
    has_labels = np.isin(labels, known.labels)
    rates = np.where(has_labels, rate / OVER_LABELS - labelling_rate, rate)
    return np.flatnonzero(rng.random(len(pile)) < rates * counts)


def _features(vocabulary: State, batch: Batch) -> Features:
    terms = _terms.tfidf(vocabulary, [mention.text for mention in batch.mentions])
    return Features(terms, (VECTOR_WEIGHT * batch.vectors).astype(np.float32))


def _shares(state: State, batch: Batch) -> Floats:
    """Each class's probability, before any ceiling."""
    features, folds = _features(state, batch), _folds(batch.mentions, len(state["weights"]))
    shares = np.zeros((len(batch), len(state["classes"])), np.float32)
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        shares[rows] = softmax(features.take(rows).scores(state["weights"][fold]))
    return shares


def _folds(mentions: Sequence[Mention], count: int) -> Ints:
    """By the text, so that a record has the same fold whenever it is read, and so have its copies."""
    return np.array([zlib.crc32(m.text.encode(errors="surrogatepass")) % count for m in mentions], np.intp)


def _phrases(text: str, support: Floats, language: str) -> list[tuple[int, int]]:
    """Runs of neighbouring words that speak for a label, the best first. `support` has the words', then the pairs'."""
    words = [word.span() for word in _terms.WORD.finditer(text)]
    of_words, of_pairs = support[: len(words)].copy(), support[len(words) :] / 2
    of_words[1:] += of_pairs
    of_words[:-1] += of_pairs
    strengths = {
        number: strength
        for number, strength in enumerate(of_words.tolist())
        if strength > 0 and not is_function_word(text[slice(*words[number])], language)
    }
    least = LEAST_SHARE_OF_BEST * max(strengths.values(), default=0)
    runs: list[tuple[float, int, int]] = []
    for number in (number for number, strength in strengths.items() if strength > least):
        strength, (start, end) = strengths[number], words[number]
        if runs and text[runs[-1][2] : start] in ("", " ", "-") and of_pairs[number - 1] > 0:
            before, start, _ = runs.pop()
            strength = max(strength, before)
        runs.append((strength, start, end))
    best: dict[str, tuple[int, int]] = {}
    for _, start, end in sorted(runs, key=lambda run: -run[0]):
        best.setdefault(text[start:end].casefold(), (start, end))
    return list(best.values())[:MOST_PHRASES]
