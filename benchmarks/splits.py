"""Make further benchmark folders from existing ones, each a different way for a method to go wrong.

    python benchmarks/splits.py OUT FOLDER...

Writes OUT/tuning/CORPUS-SPLIT and OUT/aside/CORPUS-SPLIT. Tune on the first group, and run the second once at the end.
"""

import json
import random
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

MOST_LABELS = 300


@dataclass(frozen=True)
class Corpus:
    """Every type's parent, and every mention with its gold type. `labelled` and `mixed` are as in the source."""

    parents: dict[str, str]
    known: set[str]
    labelled: list[dict]
    mixed: list[dict]
    test: list[dict]
    flat: bool = False
    branches: dict[str, list[str]] = field(default_factory=dict)

    def ancestors(self, type_: str) -> list[str]:
        """From below the root down to the parent."""
        parent = self.parents[type_]
        return [*self.ancestors(parent), parent] if parent in self.parents else []

    def by_frequency(self) -> list[str]:
        return [type_ for type_, _ in Counter(m["type"] for m in self.labelled + self.mixed).most_common()]


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def read_corpus(folder: Path) -> Corpus:
    gold = json.loads((folder / "gold.json").read_text("utf-8"))
    links = [line.split("\t") for line in (folder / "ontology.tsv").read_text("utf-8").splitlines()[1:]]
    parents = {child: parent for parent, child in links}
    (root,) = set(parents.values()) - parents.keys()
    parents |= {type_: [root, *path][-1] for type_, path in gold["new"].items()}
    labelled = read_lines(folder / "labelled.jsonl")
    mixed, test = (
        [mention | {"type": gold["types"][mention["id"]]} for mention in read_lines(folder / name)]
        for name in ("mixed.jsonl", "test.jsonl")
    )
    return Corpus(parents, {mention["type"] for mention in labelled}, labelled, mixed, test)


def knowing(corpus: Corpus, known: list[str], rng: random.Random) -> Corpus:
    """Know these types and their ancestors. Half of each one's mentions are labelled."""
    kept = {above for type_ in known for above in [*corpus.ancestors(type_), type_]}
    mentions = rng.sample(corpus.labelled + corpus.mixed, len(corpus.labelled) + len(corpus.mixed))
    quota = {type_: min(size // 2, MOST_LABELS) for type_, size in Counter(m["type"] for m in mentions).items()}
    labelled, mixed = [], []
    for mention in mentions:
        quota[mention["type"]] -= 1
        (labelled if mention["type"] in kept and quota[mention["type"]] >= 0 else mixed).append(mention)
    return replace(corpus, known=kept & quota.keys(), labelled=labelled, mixed=mixed)


def other_types(corpus: Corpus, rng: random.Random) -> Corpus:
    types = corpus.by_frequency()
    return knowing(corpus, rng.sample(types, round(len(types) * rng.uniform(0.3, 0.55))), rng)


def rare_types(corpus: Corpus, rng: random.Random) -> Corpus:
    types = corpus.by_frequency()
    return knowing(corpus, types[: round(len(types) * rng.uniform(0.55, 0.75))], rng)


def branches(corpus: Corpus, rng: random.Random) -> Corpus:
    """Hide up to two whole branches, and a fifth of the other types."""
    types = corpus.by_frequency()
    below = {top: [t for t in types if top in [*corpus.ancestors(t), t]] for top in sorted(corpus.parents)}
    hidden: dict[str, list[str]] = {}
    for top in rng.sample(sorted(below), len(below)):
        taken = {type_ for members in hidden.values() for type_ in members}
        if len(hidden) < 2 and 3 <= len(below[top]) <= len(types) / 3 and taken.isdisjoint(below[top]):
            hidden[top] = below[top]
    rest = [type_ for type_ in types if not any(type_ in members for members in hidden.values())]
    return replace(knowing(corpus, rng.sample(rest, round(len(rest) * 0.8)), rng), branches=hidden)


def flat(corpus: Corpus, rng: random.Random) -> Corpus:
    return replace(corpus, flat=True)


def five_labels(corpus: Corpus, rng: random.Random) -> Corpus:
    by_type = ([mention for mention in corpus.labelled if mention["type"] == type_] for type_ in sorted(corpus.known))
    return replace(corpus, labelled=[mention for some in by_type for mention in rng.sample(some, min(5, len(some)))])


def no_labels(corpus: Corpus, rng: random.Random) -> Corpus:
    return replace(corpus, labelled=[])


def small_pile(corpus: Corpus, rng: random.Random) -> Corpus:
    return replace(corpus, mixed=rng.sample(corpus.mixed, 700))


def tenth_new(corpus: Corpus, rng: random.Random) -> Corpus:
    """Keep a quarter of the new types, as a tenth of the pile."""
    new = sorted({mention["type"] for mention in corpus.mixed} - corpus.known)
    chosen = set(rng.sample(new, len(new) // 4))
    of_known = [mention for mention in corpus.mixed if mention["type"] in corpus.known]
    of_new = [mention for mention in corpus.mixed if mention["type"] in chosen]
    mixed = of_known + rng.sample(of_new, min(len(of_new), len(of_known) // 9))
    return replace(corpus, mixed=mixed, test=[m for m in corpus.test if m["type"] in corpus.known | chosen])


def given(corpus: Corpus, rng: random.Random) -> Corpus:
    return corpus


SPLITS = {
    "tuning": {
        "given": [given],
        "other": [other_types],
        "other2": [other_types],
        "rare": [rare_types],
        "branches": [branches],
        "flat": [flat],
        "five": [five_labels],
        "none": [no_labels],
        "small": [small_pile],
        "tenth": [tenth_new],
    },
    "aside": {
        "other": [other_types],
        "rare": [rare_types],
        "branches": [branches],
        "five": [other_types, five_labels],
        "small": [other_types, small_pile],
        "tenth": [other_types, tenth_new],
    },
}


def write(corpus: Corpus, folder: Path) -> None:
    (root,) = set(corpus.parents.values()) - corpus.parents.keys()
    tree = corpus.known | {above for type_ in corpus.known for above in corpus.ancestors(type_) if not corpus.flat}
    links = [f"{root if corpus.flat else corpus.parents[type_]}\t{type_}\n" for type_ in sorted(tree)]
    new = sorted({mention["type"] for mention in corpus.mixed + corpus.test} - corpus.known)
    gold = {
        "new": {t: [above for above in corpus.ancestors(t) if above in tree and not corpus.flat] for t in new},
        "types": {mention["id"]: mention["type"] for mention in corpus.mixed + corpus.test},
        "branches": corpus.branches,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ontology.tsv").write_text("".join(["parent\tchild\n", *links]), "utf-8")
    (folder / "gold.json").write_text(json.dumps(gold), "utf-8")
    pool = [mention for mention in corpus.mixed if mention["type"] not in corpus.known]
    for name, mentions in {
        "labelled": corpus.labelled,
        "pool": pool,
        "mixed": corpus.mixed,
        "test": corpus.test,
    }.items():
        records = ({k: v for k, v in m.items() if k != "type" or name == "labelled"} for m in mentions)
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")


def main(out: Path, folders: list[Path]) -> None:
    for folder in folders:
        source = read_corpus(folder)
        for group, splits in SPLITS.items():
            for name, steps in splits.items():
                corpus, rng = source, random.Random(f"{group} {folder.name} {name}")
                for step in steps:
                    corpus = step(corpus, rng)
                write(corpus, out / group / f"{folder.name}-{name}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
