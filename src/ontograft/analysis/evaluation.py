"""Scores assignments against gold labels. This is the only module that sees the labels of new types."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np

from ontograft._util.files import PathLike
from ontograft.analysis import metrics
from ontograft.arrays import Floats
from ontograft.errors import InputError
from ontograft.model.ontology import Ontology
from ontograft.stages.metrics import bcubed, best_matching, harmonic

# The papers' reference for a type directly under the root starts with this word, whatever the tree calls its root.
ROOT_IN_REFERENCES = "event_type"

Pairs = Sequence[tuple[str | None, str]]
Names = list[tuple[list[str], list[str]]]


class Gold(msgspec.Struct, frozen=True):
    """A benchmark's `gold.json`: each mention's type, and each new type's ancestors from below the root."""

    types: dict[str, str]
    new: dict[str, list[str]]

    def paths_in(self, tree: Ontology) -> dict[str, list[str]]:
        """`new`, with the ids of the given tree."""
        return {type_: [given_id(tree, above) for above in path] for type_, path in self.new.items()}


def given_id(tree: Ontology, label: str) -> str:
    """A label that the tree lacks stays as it is."""
    with suppress(InputError):
        return tree.find(label)
    return label


def read_gold(path: PathLike) -> Gold:
    try:
        return msgspec.json.decode(Path(path).read_text(encoding="utf-8-sig"), type=Gold)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        remedy = 'Give a JSON file of the form {"types": {mention id: type}, "new": {type: [ancestors]}}.'
        raise InputError(f"The gold file cannot be read ({error}).", remedy, str(path)) from error


@dataclass(frozen=True)
class Overlap:
    """How the mentions of new gold types fell into proposals."""

    ontology: Ontology
    clusters: list[str]
    types: list[str]
    table: Floats

    @classmethod
    def of(cls, ontology: Ontology, pairs: Pairs, types: list[str]) -> "Overlap":
        wanted = set(types)
        kept = [(assigned, gold) for assigned, gold in pairs if gold in wanted and assigned and ontology[assigned].new]
        clusters = sorted({assigned for assigned, _ in kept})
        return cls(ontology, clusters, types, metrics.contingency(kept, clusters, types))

    def paths(self) -> list[list[str]]:
        """Each cluster's ancestors in the given tree."""
        return [[id for id in self.ontology.path(cluster) if not self.ontology[id].new] for cluster in self.clusters]

    def names(self, gold_paths: Mapping[str, Sequence[str]]) -> Names:
        """For each matched pair: the cluster's path and name, and the reference's."""
        paths, pairs = self.paths(), []
        for row, column in best_matching(self.table):
            assigned = [self.ontology[id].name for id in (*paths[row], self.clusters[row])]
            above = [self.ontology[id].name if id in self.ontology else id for id in gold_paths[self.types[column]]]
            pairs.append((assigned, [*(above or [ROOT_IN_REFERENCES]), self.types[column]]))
        return pairs


def score(
    ontology: Ontology,
    pairs: Pairs,
    gold_paths: Mapping[str, Sequence[str]] | None = None,
    all_new: bool = False,
) -> dict[str, float]:
    """Percentages and counts for (assigned type, gold type) pairs, with the grown tree as `ontology`.

    A gold type is new unless it is the id of a given type. With `all_new`, mentions of given types are not scored.
    """
    is_new = {gold: gold not in ontology or ontology[gold].new for _, gold in pairs}
    of_new = [(assigned, gold) for assigned, gold in pairs if is_new[gold]]
    of_known = [] if all_new else [(assigned, gold) for assigned, gold in pairs if not is_new[gold]]
    if not of_new and not of_known:
        raise InputError("No mention of a new type is there to score.", "Give mentions of types outside the tree.")
    if gold_paths and (unlisted := {gold for _, gold in of_new} - gold_paths.keys()):
        remedy = 'List it under "new" in the gold file, or evaluate against the tree that the file was made for.'
        raise InputError(f"The gold type {min(unlisted)!r} is neither in the tree nor among the new types.", remedy)
    types = list(gold_paths) if gold_paths else sorted({gold for _, gold in of_new})
    overlap = Overlap.of(ontology, of_new, types)

    shares: dict[str, float] = {}
    if of_known:
        shares["known_accuracy"] = fmean(assigned == gold for assigned, gold in of_known)
    if of_new:
        clustering = _clustering(overlap, of_new)
        if of_known:
            shares["new_accuracy"] = clustering["accuracy"]
            shares["h_score"] = harmonic(shares["known_accuracy"], shares["new_accuracy"])
        shares |= clustering
        shares |= _naming_and_placing(overlap, gold_paths)

    scored = [*of_known, *of_new]
    return _percentages(shares) | {
        "mentions": len(scored),
        "untyped": sum(assigned is None for assigned, _ in scored),
        "new_types": len({assigned for assigned, _ in scored if assigned and ontology[assigned].new}),
        "true_new_types": len(types),
    }


