"""Make a large pile of distinct sentences from a benchmark folder's mixed pile and test set.

    python -m benchmarks.piles FOLDER COUNT OUT [--seed N]

Each sentence is a real one in which the names, the numbers and one other word are drawn anew. So no two are the same,
but the triggers are only those of the corpus. In a large pile some types are kept rare, with 50 mentions each.
"""

import argparse
import json
import random
import re
from datetime import date, timedelta
from itertools import count
from pathlib import Path

from benchmarks.splits import read_lines
from ontograft.api import EXAMPLE

RARE_TYPES, RARE_MENTIONS = 8, 50
FOREIGN_TYPES = ("Fraud", "Bankruptcy", "Layoff")
SENTENCES_A_DOCUMENT, SOURCES, DAYS = 12, 40, 365

_WORD = re.compile(r"\w+")


def rare_types(folder):
    """Real mentions of each rare type: some of the corpus's new types, and three from the bundled example."""
    key = json.loads((folder / "gold.json").read_text("utf-8"))
    real = read_lines(folder / "mixed.jsonl")
    by_type = {type_: [m for m in real if key["types"][m["id"]] == type_] for type_ in sorted(key["new"])}
    large = [type_ for type_, mentions in by_type.items() if len(mentions) >= RARE_MENTIONS]
    rare = {type_: by_type[type_] for type_ in random.Random(0).sample(large, RARE_TYPES)}
    labels = json.loads((EXAMPLE / "gold.json").read_text("utf-8"))["types"]
    return rare | {
        t: [m for m in read_lines(EXAMPLE / "pile.jsonl") if labels.get(m["id"]) == t] for t in FOREIGN_TYPES
    }


def varied(text, mentions, words, rng):
    """The sentence with other words, and its triggers' new spans."""
    spans = [(mention["start"], mention["end"]) for mention in mentions]
    free = [
        word for word in _WORD.finditer(text) if all(word.end() < a - 12 or word.start() > b + 12 for a, b in spans)
    ]
    lower = [word for word in free if word[0].islower() and len(word[0]) > 3]
    chosen = [word for word in free if not word[0].islower() and word.start()] + rng.sample(lower, min(1, len(lower)))
    for word in sorted(chosen, key=lambda word: -word.start()):
        new = rng.choice(words[kind(word[0])])
        text, shift = text[: word.start()] + new + text[word.end() :], len(new) - len(word[0])
        spans = [(a + shift, b + shift) if a > word.start() else (a, b) for a, b in spans]
    return text, spans


def kind(word):
    return "number" if word[0].isdigit() else "lower" if word.islower() else "name"


def pile(folder, size, seed):
    rng, gold, rare = (
        random.Random(seed),
        json.loads((folder / "gold.json").read_text("utf-8"))["types"],
        rare_types(folder),
    )
    real = read_lines(folder / "mixed.jsonl") + read_lines(folder / "test.jsonl")
    by_text, words, seen = {}, {"number": [], "lower": [], "name": []}, set()
    for mention in real:
        if gold[mention["id"]] not in rare:
            by_text.setdefault(mention["text"], []).append(mention)
    for text in by_text:
        for word in _WORD.findall(text)[1:]:
            words[kind(word)] += [word] * (len(word) > 3)

    def distinct(mentions):
        text, spans = varied(mentions[0]["text"], mentions, words, rng)
        while hash(text) in seen or text == mentions[0]["text"]:
            text = f"{text.rstrip('. ')}, {rng.choice(words['name'])} wrote."
        seen.add(hash(text))
        return text, spans

    made, texts = 0, list(by_text)
    for type_, examples in rare.items() if size >= 50_000 else ():
        for number in range(RARE_MENTIONS):
            text, ((start, end),) = distinct([examples[number % len(examples)]])
            yield {"id": f"{type_}/{number}", "text": text, "start": start, "end": end}
            made += 1
    for number in count():
        text, spans = distinct(by_text[rng.choice(texts)])
        document = number // SENTENCES_A_DOCUMENT
        origin = {"document": f"s{seed}d{document}", "source": f"paper {document % SOURCES}"}
        origin["date"] = str(date(2026, 1, 1) + timedelta(document * 7 % DAYS))
        for start, end in spans:
            if made == size:
                return
            yield {"id": f"s{seed}m{made}", "text": text, "start": start, "end": end, **origin}
            made += 1


def write(folder, size, out, seed=0):
    with out.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(mention) + "\n" for mention in pile(folder, size, seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("size", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    write(**vars(parser.parse_args()))