def matched_names(ontology: Ontology, pairs: Pairs, gold_paths: Mapping[str, Sequence[str]]) -> Names:
    return Overlap.of(ontology, pairs, list(gold_paths)).names(gold_paths)


def bertscorer(model: str) -> Callable[[Names], float]:
    """Gives the mean BERTScore of matched names, as a percentage. Needs the `train` extra."""
    from ontograft.nn.bertscore import BertScore

    scorer = BertScore(model)

    def mean(names: Names) -> float:
        texts = [(f"{':'.join(assigned[:-1])}:{assigned[-1]}", ":".join(gold).lower()) for assigned, gold in names]
        return round(100 * fmean(scorer(texts) or [0]), 2)

    return mean


def golden_taxo(
    ontology: Ontology, parents: Mapping[str, str], gold_paths: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """The Taxo scores of perfect clusters. `parents` says where the mentions of each gold type were placed."""
    table = metrics.contingency([(type_, type_) for type_ in parents], list(parents), list(gold_paths))
    shares = _taxo(table, [ontology.path(parent) for parent in parents.values()], gold_paths)
    return _percentages({f"golden_{key}": share for key, share in shares.items()})


def _percentages(shares: Mapping[str, float]) -> dict[str, float]:
    return {key: round(100 * float(share), 2) for key, share in shares.items()}


def _taxo(table: Floats, paths: Sequence[Sequence[str]], gold_paths: Mapping[str, Sequence[str]]) -> dict[str, float]:
    true_paths = list(gold_paths.values())
    shares = dict(zip(("taxo_p", "taxo_r", "taxo_f1"), metrics.taxo(table, paths, true_paths), strict=True))
    return shares | {"taxo_f1_best_constant": metrics.best_constant(table, true_paths)}


def _naming_and_placing(overlap: Overlap, gold_paths: Mapping[str, Sequence[str]] | None) -> dict[str, float]:
    matched = best_matching(overlap.table)
    stems = [metrics.shares_stem(overlap.ontology[overlap.clusters[r]].name, overlap.types[c]) for r, c in matched]
    shares = {"name_shares_stem": fmean(stems or [0])}
    if gold_paths:
        shares |= _taxo(overlap.table, overlap.paths(), gold_paths)
        shares["rouge_l"] = fmean([metrics.rouge_l(*pair) for pair in overlap.names(gold_paths)] or [0])
    return shares


def _clustering(overlap: Overlap, of_new: Pairs) -> dict[str, float]:
    """Scores in which a mention that got no new type counts as wrong.

    It earns nothing in BCubed. ARI and NMI have no score for one mention, so they are scaled by the share placed.
    """
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    placed = overlap.table.sum() / len(of_new)
    if not placed:
        return dict.fromkeys(("ari", "nmi", "accuracy", "bcubed"), 0.0)
    labels = np.repeat(np.nonzero(overlap.table), overlap.table[overlap.table > 0].astype(int), axis=1)
    sizes = Counter(gold for _, gold in of_new)
    return {
        "ari": adjusted_rand_score(*labels) * placed,
        "nmi": normalized_mutual_info_score(*labels) * placed,
        "accuracy": metrics.matched_mentions(overlap.table) / len(of_new),
        "bcubed": bcubed(overlap.table, np.array([sizes[type_] for type_ in overlap.types], float)),
    }
